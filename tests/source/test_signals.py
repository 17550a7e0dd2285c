"""Snapshots on demand: by Debezium's signals, by binwake snapshot, and for new tables."""

import json
import signal
import time

import pytest

from support.connector import changes
from support.signals import SIGNAL_TABLE, insert_signal, signal_text
from support.sql import numbers


def fill(made, rows, tables="t"):
    for table in tables:
        made.sql(
            f"CREATE TABLE {table} (id INT PRIMARY KEY, v INT);"
            f"INSERT INTO {table} SELECT n, -n FROM {numbers(rows)}"
        )


def ids(made, run, table="t"):
    return [event["after"]["id"] for event in made.printed(run, table) if event["op"] == "r"]


@pytest.fixture
def signalled(connector, mysql, name):
    """A connector with a signal table that its filters do not name."""
    made = connector(
        mysql,
        snapshot_mode="no_data",
        table_include_list=rf"{name}\.[a-z]",
        signal_data_collection=f"{name}.signals",
        incremental_snapshot_chunk_size="10",
        read_only="true",
    )
    made.sql(SIGNAL_TABLE)
    return made


@pytest.mark.sanitizers
def test_execute_with_conditions_and_a_surrogate_key(signalled, name):
    made = signalled
    fill(made, 30, "tu")
    made.sql("CREATE TABLE k (id INT); INSERT INTO k VALUES (2), (NULL), (1), (2)")
    run = made.stream()
    conditions = [{"data-collection": f"{name}.u", "filter": "id < 3 OR v = -30"}]
    insert_signal(made, "execute-snapshot", ["[tu]"], additional_conditions=conditions)
    run.until_logged("incremental snapshot done")
    assert (ids(made, run), ids(made, run, "u")) == (list(range(1, 31)), [1, 2, 30])
    assert {event["source"]["snapshot"] for event in made.printed(run, "t")} == {"incremental"}

    insert_signal(made, "execute-snapshot", ["t"], surrogate_key="v")
    insert_signal(made, "execute-snapshot", ["k"], surrogate_key="id")
    run.until_logged("incremental snapshot done", 3)
    assert ids(made, run)[30:] == list(range(30, 0, -1))
    assert sorted(ids(made, run, "k"), key=str) == [1, 2, 2, None]
    assert made.mysql.query(f"SELECT COUNT(*) FROM {name}.signals") == [(3,)]


def test_pause_survives_a_restart_and_stop_takes_one_table_out(signalled):
    made = signalled
    fill(made, 100, "tuv")
    run = made.stream("--set", "snapshot.max.rows.per.second=10")
    insert_signal(made, "execute-snapshot", ["t", "u", "v"])
    run.until("rows", lambda: ids(made, run))
    insert_signal(made, "pause-snapshot")
    run.until("the pause", lambda: any(job["paused"] for job in made.snapshots()))
    run.stop()

    made.sql("INSERT INTO u VALUES (0, 0)")
    paused = made.catch_up().ends()
    assert changes(line["value"] for line in paused.lines) == [("c", 0)]
    assert "is paused" in made.command("offsets", "show").ends().out

    insert_signal(made, "stop-snapshot", ["u"])
    insert_signal(made, "resume-snapshot")
    rest = made.catch_up().ends()
    assert ids(made, run) + ids(made, rest) == ids(made, rest, "v") == list(range(1, 101))
    assert ids(made, rest, "u") == []


def test_blocking_snapshot_holds_the_stream(signalled):
    made = signalled
    made.config["snapshot.max.rows.per.second"] = "200"
    fill(made, 300)
    run = made.stream()
    insert_signal(made, "execute-snapshot", ["t"], type="BLOCKING")
    run.until("rows", lambda: ids(made, run))
    made.sql("INSERT INTO t VALUES (0, 0)")
    run.until("the insert", lambda: ("c", 0) in changes(made.printed(run, "t")))
    events = made.printed(run, "t")
    assert changes(events) == [("r", n) for n in range(1, 301)] + [("c", 0)]
    assert [events[place]["source"]["snapshot"] for place in (0, 1, 299)] == [
        "first",
        "true",
        "last",
    ]


def test_bad_signals_are_named_and_the_stream_goes_on(signalled, name):
    made = signalled
    fill(made, 1)
    made.catch_up().ends()
    made.sql(
        "INSERT INTO signals VALUES ('x', 'execute-snapshot', '{broken'), ('y', 'dance', NULL)"
    )
    insert_signal(made, "execute-snapshot", ["missing"])
    insert_signal(made, "execute-snapshot", ["t"], surrogate_key="nothing")
    insert_signal(
        made,
        "execute-snapshot",
        ["t"],
        additional_conditions=[{"data-collection": ".*", "filter": "typo"}],
    )
    for table, condition in (("t", "id = 0"), (".*", "(SELECT 0) > id")):
        conditions = [{"data-collection": table, "filter": condition}]
        insert_signal(made, "execute-snapshot", ["t"], additional_conditions=conditions)
    made.sql("CREATE TABLE p (id INT PRIMARY KEY, at POINT)")
    insert_signal(made, "execute-snapshot", ["p"], surrogate_key="at")
    insert_signal(made, "log", message="all\nwell")
    made.sql("INSERT INTO t VALUES (2, 2)")
    phrases = [
        "Its data is JSON",
        '"dance"',
        "matches no captured table",
        "no column nothing",
        "typo",
    ]
    run = made.catch_up().ends(0, *phrases, "none of its tables", "has no order")
    assert "syntax" not in run.log
    assert changes(made.printed(run, "t")) == [("c", 2)]
    assert "\nwell" not in run.log
    assert "warn" not in made.catch_up().ends().log.lower()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_file_channel(connector, mysql, tmp_path, encoding):
    file = tmp_path / "signals.txt"
    made = connector(
        mysql, snapshot_mode="no_data", signal_enabled_channels="file", signal_file=str(file)
    )
    fill(made, 2, "tu")
    run = made.stream()
    pretty = json.dumps(json.loads(signal_text(made, "u")), indent=2)
    file.write_text(f"{signal_text(made, 't')}\n{{oops\n\n{pretty}", encoding, newline="\r\n")
    run.until_logged("incremental snapshot done", 2).until_logged("signals.txt:2")
    assert (ids(made, run), ids(made, run, "u"), file.read_bytes()) == ([1, 2], [1, 2], b"")


def test_kafka_channel_acts_once_on_each_of_its_signals(connector, mysql, kafka, name):
    made = connector(mysql, kafka, snapshot_mode="no_data", signal_enabled_channels="source,kafka")
    fill(made, 2, "tu")
    run = made.stream()
    kafka.write(f"{name}-signal", "another", signal_text(made, "u"))
    kafka.write(f"{name}-signal", name, signal_text(made, "t"))
    run.until_logged("incremental snapshot done").stop()

    kafka.write(f"{name}-signal", name, signal_text(made, "u"))
    made.start().until_logged("incremental snapshot done").stop()
    for table in "tu":
        assert changes(made.published(table)) == [("r", 1), ("r", 2)]


@pytest.mark.slow
@pytest.mark.short
@pytest.mark.parametrize("sink", ["stdout", "kafka"])
def test_command_needs_no_channel(connector, mysql, name, request, sink):
    made = connector(
        mysql, request.getfixturevalue(sink) if sink == "kafka" else None, snapshot_mode="no_data"
    )
    fill(made, 40)
    made.snapshot("t").ends(1, "has no usable offset")
    made.catch_up().ends()
    made.snapshot("t").ends(1, "is not running", "--no-wait")

    # Slow enough for several reports of progress, since the first may come before a checkpoint.
    run = made.stream("--set", "snapshot.max.rows.per.second=2")
    asked = made.snapshot("t", "--where", "id % 2 = 0 -- even").ends(0, f"table 1/1 {name}.t")
    assert asked.out.endswith("Done: 20 rows published.\n")
    events = made.published("t") if made.kafka else made.printed(run, "t")
    assert changes(events) == [("r", n) for n in range(2, 41, 2)]


def test_command_explains_mistakes(connector, mysql, name):
    made = connector(mysql, snapshot_mode="no_data", table_include_list=rf"{name}\.t")
    fill(made, 1, "tu")
    run = made.stream()
    made.command("snapshot").ends(2, "needs --table")
    made.command("snapshot", "--table", "t").ends(2, "names no database")
    made.snapshot("typo").ends(1, "sees no table")
    made.snapshot("u").ends(1, "does not capture")
    made.snapshot("t", "--where", "typo = 1").ends(2, "--where does not work", "typo")
    made.snapshot("t", "--where", "1); DROP TABLE t; SELECT (1").ends(2, "--where does not work")
    made.snapshot("u", "--set", f"table.include.list={name}.u").ends(
        1, "Add it to them, and restart"
    )
    assert ids(made, run) == ids(made, run, "u") == []


def test_rows_that_share_a_surrogate_with_a_changed_one_are_read(signalled, name):
    made = signalled
    made.config |= {"message.key.columns": f"{name}.k:id", "snapshot.max.rows.per.second": "40"}
    made.sql(
        "CREATE TABLE k (id INT, day INT, v INT);"
        f"INSERT INTO k SELECT n, n % 3, 0 FROM {numbers(60)}"
    )
    run = made.stream()
    insert_signal(made, "execute-snapshot", ["k"], surrogate_key="day")
    while "incremental snapshot done" not in run.log:
        assert run.process.poll() is None
        made.sql("UPDATE k SET v = v + 1 WHERE id = 30")
    assert {event["after"]["id"] for event in made.printed(run, "k")} == set(range(1, 61))


def test_command_fails_if_its_table_goes_away(connector, mysql):
    made = connector(mysql, snapshot_mode="no_data", snapshot_max_rows_per_second="20")
    fill(made, 1000)
    run = made.stream()
    asked = made.snapshot("t")
    run.until("rows", lambda: ids(made, run))
    made.sql("RENAME TABLE t TO u")
    asked.ends(1, "dropped or renamed")


@pytest.mark.parametrize("change", ["FORCE", "DROP PRIMARY KEY"])
def test_command_is_left_and_stopped(connector, mysql, change):
    made = connector(mysql, snapshot_mode="no_data", snapshot_max_rows_per_second="20")
    fill(made, 10_000)
    made.sql(f"ALTER TABLE t {change}")
    run = made.stream()
    left = made.snapshot("t")
    run.until("rows", lambda: ids(made, run))
    waiting = made.snapshot("t", "--blocking")
    waiting.until("the request", lambda: "Asked" in waiting.out)
    left.process.send_signal(signal.SIGINT)
    left.ends(1, "the snapshot continues")
    assert made.command("snapshot", "--stop").ends().out == "Gave up 2 requests.\n"
    waiting.ends(1, "was stopped")
    run.until_logged("is stopped", 2)
    time.sleep(0.2)
    run.stop()
    assert made.catch_up().ends().lines == []


@pytest.mark.parametrize("only_captured", ["false", "true"])
@pytest.mark.parametrize("backfill", ["off", "parallel"])
def test_table_added_to_the_filters(connector, mysql, name, backfill, only_captured):
    made = connector(mysql, table_include_list=rf"{name}\.t", snapshot_new_tables=backfill)
    made.config["schema.history.internal.store.only.captured.tables.ddl"] = only_captured
    fill(made, 1, "tuv")
    made.catch_up().ends()
    made.sql("ALTER TABLE u ADD w INT DEFAULT 7 FIRST; ALTER TABLE v DROP v")
    made.catch_up().ends()

    made.config["table.include.list"] = rf"{name}\.[tuv]"
    made.sql("INSERT INTO u (id) VALUES (2)")
    run = made.catch_up().ends()
    rows = {
        table: {event["after"]["id"]: event["after"] for event in made.printed(run, table)}
        for table in "tuv"
    }
    inserted = {2: {"w": 7, "id": 2, "v": None}}
    if backfill == "off":
        assert rows == {"t": {}, "u": inserted, "v": {}}
        assert f"binwake snapshot CONFIG... --table {name}.u" in run.log
    else:
        assert rows == {
            "t": {},
            "u": inserted | {1: {"w": 7, "id": 1, "v": -1}},
            "v": {1: {"id": 1}},
        }
    assert made.catch_up().ends().lines == []
