import json
import subprocess

import pytest

from lab.process import wait_for
from lab.releases import RELEASE
from support.connector import changes
from support.sql import numbers

# MariaDB makes DDL wait for the end of the snapshot.
DDL_GOES_AHEAD = pytest.mark.only_if(not RELEASE.is_mariadb)
TWO_TABLES = (
    "CREATE TABLE a (id INT PRIMARY KEY, v TEXT); CREATE TABLE b (id INT PRIMARY KEY);"
    f"INSERT INTO a SELECT n, REPEAT('x', 1000) FROM {numbers(1000)}; INSERT INTO b VALUES (1)"
)


def start_and_stall(made, *arguments):
    """Returns a run that is inside table a, waiting for its stdout to be read."""
    run = made.catch_up(*arguments, stdout=subprocess.PIPE)
    while b'"op":"r"' not in run.process.stdout.readline():
        assert run.process.poll() is None
    return run


def rest_of(run):
    with run.process.stdout as pipe:
        values = [json.loads(line)["value"] for line in pipe]
    run.ends(0)
    return [value for value in values if value and "op" in value]


def test_modes(connector, mysql, tmp_path):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")

    def run(mode):
        options = ["--set", f"snapshot.mode={mode}", "--state-dir", tmp_path / mode]
        started = made.start(*options) if mode == "initial_only" else made.catch_up(*options)
        return changes(made.printed(started.ends(), "t"))

    modes = ["initial", "initial_only", "no_data"]
    assert [run(mode) for mode in modes] == [[("r", 1)], [("r", 1)], []]
    made.sql("INSERT INTO t VALUES (2)")
    assert [run(mode) for mode in modes] == [[("c", 2)], [], [("c", 2)]]


def test_view_is_consistent_and_writers_go_on(connector, mysql):
    made = connector(mysql)
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("SET lock_wait_timeout = 5; UPDATE b SET id = 2; DELETE FROM a WHERE id = 1000")
    assert changes(rest_of(run))[-2:] == [("r", 1000), ("r", 1)]
    run = made.catch_up().ends()
    assert changes(made.printed(run, "b")) == [("d", 1), ("c", 2)]


@DDL_GOES_AHEAD
def test_ddl_during_a_snapshot_starts_it_again(connector, mysql):
    made = connector(mysql)
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("ALTER TABLE b ADD extra INT DEFAULT 7 FIRST")
    rows = [event["after"] for event in rest_of(run) if event["source"]["table"] == "b"]
    assert rows == [{"extra": 7, "id": 1}]
    assert "altered during the snapshot" in run.log


@DDL_GOES_AHEAD
def test_table_swapped_during_a_snapshot_is_read_again(connector, mysql):
    made = connector(mysql, table_exclude_list=r".*\.shadow")
    made.sql(f"{TWO_TABLES}; INSERT INTO b VALUES (2); CREATE TABLE shadow LIKE b")
    run = start_and_stall(made)
    made.sql(
        "INSERT INTO shadow SELECT * FROM b; RENAME TABLE b TO old, shadow TO b; DROP TABLE old"
    )
    rows = [event for event in rest_of(run) if event["source"]["table"] == "b"]
    assert changes(rows) == [("r", 1), ("r", 2)]


def test_row_deleted_between_two_attempts_gets_its_delete(connector, each_mysql):
    made = connector(each_mysql)
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    run.kill()
    run.process.stdout.close()
    assert made.offset()["snapshot"] == "INITIAL"
    made.sql("DELETE FROM a WHERE id = 1")
    events = made.printed(made.catch_up().ends(), "a")
    assert changes(events) == [("d", 1)] + [("r", n) for n in range(2, 1001)]
    assert "snapshot" not in made.offset()


def test_extended_locking_holds_writers_until_the_end(connector, mysql, name):
    made = connector(mysql, snapshot_locking_mode="extended")
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    with pytest.raises(RuntimeError, match="Lock wait timeout"):
        made.sql("SET lock_wait_timeout = 1; INSERT INTO b VALUES (2)")
    rest_of(run)
    made.sql("INSERT INTO b VALUES (2)")


def test_lock_wait_is_bounded(connector, mysql, name):
    made = connector(mysql, snapshot_lock_timeout_ms="1000")
    made.sql("CREATE TABLE t (id INT)")
    with mysql.connect() as holder, holder.cursor() as cursor:
        cursor.execute(f"LOCK TABLES {name}.t WRITE")
        made.start().ends(1, "snapshot.lock.timeout.ms")


def test_delay_comes_before_the_snapshot(connector, mysql):
    made = connector(mysql, snapshot_delay_ms="600000")
    made.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
    run = made.start().until_logged("no offset")
    with pytest.raises(TimeoutError):
        wait_for("a record", lambda: run.lines, seconds=1)
    run.stop()
