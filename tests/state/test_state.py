"""Output on stdout, with the state in SQLite."""

import os
import resource
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from support.connector import changes, next_changes
from support.sql import numbers


@pytest.fixture
def started(connector, mysql):
    made = connector(mysql, include_schema_changes="false")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    made.catch_up().ends()
    return made


def test_lines_hold_topic_key_value_and_headers(started, name):
    started.sql("INSERT INTO t VALUES (1); UPDATE t SET id = 2")
    _, delete, tombstone, _ = started.catch_up().ends().lines
    assert list(delete) == ["topic", "key", "value", "headers"]
    assert (delete["topic"], delete["key"]) == (f"{name}.{name}.t", {"id": 1})
    assert delete["headers"]["__debezium.newkey"] == '{"id":2}'
    assert tombstone == delete | {"value": None}


@pytest.mark.sanitizers
def test_sigterm_stores_the_checkpoint(started, mysql):
    run = started.stream()
    started.sql("INSERT INTO t VALUES (1); ALTER TABLE t ADD v INT; INSERT INTO t VALUES (2, 3)")
    run.until_lines(2)
    run.stop()
    assert started.offset()["gtids"] == mysql.executed_gtids()
    started.sql("INSERT INTO t VALUES (4, 5)")
    assert [line["value"]["after"] for line in started.catch_up().ends().lines] == [
        {"id": 4, "v": 5}
    ]


def test_checkpoint_moves_with_uncaptured_tables(started, mysql, name):
    run = started.stream()
    mysql.script(f"CREATE DATABASE {name}_x; CREATE TABLE {name}_x.t (id INT)")
    mysql.script(f"INSERT INTO {name}_x.t VALUES (1)")
    run.until("the checkpoint", lambda: started.offset()["gtids"] == mysql.executed_gtids())
    assert run.lines == []


def test_idle_stream_does_not_wait_out_the_poll_interval(started):
    run = started.stream("--set", "poll.interval.ms=3600000")
    started.sql("INSERT INTO t VALUES (1)")
    assert changes([run.until_lines(1)[0]["value"]]) == [("c", 1)]


def test_heartbeats(started, name):
    beats = started.start("--set", "heartbeat.interval.ms=50").until_lines(3)
    assert {beat["topic"] for beat in beats} == {f"__debezium-heartbeat.{name}"}
    assert beats[0]["key"] == {"serverName": name}
    assert beats[2]["value"]["ts_ms"] - beats[0]["value"]["ts_ms"] >= 99


def test_reader_that_dies_unread_loses_nothing(started):
    before = started.offset()["gtids"]
    started.sql("INSERT INTO t VALUES (1)")
    run = started.stream(stdout=subprocess.PIPE)
    with pytest.raises(TimeoutError):
        run.until("a checkpoint", lambda: started.offset()["gtids"] != before, seconds=1.5)
    run.process.stdout.close()
    run.ends(1, "stdout is closed")
    assert next_changes(started) == [("c", 1)]


def test_closed_or_full_stdout_loses_nothing(started):
    started.sql("INSERT INTO t VALUES (1)")
    started.catch_up(preexec_fn=lambda: os.close(1)).ends(1, "stdout is closed")
    with open("/dev/full", "wb") as full:
        started.catch_up(stdout=full).ends(1, "No space left on device")
    assert next_changes(started) == [("c", 1)]


def test_full_disk_under_the_state_loses_nothing(started):
    started.sql("".join(f"ALTER TABLE t ADD c{n} INT;" for n in range(30)))
    started.sql("INSERT INTO t (id) VALUES (1)")
    size = started.state_file.stat().st_size

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    started.catch_up(preexec_fn=limit_files).ends(1, str(started.state_file), "has room")
    (event,) = started.printed(started.catch_up().ends(), "t")
    assert len(event["after"]) == 31


def test_torn_line_does_not_spoil_the_next(started, tmp_path):
    started.sql(f"INSERT INTO t SELECT n FROM {numbers(2)}")
    path = tmp_path / "events"
    path.write_text('{"topic":"to')
    with path.open("ab") as out:
        started.catch_up(stdout=out).ends()
    assert [line.count('"topic"') for line in path.read_text().splitlines()] == [1, 1, 1]


def test_state_is_for_one_process(started):
    started.stream()
    started.start().ends(1, "another binwake is using")


def test_state_that_another_program_holds_is_named(started):
    with closing(sqlite3.connect(started.state_file, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        started.catch_up().ends(1, "Close the other program")


@pytest.mark.parametrize(
    ("damage", "phrase"),
    [
        ("PRAGMA user_version = 99", "run a newer one"),
        ("UPDATE offsets SET value = json_set(value, '$.binwake_version', 99)", "run a newer one"),
        ("UPDATE offsets SET value = 'nonsense'", "cannot use the offset"),
        ("UPDATE history SET record = '{}' WHERE id = 2", "record 2 of the schema history"),
        ("DELETE FROM history", "no schema history"),
    ],
)
def test_damaged_state_is_refused(started, damage, phrase):
    started.state(damage)
    assert started.catch_up().ends(1, phrase).lines == []


def test_hand_written_row_and_event_skip_nothing(started):
    started.state("UPDATE offsets SET value = json_set(value, '$.row', 1, '$.event', 2)")
    started.sql("INSERT INTO t VALUES (1), (2)")
    assert next_changes(started) == [("c", 1), ("c", 2)]


def test_table_added_to_the_filter_is_read_from_the_server(started, mysql, name):
    mysql.script(f"CREATE DATABASE {name}_x; CREATE TABLE {name}_x.t (id INT PRIMARY KEY, v INT)")
    started.catch_up().ends()
    mysql.script(f"INSERT INTO {name}_x.t VALUES (1, 2)")
    run = started.catch_up("--set", f"database.include.list={name}.*").ends()
    events = [(line["value"]["op"], line["value"]["after"]) for line in run.lines]
    assert events == [(op, {"id": 1, "v": 2}) for op in "cr"]


def test_connectors_own_converter_drops_the_workers_settings(started):
    started.worker = {"key.converter": "Json", "key.converter.schemas.enable": "false"}
    del started.config["key.converter.schemas.enable"]
    started.sql("INSERT INTO t VALUES (1)")
    assert started.catch_up().ends().lines[0]["key"]["payload"] == {"id": 1}
    del started.config["key.converter"]
    started.sql("INSERT INTO t VALUES (2)")
    assert started.catch_up().ends().lines[0]["key"] == {"id": 2}


@pytest.mark.parametrize("scope", ["tables", "databases"])
def test_definition_outdated_while_uncaptured_is_not_trusted(started, name, scope):
    started.config[f"schema.history.internal.store.only.captured.{scope}.ddl"] = "true"
    started.sql("ALTER TABLE t ADD a INT, ADD b INT")
    started.catch_up().ends()
    started.sql("ALTER TABLE t MODIFY a INT AFTER b")
    left_out = {"tables": f"table.exclude.list={name}.t", "databases": "database.include.list=none"}
    started.catch_up("--set", left_out[scope]).ends()
    started.sql("INSERT INTO t (id, a, b) VALUES (1, 10, 20)")
    # The table joins the capture again, so a snapshot may repeat its row.
    event, *repeats = started.printed(started.catch_up().ends(), "t")
    assert (event["op"], event["after"]) == ("c", {"id": 1, "a": 10, "b": 20})
    assert [(each["op"], each["after"]) for each in repeats] in ([], [("r", event["after"])])


def test_snapshot_left_unread_in_a_pipe_is_taken_again(connector, mysql):
    made = connector(mysql, include_schema_changes="false")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    run = made.catch_up(stdout=subprocess.PIPE).until_logged("waiting for the reader")
    run.stop().process.stdout.close()
    assert next_changes(made) == [("r", 1)]


@pytest.mark.slow
def test_kill_while_the_reader_stalls_loses_no_later_delete(connector, mysql):
    made = connector(mysql)
    made.sql(f"CREATE TABLE t (id INT); INSERT INTO t SELECT n FROM {numbers(20_000)}")
    run = made.start(stdout=subprocess.PIPE)
    time.sleep(8)  # longer than any one wait for the reader
    run.kill()
    with run.process.stdout as pipe:
        run.out_path.write_bytes(pipe.read())
    made.sql("DELETE FROM t WHERE id <= 10")
    rows = set()
    for op, number in changes(made.printed(run, "t")) + next_changes(made):
        (rows.discard if op == "d" else rows.add)(number)
    assert rows == set(range(11, 20_001))


def test_workers_group_heartbeat_is_not_the_connectors(started):
    started.worker = {"group.id": "workers", "heartbeat.interval.ms": "1"}
    started.sql("INSERT INTO t VALUES (1)")
    assert len(started.catch_up().ends().lines) == 1
