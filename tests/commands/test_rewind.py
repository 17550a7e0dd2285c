"""Moving binwake's own offset, with the state in SQLite and in Kafka."""

import json
import os
import pty
import signal

import pytest

from lab.mysql import MySql
from lab.process import freeze, wait_for
from lab.releases import RELEASE
from support.binlog import from_server, next_second
from support.connector import Connector, changes, next_changes
from support.replay import Timeline

HAS_METADATA = RELEASE.name != "5.7"


def rows_of(made):
    return [event["after"] for event in made.printed(made.catch_up().ends(), "t")]


@pytest.fixture
def started(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    made.catch_up().ends()
    return made


@pytest.mark.slow
@pytest.mark.short
@pytest.mark.parametrize("sink", ["stdout", "kafka"])
def test_replay_is_exact(connector, each_mysql, request, sink):
    made = connector(each_mysql, request.getfixturevalue("kafka") if sink == "kafka" else None)
    timeline = Timeline(made)
    seen = 0

    def catch_up():
        nonlocal seen
        run = made.catch_up().ends()
        if sink == "stdout":
            return [event["after"] for event in made.printed(run, "t")]
        events = made.published("t")
        new, seen = events[seen:], len(events)
        return [event["after"] for event in new]

    catch_up()
    timeline.write()
    assert catch_up() == timeline.rows_from(0)
    # Twice in a row, with and without a run between, back and forward.
    for steps in ([1], [1], [2], [0, 3], [3, 0], [0, 2, 1], [4]):
        for step in steps:
            made.rewind(timeline.times[step]).ends()
        assert catch_up() == timeline.rows_from(steps[-1]), steps
    assert catch_up() == []


def test_plan_shows_the_move_and_a_dry_run_writes_nothing(started):
    at = next_second()
    started.sql("INSERT INTO t VALUES (1); ALTER TABLE t\nADD v INT; CREATE USER IF NOT EXISTS u1")
    started.catch_up().ends()
    before = started.state_file.read_bytes()
    plan = started.command("rewind", "--to", at, "--dry-run").ends().out
    for fact in (json.dumps(started.offset()["file"]), "3 transactions", "ALTER TABLE t ADD v INT"):
        assert fact in plan
    assert "(KST)" in plan
    assert "USER" not in plan
    started.command("rewind", "--to", at).ends(2, "--yes")
    assert started.state_file.read_bytes() == before
    started.sql("INSERT INTO t VALUES (2, 2)")
    assert "Skips         1 transaction" in started.rewind("now").ends().out
    assert next_changes(started) == []


@pytest.mark.parametrize(("answer", "status", "replayed"), [("y", 0, [("c", 1)]), ("", 1, [])])
def test_a_terminal_is_asked(started, mysql, answer, status, replayed):
    at = mysql.position()
    started.sql("INSERT INTO t VALUES (1)")
    started.catch_up().ends()
    keyboard, terminal = pty.openpty()
    run = started.command("rewind", "--to", at, stdin=terminal).until_logged("[y/N]")
    os.write(keyboard, f"{answer}\n".encode())
    run.ends(status)
    os.close(keyboard)
    os.close(terminal)
    assert next_changes(started) == replayed


def test_undo_goes_back_move_by_move(started, mysql):
    first = mysql.position()
    started.sql("INSERT INTO t VALUES (1); ALTER TABLE t ADD v INT")
    second = mysql.position()
    started.sql("INSERT INTO t VALUES (2, 2); ALTER TABLE t CHANGE v w INT")
    started.catch_up().ends()
    offsets = []
    for arguments in (["rewind", "--to", second], ["rewind", "--to", first], ["offsets", "reset"]):
        offsets.append(started.offset())
        started.command(*arguments, "--yes").ends()
    assert started.offset() is None
    for offset in reversed(offsets):
        started.command("offsets", "undo", "--yes").ends()
        assert started.offset() == offset
    started.command("offsets", "undo", "--yes").ends(1, "nothing to undo")
    started.sql("INSERT INTO t VALUES (3, 3)")
    assert rows_of(started) == [{"id": 3, "w": 3}]


def test_reset_takes_a_new_snapshot_after_any_damage(started):
    started.sql("INSERT INTO t VALUES (1)")
    started.state("UPDATE offsets SET value = 'nonsense'")
    started.rewind("now").ends(1, "offsets set")
    started.command("offsets", "reset", "--yes").ends()
    assert next_changes(started) == [("r", 1)]
    assert next_changes(started) == []


def test_point_inside_a_stretch_that_was_skipped(started, mysql):
    started.sql("ALTER TABLE t ADD a INT, ADD b INT; ALTER TABLE t MODIFY a INT AFTER b")
    inside = mysql.position()
    started.sql("INSERT INTO t (id, a, b) VALUES (1, 10, 20); ALTER TABLE t CHANGE a c INT")
    started.rewind("now").ends()
    started.catch_up().ends()
    started.rewind(inside).ends()
    assert rows_of(started) == [{"id": 1, "a": 10, "b": 20}]


def test_swap_by_rename_replays_with_the_columns_of_its_time(started, mysql):
    started.sql("ALTER TABLE t ADD a INT; CREATE TABLE u (id INT PRIMARY KEY, b INT)")
    at = mysql.position()
    started.sql("RENAME TABLE t TO x, u TO t, x TO u; INSERT INTO t VALUES (1, 2)")
    for _ in range(3):
        assert rows_of(started) == [{"id": 1, "b": 2}]
        started.rewind(at).ends()


def test_interrupted_move_is_noticed_and_can_be_repeated(started, mysql):
    started.sql("ALTER TABLE t ADD a INT")
    at = mysql.position()
    started.sql("INSERT INTO t VALUES (1, 2); ALTER TABLE t CHANGE a b INT")
    started.state(
        """CREATE TRIGGER fails BEFORE INSERT ON history WHEN NEW.record LIKE '%"role":"moved"%'
           BEGIN SELECT RAISE(ABORT, 'no room'); END"""
    )
    before = started.offset()
    started.rewind(at).ends(1, "unfinished")
    started.catch_up().ends(1, "binwake rewind was interrupted")
    started.state("DROP TRIGGER fails")
    started.rewind(at).ends()
    assert rows_of(started) == [{"id": 1, "a": 2}]
    started.command("offsets", "undo", "--yes").ends()
    assert started.offset() == before


def before_the_history(made, metadata):
    """Rows of two tables whose CREATE is purged. One is altered before the snapshot, both after."""
    if metadata:
        made.mysql.script(f"SET GLOBAL binlog_row_metadata = {metadata}")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT); CREATE TABLE u LIKE t")
    made.mysql.purge()
    made.sql(
        "INSERT INTO t VALUES (1, 1); INSERT INTO u VALUES (2, 2); ALTER TABLE u CHANGE a b INT"
    )
    made.catch_up().ends()
    made.sql("ALTER TABLE t CHANGE a c INT; INSERT INTO t VALUES (3, 3)")
    made.catch_up().ends()


def test_before_the_history_takes_only_what_is_proved(connector, own_mysql, name):
    made = connector(own_mysql)
    before_the_history(made, None)
    before = made.offset()
    refusal = made.rewind("earliest").ends(1, f"the rows of {name}.u could not be decoded")
    assert f"{name}.t" not in refusal.log
    assert made.offset() == before
    made.config["table.exclude.list"] = f"{name}.u"
    made.rewind("earliest").ends()
    assert rows_of(made) == [{"id": 1, "a": 1}, {"id": 3, "c": 3}]


@pytest.mark.only_if(HAS_METADATA)
def test_before_the_history_with_full_metadata(connector, own_mysql):
    made = connector(own_mysql)
    before_the_history(made, "FULL")
    made.rewind("earliest").ends()
    assert [event["after"] for event in made.printed(made.catch_up().ends(), "u")] == [
        {"id": 2, "a": 2}
    ]


def test_purged_offset_is_shown_and_can_be_left(connector, own_mysql):
    made = connector(own_mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT)")
    made.catch_up().ends()
    early = next_second()
    made.sql("INSERT INTO t VALUES (1, 1); ALTER TABLE t CHANGE a b INT")
    shown = made.command("offsets", "show", "--json").ends().lines[0]
    assert (shown["on_server"], shown["state"], shown["offset"]) == (True, "stopped", made.offset())
    assert shown["behind_bytes"] > 100
    next_second()
    own_mysql.purge()
    made.sql("INSERT INTO t VALUES (2, 2)")
    assert "On the server no: " in made.command("offsets", "show").ends().out
    assert "`a` INT" in made.command("history", "--at", early).ends().out
    assert "never published" in made.rewind("earliest").ends().out
    assert rows_of(made) == [{"id": 2, "b": 2}]
    own_mysql.kill()
    assert made.command("offsets", "show", "--json").ends().lines[0]["on_server"] is None


def test_history_lists_ddl_and_prints_definitions(started, mysql, name):
    started.sql(
        "ALTER TABLE t ADD v ENUM('a', 'it''s') NOT NULL DEFAULT 'a'; CREATE TABLE u (i INT)"
    )
    at = mysql.position()
    started.sql("ALTER TABLE t DROP v")
    started.catch_up().ends()
    started.rewind(at).ends()
    running = started.stream()
    listed = started.command("history", "--json", "--table", f"{name}.t").ends().lines
    assert [line["kind"] for line in listed] == ["snapshot", "ddl", "ddl"]
    assert listed[2]["ddl"] == "ALTER TABLE t DROP v"
    assert "binwake rewind" in started.command("history").ends().out
    then = started.command("history", "--table", f"{name}.t", "--at", at).ends().out
    assert "`v`" not in started.command("history", "--at", "now").ends().out
    started.command("history", "--table", f"{name}.none", "--at", at).ends(1, "no such table")
    running.stop()
    started.sql(f"DROP TABLE t; {then} INSERT INTO t VALUES (1, 2), (2, DEFAULT)")
    assert mysql.query(f"SELECT * FROM {name}.t") == [(1, "it's"), (2, "a")]


def test_set_checks_the_offset(started, binwake, mysql):
    at = mysql.position()
    started.sql("INSERT INTO t VALUES (1), (2)")
    started.catch_up().ends()
    offset = binwake("locate", mysql.url, "--at", at, "--json").ends().lines[0]

    def set_to(value):
        return started.command("offsets", "set", "--yes", "--offset", json.dumps(value))

    set_to(offset | {"more": {}}).ends(2, "nested")
    set_to({"pos": 4}).ends(2, "no binlog file")
    set_to({"file": "mysql-bin.009999", "pos": 4}).ends(1, "does not have the file")
    assert "drop its first rows" in set_to(offset | {"row": 1, "event": 2}).ends().out
    run = started.catch_up().ends(0, '"row":1 and "event":2')
    assert changes(started.printed(run, "t")) == [("c", 1), ("c", 2)]


def test_set_starts_a_new_connector_with_no_snapshot(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    at = mysql.position()
    made.sql("INSERT INTO t VALUES (2); ALTER TABLE t ADD v INT")
    made.rewind(at).ends(1, "has no offset")
    assert not made.state_file.exists()
    made.command("offsets", "set", "--to", at, "--yes").ends()
    assert rows_of(made) == [{"id": 2}]


@pytest.mark.only_if(not RELEASE.is_mariadb)
def test_set_that_is_no_place_in_the_log(started, mysql):
    before = mysql.executed_gtids()
    started.sql("INSERT INTO t VALUES (1);" + from_server(mysql, 21, 1, "INSERT INTO t VALUES (2)"))
    started.sql(from_server(mysql, 21, 2, "ALTER TABLE t ADD v INT"))
    other = "00000015-0000-0000-0000-000000000000"
    started.rewind(f"{before},{other}:1-2").ends(1, "it holds the DDL")
    started.rewind(f"{before},{other}:1").ends()
    assert next_changes(started) == [("c", 1)]


def test_new_server_is_adopted_when_its_tables_are_alike(connector, mysql_without_gtids, tmp_path):
    made = connector(mysql_without_gtids)
    made.catch_up().ends()
    table = "CREATE TABLE t (id INT PRIMARY KEY, yes BOOLEAN, a INT, b INT)"
    made.sql(f"{table}; INSERT INTO t VALUES (1, 1, 1, 1)")
    made.catch_up().ends()
    with MySql(tmp_path / "green", gtids=False) as green:
        green.script(f"CREATE DATABASE {made.name}")
        made.mysql, made.config["database.port"] = green, str(green.port)
        made.sql(f"{table}; ALTER TABLE t MODIFY a INT AFTER b; INSERT INTO t VALUES (1, 1, 1, 1)")
        switch = ["offsets", "set", "--new-server", "--to", "now", "--yes"]
        made.command(*switch).ends(1, f"table {made.name}.t has b as column 3, not a")
        made.sql("ALTER TABLE t MODIFY b INT AFTER a")
        made.command(*switch).ends()
        at = green.position()
        made.sql("INSERT INTO t VALUES (2, 1, 3, 4)")
        for _ in range(2):
            (row,) = rows_of(made)
            assert json.dumps(row) == '{"id": 2, "yes": true, "a": 3, "b": 4}'
            made.rewind(at).ends()


def test_running_connector_is_refused_by_its_state_file(started):
    started.stream()
    started.rewind("now", "--assume-stopped").ends(1, "is running")
    assert "is running" in started.command("rewind", "--to", "now", "--dry-run").ends().out


@pytest.mark.slow
def test_lease_holds_runs_out_and_fences(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    run = made.stream()
    at = mysql.position()
    made.sql("INSERT INTO t VALUES (1)")
    run.until("the checkpoint", lambda: made.offset()["gtids"] == mysql.executed_gtids())
    lease = made.offset()["binwake_lease_until_ms"]
    run.until("a renewal", lambda: made.offset()["binwake_lease_until_ms"] > lease + 4000)
    made.rewind(at, "--assume-stopped").ends(1, "holds its lease")
    freeze(run.process)
    wait_for("the lease to run out", lambda: made.rewind(at).process.wait() == 0, 30)
    rewound = made.offset()
    run.process.send_signal(signal.SIGCONT)
    made.sql("INSERT INTO t VALUES (2)")
    run.ends(1, "was changed while this process was stalled")
    assert made.offset() == rewound
    made.stream().stop()
    made.rewind(at).ends()


def test_connectors_own_offset_topic(binwake, mysql, kafka, name):
    mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT PRIMARY KEY)")
    made = Connector(binwake, mysql, kafka, name, {})
    made.catch_up().ends()
    made.config["offsets.storage.topic"] = f"{name}-own"
    at = mysql.position()
    made.sql("INSERT INTO t VALUES (1)")
    made.command("rewind", "--to", at, "--dry-run").ends()
    assert f"{name}-own" not in kafka.topics()
    made.catch_up().ends()
    made.rewind(at).ends()
    assert json.loads(kafka.read(f"{name}-own")[-1].value) == made.offset()
    made.catch_up().ends()
    assert changes(made.published("t")) == [("c", 1), ("c", 1)]
    made.command("offsets", "reset", "--yes").ends()
    made.catch_up().ends()
    assert changes(made.published("t"))[2:] == [("r", 1)]


@pytest.mark.parametrize("gtids", [True, False])
def test_history_of_a_log_that_was_reset_is_not_trusted(connector, tmp_path, gtids):
    with MySql(tmp_path / "mysql", gtids=gtids) as mysql:
        made = connector(mysql)
        made.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)")
        made.catch_up().ends()
        inserts = "".join(f"INSERT INTO t (id) VALUES ({n});" for n in range(20))
        made.sql(f"{inserts} ALTER TABLE t MODIFY a INT AFTER b")
        made.catch_up().ends()
        mysql.reset_log()
        made.sql("".join(f"DELETE FROM t WHERE id = {n};" for n in range(5)))
        made.rewind("now").ends(1, "--new-server")
        made.command("offsets", "set", "--to", "now", "--yes").ends()
        made.sql("INSERT INTO t SET id = 99, a = 1, b = 2")
        assert rows_of(made) == [{"id": 99, "a": 1, "b": 2}]


def test_new_server_has_to_agree_on_null_and_gives_the_defaults(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 7, b BIT NOT NULL)")
    made.catch_up().ends()
    adopt = ["offsets", "set", "--new-server", "--to", "now", "--yes"]
    for column in ("b BIT(8) NOT NULL", "b BIT NULL"):
        made.sql(f"SET sql_log_bin = 0; ALTER TABLE t MODIFY {column}")
        made.command(*adopt).ends(1, "column b")
    made.sql("SET sql_log_bin = 0; ALTER TABLE t MODIFY b BIT NOT NULL, MODIFY n INT")
    made.command(*adopt).ends()
    made.sql("INSERT INTO t VALUES (1, NULL, 1)")
    assert rows_of(made) == [{"id": 1, "n": None, "b": True}]


def test_history_on_this_machine_is_none_for_debezium(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.config = {key: value for key, value in made.config.items() if ".kafka." not in key}
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT)")
    made.catch_up().ends()
    before = mysql.position()
    made.sql("INSERT INTO t VALUES (1, 1); ALTER TABLE t ADD b INT")
    made.catch_up().ends()
    made.rewind(before, "--for", "debezium").ends(1, "out of reach")
    made.rewind(before).ends()


def test_slips_are_caught(started, binwake, mysql):
    earlier = mysql.position()
    started.sql("INSERT INTO t VALUES (1)")
    started.rewind("2062-04-30 12:15 KST").ends(2, "in the future")
    binwake("tail", mysql.url, "--from", "now", "--until", earlier).ends(2, "earlier than --until")
    binwake("tail", mysql.url, "--until", "1m ago").ends(2, "earlier than --until")
    binwake("locate", "now", "--at", mysql.url).ends(2, "not a URL")

    (end,) = binwake("locate", mysql.url, "--at", "now", "--json").ends().lines
    edited = json.dumps(end | {"pos": int(earlier.split(":")[1])})
    plan = started.command("offsets", "set", "--offset", edited, "--dry-run").ends().out
    assert "gtids override its file and pos" in plan
