"""An event that blocks the stream has a way out, and each skip leaves a record."""

import json
import zlib

import pytest

from support.connector import changes, next_changes

# Each with what it publishes nothing of, and the setting that skips its kind.
BLOCKS = {
    "statement": (
        "SET binlog_format = STATEMENT; INSERT INTO t (id) VALUES ({0})",
        "event.processing.failure.handling.mode=warn",
    ),
    "image": (
        "SET binlog_row_image = MINIMAL; UPDATE u SET v = {0} WHERE id = 0",
        "errors.tolerance=all",
    ),
}


def skips_of(made):
    listed = [
        line for line in made.command("history", "--json").ends().lines if line["kind"] == "skip"
    ]
    assert made.command("offsets", "show", "--json").ends().lines[0]["skipped"] == len(listed)
    return [line["ddl"] for line in listed]


@pytest.mark.parametrize("block", BLOCKS)
def test_skip_passes_one_event_and_a_setting_passes_its_kind(connector, mysql, block):
    sql, setting = BLOCKS[block]
    made = connector(mysql)
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE u LIKE t;"
        "INSERT INTO u VALUES (0, 0)"
    )
    made.catch_up().ends()
    made.command("offsets", "skip", "--yes").ends(1, "is not stopped at an event")
    for number in (1, 3):
        made.sql(sql.format(number))
        made.sql(f"INSERT INTO t (id) VALUES ({number + 1})")

    assert made.catch_up().ends(1, "binwake offsets skip").lines == []
    made.command("offsets", "skip").ends(2, "--yes")
    assert "mysql-bin." in made.command("offsets", "skip", "--dry-run").ends().out
    made.catch_up().ends(1)
    made.command("offsets", "skip", "--yes").ends()
    run = made.catch_up().ends(1, "skipped the event", "binwake offsets skip")
    assert changes(line["value"] for line in run.lines) == [("c", 2)]

    run = made.catch_up("--set", setting).ends(0, "2 so far")
    assert changes(line["value"] for line in run.lines) == [("c", 4)]
    assert [each.startswith("mysql-bin.") for each in skips_of(made)] == [True, True]
    assert next_changes(made) == []


@pytest.mark.parametrize("block", BLOCKS)
def test_skip_holds_in_other_words_and_with_no_code_but_for_no_other_fault(connector, mysql, block):
    made = connector(mysql)
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE u LIKE t;"
        "INSERT INTO u VALUES (0, 0)"
    )
    made.catch_up().ends()

    def run_after_skip(number, edit):
        made.sql(BLOCKS[block][0].format(number))
        made.catch_up().ends(1, "cannot go past")
        made.command("offsets", "skip", "--yes").ends()
        made.state(f"UPDATE history SET record = {edit} WHERE record LIKE '%note on a skip%'")
        return made.catch_up()

    # As releases up to 0.2.0 stored it.
    uncoded = "json_remove(record, '$.binwake.code', '$.binwake.subject')"
    run_after_skip(1, uncoded).ends(0, "skipped the event")
    run_after_skip(2, "json_set(record, '$.binwake.cause', 'other words')").ends(0, "2 so far")
    run_after_skip(3, "json_replace(record, '$.binwake.code', 'incident')").ends(
        1, "cannot go past"
    )


def test_setting_passes_a_table_that_has_changed_unlogged_until_the_logs_end(connector, mysql):
    made = connector(mysql, inconsistent_schema_handling_mode="skip")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    made.catch_up().ends()
    for number in (1, 3):
        made.sql(f"SET sql_log_bin = 0; ALTER TABLE t ADD c{number} INT")
        made.sql(f"INSERT INTO t (id) VALUES ({number}); DELETE FROM t")
        assert next_changes(made) == []
        made.sql(f"INSERT INTO t (id) VALUES ({number + 1})")
        assert next_changes(made) == [("c", number + 1)]
    assert len(skips_of(made)) == 2


def test_record_that_is_too_large_costs_only_itself(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT);"
        "INSERT INTO t VALUES (0, REPEAT('x', 2000000))"
    )
    made.catch_up().ends(1, json.dumps({"id": 0}, separators=(",", ":")), "size limit")
    made.command("offsets", "skip", "--yes").ends()
    made.catch_up().ends()
    made.sql("INSERT INTO t VALUES (1, ''), (2, REPEAT('x', 2000000)), (3, '')")
    made.catch_up("--set", "errors.tolerance=all").ends(0, "skipped the event")
    assert changes(made.published("t")) == [("c", 1), ("c", 3)]
    assert len(skips_of(made)) == 2


def test_event_of_an_unknown_type(connector, own_mysql):
    made = connector(own_mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    made.catch_up().ends()
    file = own_mysql.position().split(":")[0]
    made.sql("INSERT INTO t VALUES (1); FLUSH BINARY LOGS; INSERT INTO t VALUES (2)")
    events = own_mysql.query(f"SHOW BINLOG EVENTS IN '{file}'")
    ((start, end),) = ((each[1], each[4]) for each in events if each[2].startswith("Write_rows"))
    log = bytearray((own_mysql.data / file).read_bytes())
    log[start + 4] = 99
    log[end - 4 : end] = zlib.crc32(log[start : end - 4]).to_bytes(4, "little")
    (own_mysql.data / file).write_bytes(log)

    made.catch_up().ends(1, f"{file}:{start}", "unknown type 99")
    run = made.catch_up("--set", "event.deserialization.failure.handling.mode=warn").ends()
    assert changes(made.printed(run, "t")) == [("c", 2)]
    assert len(skips_of(made)) == 1


def test_value_with_no_form_stops_only_when_told_to(connector, mysql):
    made = connector(mysql, time_precision_mode="connect")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v TIME); INSERT INTO t VALUES (1, '25:00:00')")
    strict = ["--set", "event.converting.failure.handling.mode=fail"]
    made.catch_up(*strict).ends(1, f"{made.name}.t.v", "binwake offsets skip")
    (event,) = made.printed(made.catch_up().ends(0, "has no form"), "t")
    assert event["after"] == {"id": 1, "v": None}
