"""What apply does with values, keys, names and DDL, straight from a source and through Kafka."""

import re

import pytest

from lab.binwake import ROOT
from lab.process import wait_for
from lab.releases import RELEASE
from support.replica import Replica, Target, dump
from support.replicas import control, new_server, replicate
from support.sql import numbers, script

pytest_plugins = ["support.replica_fixtures"]

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20))"


def place_in(run):
    return re.search(r"--skip-ddl (\S+:\d+)", run.log)[1]


@pytest.mark.short
@pytest.mark.sanitizers
def test_every_type_by_snapshot_and_by_stream(replica):
    replica.sql(script("types_schema") + "SET @base = 0;" + script("types_rows"))
    replica.catch_up().ends()
    replica.assert_equal()
    replica.sql("SET @base = 100;" + script("types_rows"))
    for table in ("integers", "reals", "times", "texts", "binaries", "documents", "shapes"):
        replica.sql(f"UPDATE {table} SET id = id + 1000; DELETE FROM {table} WHERE id = 1001")
    replica.catch_up().ends()
    replica.assert_equal()


def test_every_type_in_tables_with_no_key(new_replica):
    replica = new_replica()
    schema = re.sub(r"(AUTO_INCREMENT )?PRIMARY KEY", "", script("types_schema"))
    replica.sql(schema + ("SET @base = 0;" + script("types_rows")) * 2)
    replica.catch_up().ends()
    for table in re.findall(r"CREATE TABLE (\w+)", schema):
        replica.sql(
            f"SET sql_mode = ''; UPDATE {table} SET id = id + 1000;"
            f"DELETE FROM {table} WHERE id = 1002 LIMIT 1"
        )
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.parametrize(
    "settings",
    [
        {"time": "adaptive_time_microseconds", "binary": "hex", "decimal": "string"},
        {"time": "isostring", "binary": "base64-url-safe", "bigint.unsigned": "precise"},
        {"time": "nanoseconds", "binary": "base64", "format": "NUMERIC"},
    ],
    ids=["adaptive", "isostring", "nanoseconds"],
)
def test_handling_modes_are_undone(new_replica, kafka, settings):
    keys = {"time": "time.precision.mode", "format": "value.converter.decimal.format"}
    config = {keys.get(key, f"{key}.handling.mode"): value for key, value in settings.items()}
    replica = new_replica(kafka)
    replica.made.config |= {"bigint.unsigned.handling.mode": "long"} | config
    replica.made.config["value.converter.schemas.enable"] = "true"
    replica.sql(script("types_schema") + "SET @base = 0;" + script("types_rows"))
    # There a NULL may stand for a TIME outside one day.
    accepted = ("--accept", "lossy-times") if settings["time"] == "isostring" else ()
    replica.catch_up(*accepted).ends()
    replica.assert_equal()


CASES = ["alter-reorder", "ansi-quotes", "fk-cascade", "non-ascii-names", "online-schema-swap"]
CASES += ["charset-latin1", "decimal-groups", "float-digits", "partition-ops", "zero-dates"]
if RELEASE.is_mysql_from(8):
    CASES += ["create-like", "create-select", "generated-key-first", "invisible-columns"]
    CASES += ["compressed-transactions", "partial-json", "xa-rollback"]


@pytest.mark.slow
def test_cases(binwake, tmp_path, route):
    """One replica of a whole server."""
    with new_server(tmp_path, 1) as source, Target(tmp_path / "target") as target:
        name = "whole_kafka" if route else "whole"
        replica = Replica(binwake, source, route, target, name, database_include_list=".*")
        # It lets two tables with non-ASCII names share a topic.
        replica.made.config["topic.naming.strategy"] = (
            "io.debezium.schema.DefaultTopicNamingStrategy"
        )

        def catch_up():
            if route:
                return replica.catch_up("--allow-drop")
            to = ("--to", target.writer_url, "--until-caught-up", "--allow-drop")
            return binwake("apply", source.url, *to)

        catch_up().ends()
        replica.exactly_once()
        for case in CASES:
            source.script((ROOT / "tests/cases" / f"{case}.sql").read_text())
        catch_up().ends()
        for case in CASES:
            replica.name = case.replace("-", "_")
            replica.assert_equal()


def test_row_images_that_leave_columns_out(new_replica):
    replica = new_replica()
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 7, v TEXT)")
    replica.catch_up().ends()
    replica.sql(
        "SET binlog_row_image = MINIMAL; INSERT INTO t (id, v) VALUES (1, 'a'), (2, 'b'), (3, 'c');"
        "UPDATE t SET n = 8 WHERE id = 1; UPDATE t SET id = 9 WHERE id = 2;"
        "DELETE FROM t WHERE id = 3"
    )
    replica.catch_up().ends()
    replica.assert_equal()


def test_placeholder_keeps_the_value(new_replica, kafka):
    replica = new_replica(kafka, unavailable_value_placeholder="__debezium_unavailable_value")
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT, v TEXT, b BLOB)")
    replica.sql("INSERT INTO t VALUES (1, 1, 'kept', 'too')")
    replica.catch_up().ends()
    replica.sql("SET binlog_row_image = NOBLOB; UPDATE t SET n = 2")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.short
@pytest.mark.sanitizers
def test_key_changes_swaps_and_truncates(replica):
    # MariaDB 11.8 logs no value of a generated column in an update.
    twice = "" if RELEASE.name == "mariadb-11.8" and replica.made.kafka else " AS (u * 2)"
    replica.sql(
        f"CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, u INT UNIQUE, twice INT{twice});"
        "CREATE TABLE names (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v INT);"
        f"INSERT INTO t (id, u) SELECT n, n FROM {numbers(40)};"
        "INSERT INTO names VALUES ('a', 1), ('b''\\\\', 2), ('c', 3)"
    )
    replica.catch_up().ends()
    replica.sql(
        "BEGIN; UPDATE t SET u = -u; UPDATE t SET u = 41 + u; COMMIT;"
        "UPDATE t SET id = id + 1 ORDER BY id DESC; UPDATE t SET id = 0 WHERE id = 2;"
        "UPDATE names SET k = UPPER(k); UPDATE names SET k = 'a' WHERE k = 'A';"
    )
    replica.catch_up().ends()
    replica.assert_equal()
    replica.sql(
        f"UPDATE t SET u = u + 100; TRUNCATE t; INSERT INTO t (u) SELECT n FROM {numbers(9)}"
    )
    replica.catch_up().ends()
    replica.assert_equal()


def test_foreign_keys(replica):
    replica.sql(
        "CREATE TABLE z (id INT PRIMARY KEY, boss INT,"
        " FOREIGN KEY (boss) REFERENCES z (id) ON DELETE SET NULL);"
        "CREATE TABLE a (id INT PRIMARY KEY, z INT,"
        " FOREIGN KEY (z) REFERENCES z (id) ON DELETE CASCADE ON UPDATE CASCADE);"
        f"INSERT INTO z SELECT n, NULL FROM {numbers(30)}; INSERT INTO a SELECT id, id FROM z"
    )
    replica.catch_up().ends()
    replica.sql(
        "UPDATE z SET id = id + 100 WHERE id > 10; UPDATE z SET boss = 1 WHERE id > 120;"
        "INSERT INTO a VALUES (50, 2); DELETE FROM z WHERE id < 4;"
        "INSERT INTO z VALUES (2, NULL); INSERT INTO a VALUES (51, 2)"
    )
    if not replica.made.kafka:
        replica.sql("SET foreign_key_checks = 0; DELETE FROM z WHERE id = 5")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.slow
def test_goes_on_where_mysqls_replica_stops(binwake, tmp_path, name):
    reordered = "CREATE TABLE t (born DATE, id INT PRIMARY KEY, v VARCHAR(20))"
    with new_server(tmp_path, 1) as source, Target(tmp_path / "target") as target:
        source.script(
            f"SET sql_log_bin = 0; CREATE DATABASE {name}; USE {name};"
            "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), born DATE)"
        )
        replica = Replica(binwake, source, None, target, name)
        replica.on_target(reordered)
        replica.catch_up().ends()
        replicate(target, source)
        replica.sql("INSERT INTO t VALUES (1, 'one', '2001-02-03')")

        word = "REPLICA" if RELEASE.is_mysql_from(8) else "SLAVE"
        stopped = "1677|13146"
        wait_for(
            "MySQL's replica to stop",
            lambda: re.search(rf"\b({stopped}), ", str(target.query(f"SHOW {word} STATUS"))),
        )
        control(target, "STOP")
        assert replica.select("SELECT * FROM {}.t") == []
        replica.catch_up().ends()
        replica.assert_equal(with_definitions=False)


def test_target_with_other_columns(replica):
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE, v VARCHAR(5), at DATETIME)")
    replica.on_target(
        "CREATE TABLE t (note CHAR(4) DEFAULT 'none', v TEXT, at DATETIME(6), u BIGINT UNIQUE,"
        " id BIGINT PRIMARY KEY)"
    )
    replica.sql("INSERT INTO t VALUES (1, 1, 'a', NULL), (2, 2, 'b', NULL), (3, 3, 'c', NULL)")
    replica.catch_up().ends()
    replica.on_target("UPDATE t SET note = 'mine' WHERE id = 1; ALTER TABLE t ADD first INT FIRST")
    replica.sql(
        "UPDATE t SET v = 'new'; UPDATE t SET u = 9 WHERE id = 2; UPDATE t SET u = 2 WHERE id = 3;"
        "ALTER TABLE t ADD first INT, ADD COLUMN second INT DEFAULT 2; UPDATE t SET first = id"
    )
    replica.catch_up().ends()
    assert replica.select("SELECT id, u, v, note, first, second FROM {}.t ORDER BY id") == [
        (1, 1, "new", "mine", 1, 2),
        (2, 9, "new", "none", 2, 2),
        (3, 2, "new", "none", 3, 2),
    ]


@pytest.mark.parametrize(
    ("columns", "change"),
    [
        ("id INT PRIMARY KEY, u INT, e ENUM('a')", "UPDATE t SET e = 'invalid'"),
        ("id DECIMAL(5) PRIMARY KEY, u DECIMAL(5) UNIQUE, e ENUM('a')", "UPDATE t SET e = 'a'"),
        (
            "id INT PRIMARY KEY, u INT UNIQUE, e ENUM('a')",
            "UPDATE t SET u = u + 1 ORDER BY u DESC; UPDATE t SET e = 'a'",
        ),
    ],
    ids=["invalid_label", "no_upsert", "chain_of_unique_values"],
)
def test_targets_own_column_keeps_its_values(new_replica, columns, change):
    replica = new_replica()
    replica.sql(f"CREATE TABLE t ({columns}); INSERT INTO t (id, u) VALUES (1, 1), (2, 2), (3, 3)")
    replica.on_target(f"CREATE TABLE t ({columns}, note CHAR(4) DEFAULT 'none')")
    replica.catch_up().ends()
    replica.on_target("UPDATE t SET note = 'mine'")
    replica.sql(
        "SET sql_mode = ''; BEGIN; UPDATE t SET u = u + 10; INSERT INTO t VALUES (4, 0, 'invalid');"
        f"UPDATE t SET u = u - 10 WHERE id < 4; {change}; COMMIT"
    )
    replica.catch_up().ends()
    rows = "SELECT id, u, e + 0 FROM {}.t ORDER BY id"
    assert replica.select(rows) == replica.made.mysql.query(rows.format(replica.name))
    assert replica.select("SELECT note FROM {}.t ORDER BY id") == [("mine",)] * 3 + [("none",)]

    replica.sql(
        "SELECT SUM(u) INTO @sum FROM t WHERE id < 3; BEGIN;"
        "UPDATE t SET u = -u WHERE id < 3; UPDATE t SET u = @sum + u WHERE id < 3; COMMIT"
    )
    replica.catch_up().ends()
    assert replica.select(rows) == replica.made.mysql.query(rows.format(replica.name))


@pytest.mark.parametrize(
    ("source", "theirs", "value"),
    [
        ("VARCHAR(9)", "VARCHAR(3)", "'longer'"),
        ("VARCHAR(9)", "VARCHAR(3)", "'abc  '"),
        ("VARCHAR(9)", "CHAR(9)", "'a '"),
        ("VARCHAR(9)", "VARCHAR(9) CHARSET latin1", "'汉'"),
        ("INT", "TINYINT", "300"),
        ("INT", "INT NOT NULL", "NULL"),
        ("DECIMAL(5,2)", "DECIMAL(5,1)", "1.25"),
        ("DATETIME(3)", "DATETIME", "'2020-01-01 00:00:00.5'"),
        ("DOUBLE", "FLOAT", "0.1"),
        ("ENUM('a', 'b')", "ENUM('a')", "'b'"),
    ],
)
def test_value_that_would_be_cut_stops(new_replica, source, theirs, value):
    replica = new_replica()
    replica.sql(f"CREATE TABLE t (id INT PRIMARY KEY, narrow {source})")
    replica.sql(f"INSERT INTO t VALUES (1, {value})")
    replica.on_target(f"CREATE TABLE t (id INT PRIMARY KEY, narrow {theirs})")
    replica.catch_up().ends(1, "narrow", "--skip-column")
    assert replica.select("SELECT * FROM {}.t") == []
    replica.on_target(f"ALTER TABLE t MODIFY narrow {source}")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.parametrize(
    "theirs", ["k VARBINARY(5) PRIMARY KEY, v INT UNIQUE", "k VARBINARY(5), v INT, UNIQUE (v)"]
)
def test_key_of_the_targets_own_removes_no_row(new_replica, theirs):
    replica = new_replica()
    replica.sql("CREATE TABLE t (k VARBINARY(5) PRIMARY KEY, v INT); INSERT INTO t VALUES ('a', 1)")
    replica.on_target(f"CREATE TABLE t ({theirs})")
    replica.catch_up().ends()
    replica.sql("INSERT INTO t VALUES ('b', 1)")
    replica.catch_up().ends(1, "does not fit beside another")
    assert replica.select("SELECT * FROM {}.t") == [(b"a", 1)]


def test_coarser_collation_merges_no_rows(replica):
    table = "CREATE TABLE t (k VARCHAR(5) COLLATE utf8mb4_{} PRIMARY KEY)"
    replica.sql(table.format("bin") + "; INSERT INTO t VALUES ('a'), ('A')")
    replica.on_target(table.format("general_ci"))
    replica.catch_up().ends(1, "does not fit beside another")


def test_missing_column_stops_until_it_is_mapped(replica, name):
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 2, 3)")
    replica.on_target("CREATE TABLE t (id INT PRIMARY KEY, other INT)")
    replica.catch_up().ends(1, f"no column a to take {name}.t.a")
    replica.apply("--skip-column", f"{name}.t.a", "--rename-column", f"{name}.t.b=other").ends()
    assert replica.select("SELECT * FROM {}.t") == [(1, 3)]


@pytest.mark.parametrize("mistyped", ["t.secert", "u.secret"])
def test_mistyped_skip_copies_nothing(replica, name, mistyped):
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, secret INT); INSERT INTO t VALUES (1, 2)")
    replica.catch_up("--skip-column", f"{name}.{mistyped}").ends(1, mistyped, "Correct")
    replica.apply("--skip-column", f"{name}.t.secret").ends()
    assert replica.select("SELECT * FROM {}.t") == [(1,)]


CUSTOMERS = "CREATE TABLE t (id INT PRIMARY KEY, ssn TEXT); INSERT INTO t VALUES (1, 'secret')"
marks_selected_copies = pytest.mark.only_if(RELEASE.name != "5.7")


def columns_on_target(replica):
    sql = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = '{}'"
    return {".".join(row) for row in replica.select(sql)}


@marks_selected_copies
def test_skip_follows_its_column_through_ddl_and_restarts(replica, name):
    skip = ("--skip-column", f"{name}.t.ssn")
    replica.sql(CUSTOMERS)
    replica.catch_up(*skip).ends()
    replica.sql(
        "CREATE TABLE copy (PRIMARY KEY (id)) SELECT * FROM t;"
        "CREATE TABLE other (id INT PRIMARY KEY, ssn TEXT);"
        "ALTER TABLE t CHANGE ssn tax_id TEXT; RENAME TABLE t TO u; CREATE TABLE twin LIKE u;"
        "ALTER TABLE u ADD tail TEXT AS (RIGHT(tax_id, 4)) STORED"
    )
    replica.catch_up(*skip).ends(0, f"--rename-column {name}.copy.ssn=ssn")
    replica.sql(
        "INSERT INTO copy VALUES (2, 'secret'); INSERT INTO twin VALUES (2, 'secret');"
        "INSERT INTO u (id, tax_id) VALUES (2, 'secret'); INSERT INTO other VALUES (2, 'open');"
        "CREATE TABLE later (PRIMARY KEY (id)) SELECT ssn, id FROM copy;"
        "ALTER TABLE u DROP tail, DROP tax_id"
    )
    assert "column.exclude" not in replica.catch_up(*skip).ends().log
    replica.sql("INSERT INTO later VALUES ('secret', 3)")
    replica.catch_up(*skip).ends()

    ids = {f"{table}.id" for table in ("u", "copy", "twin", "later", "other")}
    assert columns_on_target(replica) == ids | {"other.ssn"}
    skips = [f"--skip-column={name}.{each}" for each in ("copy.ssn", "twin.tax_id", "later.ssn")]
    servers = (f"{replica.made.mysql.url}/{name}", replica.target.url)
    replica.binwake("verify", *servers, "--assume-lag", "0s", *skip, *skips).ends()


@marks_selected_copies
def test_heir_of_a_skipped_column_is_copied_on_purpose(replica, name):
    options = ("--skip-column", f"{name}.t.ssn", "--rename-column", f"{name}.copy.SSN=ssn")
    replica.sql(CUSTOMERS)
    replica.catch_up(*options).ends()
    replica.sql("CREATE TABLE copy (PRIMARY KEY (id)) SELECT * FROM t")
    replica.catch_up(*options).ends()
    assert replica.select("SELECT * FROM {}.copy") == [(1, "secret")]
    assert replica.select("SELECT * FROM {}.t") == [(1,)]


def test_new_names_reach_ddl(replica, name):
    options = [
        *("--rename-database", f"{name}={name}_copy"),
        *("--rename-table", f"{name}.p={name}_other.`odd.``name`"),
        *("--rename-column", f"{name}.c.date=day", "--skip-column", f"{name}.c.secret"),
        *("--accept", "unknown-columns"),
    ]
    replica.sql("CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1)")
    replica.catch_up(*options).ends()
    replica.sql(
        "CREATE TABLE c (secret INT, id INT PRIMARY KEY, date date, KEY (secret), KEY (date),"
        " FOREIGN KEY (id) REFERENCES p (id));"
        "ALTER TABLE c MODIFY secret BIGINT, MODIFY date DATE NOT NULL, ADD n INT AFTER secret;"
        "INSERT INTO c VALUES (5, 6, 1, '2020-01-02'); CREATE INDEX i ON c (n)"
    )
    replica.catch_up(*options).ends()
    assert replica.select("SELECT * FROM {}_other.`odd.``name`") == [(1,)]
    assert replica.select("SELECT id, CAST(day AS CHAR), n FROM {}_copy.c") == [
        (1, "2020-01-02", 6)
    ]
    definition = replica.select("SHOW CREATE TABLE {}_copy.c")[0][1]
    assert f"REFERENCES `{name}_other`.`odd.``name`" in definition
    assert "KEY `i` (`n`)" in definition
    assert "secret" not in definition


def test_table_joins_with_indexes_that_the_backlog_adds(new_replica, name):
    replica = new_replica()
    replica.sql(
        "CREATE TABLE first (id INT PRIMARY KEY); CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)"
    )
    replica.catch_up("--table", f"{name}.first").ends()
    replica.sql(
        "INSERT INTO t VALUES (1, 2, 3); ALTER TABLE t ADD INDEX one (a), ADD KEY two (b, a);"
        "CREATE INDEX three ON t (b); INSERT INTO t VALUES (4, 5, 6)"
    )
    replica.apply().ends()
    replica.assert_equal()

    replica.sql("ALTER TABLE t DROP INDEX three, ADD INDEX three (b)")
    replica.apply().ends()
    replica.assert_equal()
    replica.on_target("CREATE INDEX four ON t (a)")
    replica.sql("CREATE INDEX four ON t (b, id)")
    replica.apply().ends(1, "Duplicate key name")


def test_ddl_policies_and_drops(replica):
    replica.sql(TABLE)
    replica.catch_up().ends()
    replica.sql("INSERT INTO t VALUES (1, 'a'); ALTER TABLE t ADD INDEX one (v)")
    stopped = replica.catch_up("--ddl", "stop").ends(1, "ADD INDEX one")
    assert replica.select("SELECT id FROM {}.t") == [(1,)]
    replica.apply("--ddl", "stop", "--skip-ddl", place_in(stopped)).ends()
    replica.sql("ALTER TABLE t ADD INDEX two (v); INSERT INTO t VALUES (2, 'b')")
    replica.catch_up("--ddl", "skip").ends(0, "skipping the DDL")
    assert len(replica.select("SHOW INDEX FROM {}.t")) == 1

    replica.sql("DROP TABLE t")
    replica.catch_up().ends(1, "--allow-drop")
    assert replica.select("SELECT COUNT(*) FROM {}.t") == [(2,)]
    replica.apply("--allow-drop").ends()
    replica.assert_equal()

    replica.on_target("CREATE TABLE own (id INT)")
    replica.sql(f"{TABLE}; DROP DATABASE {replica.name}")
    replica.catch_up().ends(1, "drops database", "--allow-drop")
    replica.apply("--allow-drop").ends()
    assert replica.select("SHOW TABLES FROM {}") == [("own",)]


def test_new_columns_default_is_the_sources_time(new_replica):
    replica = new_replica()
    replica.sql(f"{TABLE}; INSERT INTO t VALUES (1, 'a')")
    replica.catch_up().ends()
    replica.sql("SET time_zone = '+09:00'; ALTER TABLE t ADD at DATETIME(6) DEFAULT NOW(6)")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.parametrize("is_explicit", ["ON", "OFF"])
def test_timestamp_is_completed_as_on_the_source(replica, is_explicit):
    replica.sql(f"{TABLE}; INSERT INTO t VALUES (1, 'a')")
    replica.catch_up().ends()
    replica.sql(
        f"SET explicit_defaults_for_timestamp = {is_explicit}; ALTER TABLE t ADD at TIMESTAMP"
    )
    if replica.made.kafka and is_explicit == "OFF":
        replica.catch_up().ends(1, "only to the second", "--accept added-columns")
        replica.apply("--accept", "added-columns").ends()
    else:
        replica.catch_up().ends()
    assert (
        dump(replica.target, replica.name)["t"][0] == dump(replica.made.mysql, replica.name)["t"][0]
    )


def test_losses_are_named_before_writing(new_replica, kafka, name):
    replica = new_replica(kafka, skipped_operations="t")
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 5, card CHAR(4))")
    replica.sql("INSERT INTO t VALUES (1, 2, '1234')")
    replica.catch_up("--strict").ends(1, "leave out TRUNCATE")
    replica.apply("--set", "skipped.operations=d").ends(2, "skipped.operations")
    masked = ("--set", f"column.mask.with.4.chars={name}.t.card")
    replica.apply(*masked).ends(1, f"--skip-column {name}.t.card")
    assert replica.select("SHOW DATABASES LIKE '{}'") == []
    replica.apply(*masked, "--skip-column", f"{name}.t.card").ends(0, "TRUNCATE")
    assert replica.select("SELECT * FROM {}.t") == [(1, 2)]


def test_topics_with_escaped_names(new_replica, kafka):
    strategy = "io.debezium.schema.DefaultUnicodeTopicNamingStrategy"
    replica = new_replica(kafka, topic_naming_strategy=strategy)
    for table in ("货架", "订单"):
        replica.sql(f"CREATE TABLE {table} (id INT PRIMARY KEY); INSERT INTO {table} VALUES (1)")
    replica.catch_up().ends()
    replica.assert_equal()


def test_table_with_no_key_needs_exactly_once(new_replica, kafka):
    replica = new_replica(kafka)
    replica.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (1), (2)")
    replica.catch_up().ends(1, "has no key", "exactly.once.source.support")
    assert replica.select("SELECT * FROM {}.t") == []
    replica.exactly_once()
    start = replica.made.mysql.position()
    replica.sql(
        "UPDATE t SET n = n + 1; INSERT INTO t VALUES (2); DELETE FROM t WHERE n = 2 LIMIT 1"
    )
    replica.catch_up().ends()
    replica.assert_equal()
    replica.made.rewind(start).ends()
    replica.sql("INSERT INTO t VALUES (7)")
    replica.catch_up().ends()
    replica.assert_equal()


def test_mistakes(new_replica, binwake, mysql, target, name):
    replica = new_replica()
    replica.sql(TABLE)
    binwake("apply", mysql.url).ends(2, "--to")
    replica.apply("--rename-table", "t=u").ends(2, "DB.TABLE=DB.TABLE")
    replica.apply("--ddl", "maybe").ends(2, "--ddl")
    replica.apply("--accept", "all").ends(2, "names no risk", "null-as-default")
    replica.apply("--writers", "2").ends(2, "not for a URL")
    binwake("apply", f"{mysql.url}/{name}", "--to", target.url).ends(1, "denied")
    replica.on_target(TABLE)
    binwake("apply", f"{target.url}/{name}", "--to", target.writer_url).ends(1, "one server")

    replica.sql("INSERT INTO t VALUES (1, 'a')")
    first = replica.start()
    first.until("the row", lambda: replica.select("SELECT id FROM {}.t"))
    replica.apply().ends(1, "already applies", "--name")
    first.stop()
    target.script(f"UPDATE binwake.apply_positions SET version = 2 WHERE name = 'direct:{name}'")
    replica.apply().ends(1, "format version 2")
