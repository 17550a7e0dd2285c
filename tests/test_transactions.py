"""Only what committed, in commit order; and a stop where the log lacks the rows."""

import pytest

from lab.releases import RELEASE
from support.connector import changes, next_changes
from support.sql import numbers


@pytest.fixture
def started(connector, each_mysql):
    made = connector(each_mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v MEDIUMTEXT)")
    made.catch_up().ends()
    return made


def test_rolled_back_savepoints_are_left_out(connector, mysql_without_gtids):
    made = connector(mysql_without_gtids)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE m (id INT) ENGINE = MyISAM")
    made.catch_up().ends()
    # A change to a MyISAM table makes the server log the rollback instead of cutting its cache.
    made.sql(
        "BEGIN; INSERT INTO t VALUES (1); SAVEPOINT a; INSERT INTO t VALUES (2);"
        "INSERT INTO m VALUES (9); ROLLBACK TO A; INSERT INTO t VALUES (3); COMMIT;"
        "BEGIN; SAVEPOINT b; INSERT INTO t VALUES (4); INSERT INTO m VALUES (9); ROLLBACK TO b;"
        "INSERT INTO t VALUES (5); COMMIT"
    )
    assert next_changes(made) == [("c", 1), ("c", 3), ("c", 5)]


def prepare(xid, row):
    return (
        f"XA START '{xid}'; INSERT INTO t (id) VALUES ({row}); XA END '{xid}'; XA PREPARE '{xid}';"
    )


def test_xa_is_held_until_its_commit_across_restarts(started):
    for sql in (prepare("kept", 1), prepare("undone", 2), "INSERT INTO t (id) VALUES (3)"):
        started.sql(sql)
    started.sql("CREATE TABLE u (a INT); ALTER TABLE u ADD b INT; INSERT INTO u VALUES (1, 2)")
    assert next_changes(started) == [("c", 3)]
    offset = started.offset()
    assert offset["pos"] < offset["binwake_published_pos"]

    started.sql("XA ROLLBACK 'undone'; INSERT INTO t (id) VALUES (4); XA COMMIT 'kept';")
    started.sql("INSERT INTO u VALUES (3, 4)")
    run = started.catch_up().ends()
    assert changes(started.printed(run, "t")) == [("c", 4), ("c", 1)]
    assert [event["after"] for event in started.printed(run, "u")] == [{"a": 3, "b": 4}]
    assert "binwake_published_pos" not in started.offset()


def test_xa_prepared_before_the_snapshot_is_found(connector, each_mysql):
    made = connector(each_mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY);" + prepare("early", 1))
    made.sql("FLUSH BINARY LOGS")
    assert next_changes(made) == []
    made.sql("XA COMMIT 'early'")
    assert next_changes(made) == [("c", 1)]


def test_transaction_larger_than_memory_spills(started):
    started.sql(f"INSERT INTO t SELECT n, REPEAT('x', 30000) FROM {numbers(400)}")
    started.catch_up(env={"TMPDIR": "/nonexistent"}).ends(1, "too large for memory", "TMPDIR")
    assert next_changes(started) == [("c", n) for n in range(1, 401)]


@pytest.mark.only_if(RELEASE.is_mysql_from(8))
def test_compressed_transactions_and_partial_json_are_read(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, j JSON)")
    made.catch_up().ends()
    made.sql(
        "SET binlog_transaction_compression = ON, binlog_row_value_options = PARTIAL_JSON;"
        "INSERT INTO t VALUES (1, JSON_OBJECT('a', 1, 'pad', REPEAT('p', 500)));"
        "UPDATE t SET j = JSON_SET(j, '$.a', 2)"
    )
    events = made.printed(made.catch_up().ends(), "t")
    assert [event["after"]["j"] for event in events] == [
        f'{{"a":{a},"pad":"{"p" * 500}"}}' for a in (1, 2)
    ]


def test_statement_format_stops_unless_told_otherwise(started, name):
    started.sql(
        "INSERT INTO t (id) VALUES (1); SET binlog_format = STATEMENT;"
        "INSERT INTO t (id) VALUES (2); SET binlog_format = ROW; INSERT INTO t (id) VALUES (3)"
    )
    run = started.catch_up().ends(1, f"table {name}.t", "logged as a statement", "mysql-bin.")
    assert changes(started.printed(run, "t")) == [("c", 1)]
    run = started.catch_up("--set", "event.processing.failure.handling.mode=warn")
    assert changes(started.printed(run.ends(0, "skipped the event"), "t")) == [("c", 3)]


def test_statements_that_may_hide_rows_are_not_passed_in_silence(
    connector, mysql_without_gtids, name
):
    made = connector(mysql_without_gtids, table_exclude_list=r".*\.v")
    made.sql("CREATE TABLE t (id INT); CREATE VIEW v AS SELECT * FROM t")
    made.catch_up().ends()
    made.sql("SET binlog_format = STATEMENT; INSERT INTO v VALUES (1); CREATE TABLE c SELECT 1 a")
    made.catch_up().ends(1, f"a change to {name}.v", f"a change to table {name}.c")


def test_minimal_row_image_stops(started, name):
    started.sql("INSERT INTO t (id) VALUES (1); SET binlog_row_image = MINIMAL; UPDATE t SET v = 1")
    started.catch_up().ends(1, f"leaves out column {name}.t.id", "binlog_row_image")


def test_unlogged_ddl_stops(started, name):
    started.sql("SET sql_log_bin = 0; ALTER TABLE t ADD x INT FIRST")
    started.sql("INSERT INTO t (id) VALUES (1)")
    run = started.catch_up().ends(1, f"table {name}.t differs", "3 columns")
    assert started.printed(run, "t") == []
