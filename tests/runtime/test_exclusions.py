"""The rows of an excluded table stay out under whatever name DDL gives them."""

import pytest

pytest_plugins = ["support.replica_fixtures"]

SECRET = "ada@secret.example"
TABLES = (
    "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(99)); INSERT INTO t VALUES (1, 'plain');"
    "CREATE TABLE secrets (id INT PRIMARY KEY, v VARCHAR(99));"
    f"INSERT INTO secrets VALUES (2, '{SECRET}')"
)
HELPER = (
    "CREATE TABLE _secrets_gho (id INT PRIMARY KEY, v TEXT);"
    "INSERT INTO _secrets_gho SELECT * FROM secrets"
)


@pytest.fixture
def made(pipeline, mysql):
    made = pipeline(mysql, exclude_table="secrets")
    made.sql(TABLES)
    return made


def assert_stops(run, name, table):
    run.ends(1, f"--exclude-table {name}.{table} ", f"--unmask '{name}.{table}.*'")
    assert SECRET not in run.out + run.log


@pytest.mark.parametrize(
    ("ddl", "table"),
    [
        ("RENAME TABLE secrets TO old", "old"),
        ("RENAME TABLE t TO tmp, secrets TO t, tmp TO secrets", "t"),
        ("CREATE TABLE copy LIKE secrets; INSERT INTO copy SELECT * FROM secrets", "copy"),
        (HELPER, "_secrets_gho"),
        (
            "ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 1;"
            "ALTER TABLE t EXCHANGE PARTITION p0 WITH TABLE secrets",
            "t",
        ),
    ],
    ids=["rename", "swap", "copy", "helper", "exchange"],
)
def test_rows_under_another_name_stop_until_they_are_unmasked(made, name, ddl, table):
    made.catch_up().ends()
    made.sql(ddl)
    for _ in range(2):
        assert_stops(made.catch_up(), name, table)
    assert SECRET in made.catch_up("--unmask", f"{name}.{table}.*").ends().out


def test_running_pipeline_stops_and_remembers(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka, exclude_table="secrets")
    made.sql(TABLES)
    run = made.stream()
    run.until("its snapshot", made.has_stored_its_snapshot)
    made.sql("RENAME TABLE secrets TO old; INSERT INTO t VALUES (3, 'later')")
    assert_stops(run, name, "old")
    made.catch_up("--exclude-table", f"{name}.old").ends()
    assert len(made.published("t")) == 2
    assert_stops(made.catch_up(), name, "old")
    assert made.published("old") == []


def test_new_snapshot_stops_too(made, name):
    made.catch_up().ends()
    made.sql("RENAME TABLE secrets TO old")
    made.command("offsets", "reset", "--yes").ends()
    for _ in range(2):
        assert_stops(made.catch_up(), name, "old")


def test_rename_in_a_purged_log_is_guessed(pipeline, own_mysql, name):
    made = pipeline(own_mysql, exclude_table="secrets", snapshot="when-needed")
    made.sql(TABLES)
    made.catch_up().ends()
    made.sql("RENAME TABLE secrets TO old")
    own_mysql.purge()
    for _ in range(2):
        assert_stops(made.catch_up(), name, "old")


def test_tail_and_apply_stop(made, binwake, target, name):
    start = made.mysql.position()
    made.options["to"] = target.writer_url
    made.catch_up().ends()
    made.sql(f"RENAME TABLE secrets TO old; INSERT INTO old VALUES (3, '{SECRET}')")
    flags = ("--exclude-table", "secrets", "--pending", "secrets")
    assert_stops(binwake.tail(made.mysql, name, start, *flags), name, "old")
    assert_stops(made.catch_up(), name, "old")
    made.catch_up("--exclude-table", "old").ends()
    assert target.query(f"SHOW TABLES FROM {name}") == [("t",)]


def test_apply_from_topics_stops(pipeline, mysql, kafka, target, name):
    made = pipeline(mysql, kafka, in_file=True)
    made.sql(f"{TABLES}; {HELPER}")
    made.catch_up().ends()
    flags = ("--to", target.writer_url, "--until-caught-up", "--exclude-table", f"{name}.secrets")
    assert_stops(made.command("apply", *flags), name, "_secrets_gho")
    made.command("apply", *flags, "--exclude-table", f"{name}._*").ends()
    assert target.query(f"SELECT v FROM {name}.t") == [("plain",)]
    assert target.query(f"SELECT v FROM {name}._secrets_gho") == []


def test_excluded_helpers_and_archives_do_not_stop_their_table(made):
    made.options |= {"exclude-table": ["secrets", "_*", "*_old"], "pending": "*"}
    made.catch_up().ends()
    made.sql(
        "CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho SELECT * FROM t;"
        "RENAME TABLE t TO _t_del, _t_gho TO t; INSERT INTO t VALUES (3, 'cut over');"
        "CREATE TABLE next LIKE t; INSERT INTO next VALUES (4, 'rotated');"
        "RENAME TABLE t TO t_old, next TO t"
    )
    # A new mask makes the start read the renames that are still ahead.
    out = made.catch_up("--mask", "t.other").ends().out
    assert "cut over" in out
    assert "rotated" in out
