"""When a full snapshot is taken, and of what."""

import time

import pytest

from lab.process import wait_for
from support.connector import changes, next_changes
from support.sql import numbers

ONE_ROW = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)"
FLAG = "snapshot.mode.configuration.based."
BY_FLAGS = "configuration_based"


@pytest.mark.parametrize(
    ("mode", "flags", "first", "second"),
    [
        ("initial", "", [("r", 1)], [("c", 2)]),
        ("initial_only", "", [("r", 1)], []),
        ("always", "", [("r", 1)], [("c", 2), ("r", 1), ("r", 2)]),
        ("when_needed", "", [("r", 1)], [("c", 2)]),
        ("no_data", "", [], [("c", 2)]),
        ("schema_only", "", [], [("c", 2)]),
        (BY_FLAGS, "snapshot.schema start.stream", [], [("c", 2)]),
        (BY_FLAGS, "snapshot.schema snapshot.data", [("r", 1)], [("c", 2), ("r", 1), ("r", 2)]),
    ],
)
@pytest.mark.parametrize("locking", ["minimal", "none"])
def test_mode(connector, mysql, locking, mode, flags, first, second):
    made = connector(mysql, snapshot_mode=mode, snapshot_locking_mode=locking)
    made.config |= {FLAG + flag: "true" for flag in flags.split()}
    made.sql(ONE_ROW)
    ends_by_itself = mode == "initial_only" or "snapshot.data" in flags
    start = made.start if ends_by_itself else made.catch_up
    assert changes(made.printed(start().ends(), "t")) == first
    made.sql("INSERT INTO t VALUES (2)")
    assert changes(made.printed(start().ends(), "t")) == second


def test_never_reads_the_whole_log_and_when_needed_survives_a_purge(connector, own_mysql):
    made = connector(own_mysql, snapshot_mode="never")
    made.sql(ONE_ROW)
    assert next_changes(made) == [("c", 1)]
    made.sql("INSERT INTO t VALUES (2)")
    assert next_changes(made) == [("c", 2)]

    made.sql("INSERT INTO t VALUES (3)")
    own_mysql.purge()
    made.catch_up().ends(1, "cannot read the binlog")
    run = made.catch_up("--set", "snapshot.mode=when_needed").ends(0, "Taking a new snapshot")
    assert changes(made.printed(run, "t")) == [("r", 1), ("r", 2), ("r", 3)]


@pytest.mark.parametrize("mode", ["recovery", "schema_only_recovery"])
def test_recovery_rebuilds_a_lost_history_where_that_is_safe(connector, mysql, mode):
    made = connector(mysql)
    made.sql(ONE_ROW)
    recovery = ["--set", f"snapshot.mode={mode}"]
    made.catch_up(*recovery).ends(1, "there is none")
    made.catch_up().ends()
    made.state("DELETE FROM history")
    made.sql("INSERT INTO t VALUES (2)")
    made.catch_up().ends(1, "snapshot.mode=recovery")
    assert changes(line["value"] for line in made.catch_up(*recovery).ends().lines) == [("c", 2)]
    made.sql("INSERT INTO t VALUES (3)")
    assert next_changes(made) == [("c", 3)]

    made.state("DELETE FROM history")
    made.sql("INSERT INTO t VALUES (4); ALTER TABLE t CHANGE id other INT")
    assert made.catch_up(*recovery).ends(1, f"DDL on {made.name}.t").lines == []


@pytest.mark.parametrize("locking", ["minimal", "none"])
@pytest.mark.sanitizers
def test_marks_over_threads_chunks_and_empty_tables(connector, mysql, locking):
    made = connector(
        mysql, snapshot_locking_mode=locking, snapshot_max_threads="4", snapshot_fetch_size="2"
    )
    for table, rows in {"a": 4, "b": 0, "c": 5, "d": 0}.items():
        made.sql(
            f"CREATE TABLE {table} (id INT PRIMARY KEY);"
            f"INSERT INTO {table} SELECT n FROM {numbers(5)} WHERE n <= {rows}"
        )
    run = made.catch_up().ends()
    marks = [event["source"]["snapshot"] for table in "ac" for event in made.printed(run, table)]
    first, last = "first_in_data_collection", "last_in_data_collection"
    assert marks == ["first", "true", "true", last, first, "true", "true", "true", "last"]


@pytest.mark.parametrize("locking", ["minimal", "none"])
def test_overrides_and_the_include_list(connector, mysql, name, locking):
    key = "snapshot.select.statement.overrides"
    made = connector(
        mysql,
        snapshot_locking_mode=locking,
        snapshot_fetch_size="2",
        snapshot_include_collection_list=rf"{name}\.[ab]",
    )
    made.config |= {
        key: f"{name}.a,{name}.b",
        f"{key}.{name}.a": f"SELECT * FROM {name}.a WHERE id % 2 OR id = 4;",
        f"{key}.{name}.b": f"SELECT v * 2 AS v, id FROM {name}.b ORDER BY id DESC LIMIT 2",
    }
    for table in "abc":
        made.sql(
            f"CREATE TABLE {table} (id INT PRIMARY KEY, v INT);"
            f"INSERT INTO {table} SELECT n, n FROM {numbers(6)}"
        )
    run = made.catch_up().ends()
    rows = {
        table: [tuple(event["after"].values()) for event in made.printed(run, table)]
        for table in "abc"
    }
    assert rows == {"a": [(1, 1), (3, 3), (4, 4), (5, 5)], "b": [(6, 12), (5, 10)], "c": []}
    made.sql("DELETE FROM c WHERE id = 1")
    assert changes(made.printed(made.catch_up().ends(), "c")) == [("d", 1)]


def test_wrong_override_stops_and_the_mended_one_resumes(connector, mysql, name):
    key = "snapshot.select.statement.overrides"
    made = connector(mysql)
    made.sql(f"{ONE_ROW}; CREATE TABLE u LIKE t; INSERT INTO u VALUES (2)")
    made.config[f"{key}.{name}.u"] = f"SELECT * FROM {name}.u WHERE typo"
    made.catch_up().ends(2, "does not list")
    made.config[key] = f"{name}.u"
    assert len(made.printed(made.catch_up().ends(1, "typo", "resumes there"), "t")) == 1
    made.config[f"{key}.{name}.u"] = f"SELECT * FROM {name}.u"
    assert changes(line["value"] for line in made.catch_up().ends().lines) == [("r", 2)]


def test_limit_on_rows_holds_for_all_threads_together(connector, mysql):
    made = connector(mysql, snapshot_max_threads="4", snapshot_max_rows_per_second="1000")
    made.sql(f"CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT n FROM {numbers(2000)}")
    started = time.monotonic()
    assert len(next_changes(made)) == 2000
    assert time.monotonic() - started > 1.8


def test_delay_comes_before_the_snapshot(connector, mysql):
    made = connector(mysql, snapshot_delay_ms="600000")
    made.sql(ONE_ROW)
    run = made.start().until_logged("no offset")
    with pytest.raises(TimeoutError):
        wait_for("a record", lambda: run.lines, seconds=1)
    run.stop()
