"""Temporary and MEMORY tables, whose statements reach the log without rows."""

import pytest

from lab.mysql import MySql
from lab.process import wait_for
from lab.releases import RELEASE
from support.connector import next_changes

pytest_plugins = ["support.replica_fixtures"]
pytestmark = pytest.mark.short
ON_MARIADB = pytest.mark.only_if(RELEASE.is_mariadb)

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 10, 20)"
SHADOW = "CREATE TEMPORARY TABLE t (id INT, a INT, b INT)"
USES = {
    "altered": "ALTER TABLE t CHANGE a scratch INT",
    "truncated": "TRUNCATE t",
    "indexed": "CREATE UNIQUE INDEX i ON t (a)",
    "written": "INSERT INTO t VALUES (7, 7, 7); UPDATE t x SET x.a = 8; DELETE FROM t",
    "joined": "ALTER TABLE t RENAME u; UPDATE u JOIN t ON u.id = t.id SET u.a = t.a;"
    "UPDATE t AS x, u y SET y.b = IF(x.b, 1, 2); DELETE u FROM u JOIN t USING (id);"
    "DELETE FROM y USING t, u AS y; ALTER TABLE u RENAME t",
    "made_again": f"BEGIN; DROP TEMPORARY TABLE t; SAVEPOINT s; {SHADOW}; ROLLBACK TO s; COMMIT;"
    "TRUNCATE t",
    "renamed": "ALTER TABLE t RENAME u; ALTER TABLE u DROP a; ALTER TABLE u RENAME t",
    "rolled_back": "DROP TABLE t; BEGIN; " + SHADOW + "; ROLLBACK; TRUNCATE t",
}


@pytest.fixture
def started(connector, mysql_without_gtids):
    made = connector(mysql_without_gtids, skipped_operations="none", include_schema_changes="false")
    made.sql(TABLE)
    made.catch_up().ends()
    return made


def shown(run):
    events = [line.get("value", line) for line in run.ends().lines]
    return [(event["op"], event.get("after")) for event in events]


@pytest.mark.parametrize("log_format", ["STATEMENT", "MIXED"])
@pytest.mark.parametrize("use", USES)
def test_real_table_of_the_same_name_is_untouched(started, binwake, name, log_format, use):
    start = started.mysql.position()
    started.sql(f"SET binlog_format = {log_format}; {SHADOW}; {USES[use]}; DROP TABLE t")
    started.sql("INSERT INTO t VALUES (2, 30, 40)")
    row = [("c", {"id": 2, "a": 30, "b": 40})]
    assert shown(started.catch_up()) == row
    assert shown(binwake.tail(started.mysql, name, start)) == row


def test_other_sessions_and_later_statements_mean_the_real_table(started, name):
    with started.mysql.connect() as connection, connection.cursor() as cursor:
        for sql in (f"USE {name}", "SET binlog_format = STATEMENT", SHADOW):
            cursor.execute(sql)
        started.sql("ALTER TABLE t CHANGE a first INT")
        # The next run has not seen the table's creation.
        assert shown(started.catch_up()) == []
        for sql in ("TRUNCATE t", "ALTER TABLE t DROP b", "DROP TEMPORARY TABLE t"):
            cursor.execute(sql)
        cursor.execute("ALTER TABLE t CHANGE b second INT")
        cursor.execute("TRUNCATE t")
    started.sql("INSERT INTO t VALUES (2, 30, 40)")
    assert shown(started.catch_up()) == [("t", None), ("c", {"id": 2, "first": 30, "second": 40})]


@pytest.mark.long
def test_one_that_was_created_long_before_the_start_is_found(connector, name, tmp_path):
    with MySql(tmp_path / "mysql", ["--max-allowed-packet=64M"], gtids=False) as mysql:
        made = connector(
            mysql,
            skipped_operations="none",
            include_schema_changes="false",
            table_include_list=rf"{name}\.t",
        )
        made.sql(f"{TABLE}; CREATE TABLE pad (v LONGBLOB) ENGINE = BLACKHOLE")
        with mysql.connect() as connection, connection.cursor() as cursor:
            for sql in (f"USE {name}", "SET binlog_format = STATEMENT", SHADOW):
                cursor.execute(sql)
            made.sql("FLUSH LOGS;" + "INSERT INTO pad VALUES (REPEAT('x', 50000000));" * 23)
            made.sql("FLUSH LOGS")
            made.catch_up().ends()
            cursor.execute("TRUNCATE t")
        assert shown(made.catch_up()) == []


@pytest.mark.only_if(RELEASE.is_mariadb)
def test_rename_of_one_from_before_the_start_leaves_the_real_table(new_replica, name):
    replica = new_replica()
    replica.sql(TABLE)
    with replica.made.mysql.connect() as connection, connection.cursor() as cursor:
        for sql in (f"USE {name}", "SET binlog_format = STATEMENT", SHADOW):
            cursor.execute(sql)
        replica.catch_up().ends()
        cursor.execute("RENAME TABLE t TO u")
    replica.sql("INSERT INTO t VALUES (2, 30, 40)")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.parametrize(
    "change",
    [
        "INSERT INTO t SELECT * FROM u",
        "UPDATE u JOIN t x ON x.id < u.id SET u.a = 5, x.a = 5",
        "UPDATE t u, u t SET u.a = 5",
        "DELETE x FROM u, t AS x",
        f"BEGIN; {SHADOW}; SAVEPOINT s; DROP TEMPORARY TABLE t; ROLLBACK TO s; COMMIT;"
        "INSERT INTO t SELECT * FROM u",
    ],
    ids=["insert", "update", "aliases", "delete", "dropped"],
)
def test_change_to_the_real_table_stops_the_stream(started, name, change):
    started.sql(
        "SET binlog_format = STATEMENT; CREATE TEMPORARY TABLE u LIKE t;"
        f"INSERT INTO u VALUES (2, 2, 2); {change}"
    )
    started.catch_up().ends(1, f"table {name}.t was logged as a statement")


def test_apply_keeps_the_real_table(new_replica, mysql_without_gtids):
    replica = new_replica(source=mysql_without_gtids)
    replica.sql(TABLE)
    replica.catch_up().ends()
    replica.sql(f"SET binlog_format = STATEMENT; {SHADOW}; {USES['altered']}; TRUNCATE t")
    replica.catch_up().ends()
    replica.assert_equal()


def test_memory_table_is_emptied_by_a_restart(connector, mysql_without_gtids):
    made = connector(mysql_without_gtids, skipped_operations="none")
    made.sql("CREATE TABLE m (id INT PRIMARY KEY) ENGINE = MEMORY; CREATE TABLE n LIKE m")
    made.sql("CREATE TABLE t (id INT); INSERT INTO m VALUES (1); INSERT INTO n VALUES (1)")
    made.catch_up().ends()
    made.mysql.stop()
    made.mysql.start()
    made.sql(
        "INSERT INTO m VALUES (2);BEGIN; INSERT INTO t VALUES (1); INSERT INTO n VALUES (2); COMMIT"
    )
    run = made.catch_up().ends()
    for table in ("m", "n"):
        events = [(event["op"], event.get("after")) for event in made.printed(run, table)]
        assert events == [("t", None), ("c", {"id": 2})], table
    assert len(made.printed(run, "t")) == 1


@pytest.mark.only_if(RELEASE.name == "5.7")
def test_late_delete_of_a_restart_removes_no_newer_row(started):
    # Reading the foreign keys opens the table, at which the server would log its DELETE early.
    started.config["foreign.key.cascades"] = "ignore"
    started.sql("CREATE TABLE m (id INT PRIMARY KEY) ENGINE = MEMORY")
    started.mysql.stop()
    started.mysql.start()
    started.sql("INSERT INTO t (id) VALUES (2)")
    started.catch_up().ends()
    started.sql("BEGIN; INSERT INTO t (id) VALUES (3); INSERT INTO m VALUES (2); COMMIT")
    run = started.catch_up().ends(1, "logged as a statement")
    assert [event["op"] for event in started.printed(run, "m")] == ["c"]


@pytest.mark.only_if(RELEASE.name == "5.7")
def test_sessions_own_delete_is_not_taken_for_a_restarts(started):
    started.sql("SET binlog_format = STATEMENT; DELETE FROM t")
    started.catch_up().ends(1, "logged as a statement")
    started.config["event.processing.failure.handling.mode"] = "warn"
    assert next_changes(started) == []


@pytest.fixture(scope="module")
def purged_mysql(tmp_path_factory):
    with MySql(tmp_path_factory.mktemp("mysql")) as mysql:
        yield mysql


@pytest.fixture
def purging(connector, purged_mysql):
    made = connector(purged_mysql, skipped_operations="none")
    made.sql(TABLE)
    made.catch_up().ends()
    return made


@pytest.fixture
def old_session(purging, name):
    """Runs statements in a session whose temporary table was created in a purged file."""
    with purging.mysql.connect() as connection, connection.cursor() as cursor:
        for sql in (f"USE {name}", "SET binlog_format = STATEMENT", SHADOW):
            cursor.execute(sql)
        purge_what_was_read(purging)
        yield cursor.execute


def purge_what_was_read(made):
    made.sql("FLUSH BINARY LOGS")
    file = made.mysql.position().split(":")[0]
    made.sql("INSERT INTO t (id) VALUES (9)")
    made.catch_up().ends()

    def is_purged():
        made.sql(f"PURGE BINARY LOGS TO '{file}'")
        return made.mysql.query("SHOW BINARY LOGS")[0][0] == file

    wait_for("the purge", is_purged)


def truncates_in(run):
    events = [line.get("value", line) or {} for line in run.ends().lines]
    return [event for event in events if event.get("op") == "t"]


def assert_stops_until_skipped(made, name):
    made.sql("INSERT INTO t VALUES (2, 30, 40)")
    assert made.catch_up().ends(1, f"table {name}.t looks like one of a temporary").lines == []
    made.command("offsets", "skip", "--yes").ends()
    assert shown(made.catch_up()) == [("c", {"id": 2, "a": 30, "b": 40})]


@pytest.mark.only_if(RELEASE.name != "mariadb")
def test_truncate_after_a_purged_create_stops(purging, old_session, name):
    old_session("TRUNCATE t")
    assert_stops_until_skipped(purging, name)


@pytest.mark.only_if(RELEASE.name == "mariadb")
@pytest.mark.parametrize(
    "others",
    [
        "INSERT INTO t (id) VALUES (2), (3); DELETE FROM t WHERE id = 2",
        "ALTER TABLE t ADD c INT; INSERT INTO t (id) VALUES (2)",
        "DELETE FROM t",
        "RENAME TABLE t TO u; INSERT INTO u (id) VALUES (2)",
    ],
    ids=["written", "altered", "emptied", "renamed"],
)
def test_older_rows_stop_a_truncate_after_a_purged_create(purging, old_session, name, others):
    old_session("TRUNCATE t")
    purging.sql(others)
    assert purging.catch_up().ends(1, f"the TRUNCATE of table {name}.t looks like").lines == []
    purging.command("offsets", "skip", "--yes").ends()
    assert truncates_in(purging.catch_up()) == []


@pytest.mark.only_if(RELEASE.name == "mariadb")
@pytest.mark.parametrize(
    ("own", "others"),
    [
        ("TRUNCATE t; RENAME TABLE t TO u", "DO 0"),
        ("TRUNCATE t; TRUNCATE t; DROP TEMPORARY TABLE t", "DROP TABLE t"),
    ],
    ids=["own_rename", "dropped"],
)
def test_session_disproves_its_truncate_after_a_purged_create(purging, old_session, own, others):
    for sql in own.split(";"):
        old_session(sql)
    purging.sql(others)
    assert truncates_in(purging.catch_up()) == []


@pytest.mark.only_if(RELEASE.name == "mariadb")
@pytest.mark.parametrize("later", ["DO 0", "UPDATE t SET a = 1"], ids=["counted", "changed"])
def test_real_truncate_before_an_unlogged_load_stops(purging, name, later):
    purge_what_was_read(purging)
    purging.sql(
        "DELIMITER //\nCREATE PROCEDURE p() BEGIN CREATE TEMPORARY TABLE x (a INT);"
        "INSERT INTO x VALUES (1); TRUNCATE t; END//\nDELIMITER ;\nCALL p();"
        f"SET sql_log_bin = 0; INSERT INTO t (id) VALUES (5); SET sql_log_bin = 1; {later}"
    )
    purging.catch_up().ends(1, f"the TRUNCATE of table {name}.t", f"snapshot --table {name}.t")
    purging.command("offsets", "skip", "--yes").ends()
    purging.snapshot("t", "--no-wait").ends()
    events = purging.printed(purging.catch_up().ends(), "t")
    assert {event["after"]["id"] for event in events} == {5}


@pytest.mark.only_if(RELEASE.is_mysql_from(8) or RELEASE.name == "mariadb-11.8")
@pytest.mark.parametrize(
    "statements", ["ALTER TABLE t DROP b; ALTER TABLE t ADD b INT", "ALTER TABLE t CHECKSUM = 1"]
)
def test_alter_that_nothing_disproves_stops(purging, old_session, name, statements):
    for sql in statements.split(";"):
        old_session(sql)
    purging.catch_up().ends(1, f"table {name}.t looks like one of a temporary")


def test_later_ddl_of_other_sessions_is_no_alibi(purging, old_session):
    old_session("ALTER TABLE t DROP b")
    old_session("ALTER TABLE t ADD c INT")
    real = ["ALTER TABLE t ADD c INT", "ALTER TABLE t ADD d INT"]
    purging.sql(";".join(real))
    events = [line.get("value", line) for line in purging.catch_up().ends().lines]
    assert [event["ddl"] for event in events] == real


def test_copy_after_a_purged_create_gets_the_temporary_tables_definition(purging, old_session):
    old_session("CREATE TABLE copy LIKE t")
    purging.sql("INSERT INTO copy VALUES (2, 30, 40)")
    run = purging.catch_up().ends()
    (line,) = [line for line in run.lines if line["topic"].endswith(".copy")]
    assert (line["key"], line["value"]["after"]) == (None, {"id": 2, "a": 30, "b": 40})


@pytest.mark.parametrize(
    "statements",
    [
        "ALTER TABLE t CHANGE a scratch INT; ALTER TABLE t DROP b; TRUNCATE t",
        "ALTER TABLE t RENAME u",
        "ALTER TABLE t MODIFY a BIGINT",
        "ALTER TABLE t ALTER a SET DEFAULT 5",
        "ALTER TABLE t ADD INDEX (a)",
        "ALTER TABLE t COMMENT 'scratch'",
        "ALTER TABLE t ENGINE = MEMORY",
        "ALTER TABLE t DROP b; ALTER TABLE t ADD b INT; DROP TEMPORARY TABLE t",
        pytest.param("RENAME TABLE t TO u", marks=ON_MARIADB),
        pytest.param("RENAME TABLE t TO u, u TO v", marks=ON_MARIADB),
    ],
    ids=[
        *("columns", "alter_rename", "type", "default", "index", "comment", "engine", "undone"),
        *("rename", "renames"),
    ],
)
def test_servers_definition_disproves_ddl_after_a_purged_create(purging, old_session, statements):
    for sql in statements.split(";"):
        old_session(sql)
    purging.sql("INSERT INTO t VALUES (2, 30, 40)")
    events = [line.get("value", line) for line in purging.catch_up().ends().lines]
    assert [event.get("ddl") or event["after"] for event in events] == [{"id": 2, "a": 30, "b": 40}]


def test_procedure_with_a_temporary_table_changes_real_ones_after_a_purge(purging):
    purging.sql("CREATE TABLE m (id INT) ENGINE = MyISAM")
    purge_what_was_read(purging)
    statements = [
        "ALTER TABLE t DISABLE KEYS",
        "ALTER TABLE t MODIFY a INT",
        "ALTER TABLE t ALTER a SET DEFAULT 1",
        "CREATE INDEX i ON t (a)",
        "ALTER TABLE t ADD c INT",
        "ALTER TABLE t DROP c",
        "ALTER TABLE m ADD c INT",
        "ALTER TABLE m ENGINE = InnoDB",
        "ALTER TABLE t ROW_FORMAT = COMPACT, COMMENT 'real'",
        "ALTER TABLE t AUTO_INCREMENT = 5",
        "ALTER TABLE t RENAME u",
        "ALTER TABLE u RENAME t",
        "RENAME TABLE t TO old",
        "CREATE TABLE t LIKE old",
    ]
    purging.sql(
        "DELIMITER //\nCREATE PROCEDURE p() BEGIN CREATE TEMPORARY TABLE x (a INT);"
        "INSERT INTO x VALUES (1); TRUNCATE t; INSERT INTO t (id) VALUES (4), (5);"
        "DELETE FROM t WHERE id = 4; DROP TEMPORARY TABLE x; TRUNCATE m;"
        f"{';'.join(statements)}; END//\n"
        "DELIMITER ;\nCALL p()"
    )
    events = [line.get("value", line) or {} for line in purging.catch_up().ends().lines]
    emptied = [event["source"]["table"] for event in events if event.get("op") == "t"]
    # The last is for the new table with the old one's name.
    assert emptied == ["t", "m", "t"]
    published = [event["ddl"] for event in events if "ddl" in event]
    assert [ddl for ddl in published if not ddl.startswith("TRUNCATE")] == statements


@ON_MARIADB
def test_swap_of_real_tables_is_published_after_a_purge(purging):
    purge_what_was_read(purging)
    purging.sql("CREATE TABLE new LIKE t; RENAME TABLE t TO old, new TO t; DROP TABLE old")
    events = [line.get("value", line) for line in purging.catch_up().ends().lines]
    renames = [event["ddl"] for event in events if event["ddl"].startswith("RENAME")]
    assert renames == ["RENAME TABLE t TO old", "RENAME TABLE new TO t"]
