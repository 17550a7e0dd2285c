"""apply writes to no table that has rows of its own, unless a flag allows it."""

import pytest

from lab.releases import RELEASE
from support.replica import Replica
from support.sql import numbers

pytest_plugins = ["support.replica_fixtures"]

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9))"
THEIRS = f"{TABLE}; INSERT INTO t VALUES (1, 'theirs'), (2, 'theirs')"
FLAG = "--allow-overwrite"


def assert_refused_with_no_write(replica, *phrases, options=()):
    """The target's binary log shows any database, table or row that was written."""
    before = replica.target.position()
    state = ("--state-database", f"{replica.name}_state")
    replica.catch_up(*state, *options).ends(1, *phrases)
    assert replica.target.position() == before
    assert replica.select("SHOW DATABASES LIKE '{}_state'") == []


def rows(replica, table="t"):
    return replica.select(f"SELECT * FROM {{}}.{table} ORDER BY 1")


@pytest.mark.short
def test_first_apply_refuses_a_populated_target(replica, name):
    replica.exactly_once()
    replica.sql(
        f"CREATE TABLE absent (id INT PRIMARY KEY); {TABLE}; INSERT INTO t VALUES (1, 'source');"
        "CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (1)"
    )
    replica.on_target(f"{THEIRS}; CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (7)")
    assert_refused_with_no_write(replica, f"{name}.keyless, {name}.t", "swapped", FLAG)

    replica.apply(FLAG).ends()
    assert rows(replica) == [(1, "source"), (2, "theirs")]
    assert rows(replica, "keyless") == [(1,)]
    replica.sql("DELETE FROM t")
    replica.catch_up().ends()
    assert rows(replica) == [(2, "theirs")]


@pytest.mark.parametrize(
    ("theirs", "phrase"),
    [
        ("CREATE TABLE t (id INT PRIMARY KEY)", "has no column v"),
        (f"{TABLE} ENGINE = MyISAM", "--accept no-transactions"),
        (
            f"{TABLE}; CREATE TRIGGER mark BEFORE INSERT ON t FOR EACH ROW SET NEW.v = 'x'",
            "--accept triggers",
        ),
    ],
    ids=["column", "engine", "trigger"],
)
def test_first_apply_checks_every_table_before_it_writes(replica, theirs, phrase):
    replica.sql(f"CREATE TABLE absent (id INT PRIMARY KEY); {TABLE}; INSERT INTO t VALUES (1, 'a')")
    replica.on_target(theirs)
    assert_refused_with_no_write(replica, phrase)
    if phrase.startswith("--accept"):
        replica.apply(*phrase.split()).ends()
        assert rows(replica) == [(1, "x" if "TRIGGER" in theirs else "a")]


def test_swapped_urls_with_a_replica_that_has_no_table_yet(new_replica, name):
    replica = new_replica()
    replica.on_target(THEIRS)
    assert_refused_with_no_write(replica, f"{name}.t", "swapped")


def test_target_is_the_source(binwake, route, target, name):
    if route and RELEASE.is_mariadb:
        # With no server UUID in its GTIDs, only rows can show it.
        script, phrase = THEIRS, FLAG
    else:
        script, phrase = TABLE, "--accept same-server" if route else "one server"
    replica = Replica(binwake, target, route, target, name)
    replica.on_target(script)
    assert_refused_with_no_write(replica, phrase)


def test_later_create_table_leaves_the_targets_own_alone(replica, name):
    replica.sql("CREATE TABLE first (id INT PRIMARY KEY)")
    replica.on_target(THEIRS)
    replica.catch_up().ends()
    replica.sql(f"{TABLE}; TRUNCATE t; INSERT INTO t VALUES (1, 'source')")
    replica.catch_up().ends(1, f"{name}.t", FLAG)
    assert rows(replica) == [(1, "theirs"), (2, "theirs")]
    replica.on_target("DELETE FROM t")
    replica.apply().ends()
    replica.assert_equal()


def test_table_that_was_kept_at_a_drop_is_not_reused(replica):
    replica.sql(THEIRS)
    replica.catch_up().ends()
    replica.sql(f"DROP TABLE t; {TABLE}; INSERT INTO t VALUES (1, 'new')")
    replica.catch_up("--ddl", "skip").ends(1, FLAG)
    assert rows(replica) == [(1, "theirs"), (2, "theirs")]


@pytest.mark.parametrize("change", ["DO 0", "TRUNCATE t", "ALTER TABLE t DROP v"])
def test_table_that_joins_by_a_wider_filter(new_replica, name, change):
    replica = new_replica()
    replica.sql(f"CREATE TABLE first (id INT PRIMARY KEY); {TABLE}; INSERT INTO t VALUES (1, 'a')")
    replica.on_target(THEIRS)
    replica.catch_up("--table", f"{name}.first").ends()
    replica.sql(change)
    replica.apply().ends(1, FLAG)
    assert rows(replica) == [(1, "theirs"), (2, "theirs")]


@pytest.mark.parametrize("joins", [False, True], ids=["first", "joins"])
@pytest.mark.parametrize("key", ["", "PRIMARY KEY"], ids=["keyless", "keyless_target"])
def test_table_with_no_key_is_emptied_if_the_sources_is_empty(new_replica, name, key, joins):
    replica = new_replica()
    replica.sql(f"CREATE TABLE first (id INT PRIMARY KEY); CREATE TABLE t (id INT {key})")
    replica.on_target("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
    if joins:
        replica.catch_up("--table", f"{name}.first").ends()
    replica.apply(FLAG).ends()
    replica.assert_equal(with_definitions=False)


def test_other_options_do_not_lead_into_another_table(replica, name):
    elsewhere = ("--rename-table", f"{name}.t={name}.copy")
    replica.sql(TABLE)
    replica.on_target(THEIRS)
    replica.catch_up(*elsewhere).ends()
    replica.sql("INSERT INTO t VALUES (1, 'source')")
    replica.catch_up().ends(1, FLAG)
    assert rows(replica) == [(1, "theirs"), (2, "theirs")]
    replica.apply(*elsewhere).ends()
    assert rows(replica, "copy") == [(1, "source")]


def test_first_apply_that_was_cut_short_resumes_with_no_flag(replica):
    """A lock holds up the second table, after the first has got rows."""
    replica.sql(
        f"CREATE TABLE a (id INT PRIMARY KEY); INSERT INTO a SELECT n FROM {numbers(60_000)};"
        f"{THEIRS}"
    )
    replica.on_target(f"CREATE TABLE a (id INT PRIMARY KEY); {TABLE}")
    with replica.target.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLES {replica.name}.t READ")
        run = replica.catch_up()
        run.until("the first rows", lambda: replica.select("SELECT 1 FROM {}.a LIMIT 1"))
        run.kill()
    assert rows(replica) == []
    replica.apply().ends()
    replica.assert_equal()


def test_position_with_no_claims_keeps_its_tables(replica, name):
    """As release 0.1.0 has stored it."""
    state = ("--state-database", f"{name}_state")
    replica.sql(THEIRS)
    replica.catch_up(*state).ends()
    replica.target.script(f"DELETE FROM {name}_state.apply_positions WHERE part LIKE 'table%'")
    replica.sql("UPDATE t SET v = 'new'")
    replica.catch_up(*state).ends()
    replica.assert_equal()


def test_restored_dump_is_taken_over_with_the_flag(new_replica, kafka):
    replica = new_replica(kafka, snapshot_mode="no_data")
    replica.sql(THEIRS)
    replica.on_target(THEIRS)
    replica.catch_up().ends(1, FLAG)
    replica.apply(FLAG).ends()
    replica.sql("UPDATE t SET v = 'new' WHERE id = 1")
    replica.catch_up().ends()
    replica.assert_equal()
