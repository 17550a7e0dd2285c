"""Each script of cases/ stands for a kind of fault. Its first lines say what has to hold."""

import re

import pytest

from lab.binwake import ROOT
from lab.connect import JSON_CONVERTER
from lab.mysql import MySql
from lab.releases import RELEASE
from support.connector import Connector
from support.consumer import in_order, replay_lines, selected
from support.judge import Judge

FOLDER = ROOT / "tests/cases"
# The first MySQL that can run each of these. MariaDB can run none, and MySQL none of its own.
FIRST_MYSQL = {
    "compressed-transactions": (8, 0),
    "create-like": (8, 0),
    "expression-defaults": (8, 0),
    "generated-invisible-pk": (8, 0),
    "generated-key-first": (8, 0),
    "invisible-columns": (8, 0),
    "json-opaque": (5, 7),
    "non-table-statements": (8, 0),
    "partial-json": (8, 0),
    "snapshot-chunk-collation": (8, 0),
    "xa-rollback": (8, 0),
    "tagged-gtids": (8, 3),
    "vector": (9, 0),
}
NOT_ON_5_7 = {"column-name-case", "create-select", "wide-labels"}
# The tables whose rows change with no row events, of which there has to be a warning.
UNLOGGED = {"fk-cascade": ["frames", "visits"], "partition-ops": ["samples", "samples_old"]}
LOSSLESS = {
    "decimal.handling.mode": "string",
    "bigint.unsigned.handling.mode": "precise",
    "time.precision.mode": "structured",
    "value.converter": JSON_CONVERTER,
    "value.converter.replace.null.with.default": "false",
    "skipped.operations": "none",
    "ddl.removed.rows": "delete",
    "include.schema.changes": "false",
    "topic.naming.strategy": "io.debezium.schema.DefaultUnicodeTopicNamingStrategy",
}


def can_run(case):
    if case == "mariadb-vector":
        return RELEASE.name == "mariadb-11.8"
    if case.startswith("mariadb-"):
        return RELEASE.is_mariadb
    if case in FIRST_MYSQL:
        return RELEASE.is_mysql_from(*FIRST_MYSQL[case])
    return RELEASE.name != "5.7" or case not in NOT_ON_5_7


CASES = [path.stem for path in sorted(FOLDER.glob("*.sql")) if can_run(path.stem)]
METADATA = ["MINIMAL", "FULL"] if RELEASE.name != "5.7" else ["none"]


def statements_of(case):
    text = re.sub(r"^--.*\n", "", (FOLDER / f"{case}.sql").read_text(), flags=re.MULTILINE)
    return [each for each in re.split(r";\s*\n|; (?=USE)", text) if each.strip()]


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """In a zone with daylight saving, which must make no difference."""
    options = ["--max-allowed-packet=256M", "--default-time-zone=SYSTEM"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        with (
            MySql(tmp_path_factory.mktemp("cases"), options) as usual,
            MySql(tmp_path_factory.mktemp("lower"), lower_case=True) as lower,
        ):
            yield usual, lower


def prepare(servers, case, metadata):
    mysql = servers[case == "lower-case-names"]
    database = case.replace("-", "_")
    mysql.script(f"DROP DATABASE IF EXISTS {database}")
    if metadata != "none":
        mysql.script(f"SET GLOBAL binlog_row_metadata = {metadata}")
    return mysql, database


def images(run):
    """Of the rows that the log holds."""
    values = [line["value"] for line in run.lines if "__binwake.derived" not in line["headers"]]
    logged = [value for value in values if value and value["op"] in ("c", "u")]
    return [(value["source"]["table"], value["after"]) for value in logged]


@pytest.mark.parametrize("metadata", METADATA)
@pytest.mark.parametrize("case", [each for each in CASES if each != "row-image-partial"])
def test_case_gives_what_select_showed(binwake, servers, case, metadata):
    mysql, database = prepare(servers, case, metadata)
    made = Connector(binwake, mysql, None, database, LOSSLESS)
    made.catch_up().ends()
    with Judge(mysql, database) as judge:
        for sql in statements_of(case):
            judge.execute(sql)

    stream = binwake.tail(mysql, database, judge.start).ends()
    judge.check_stream(stream.lines, UNLOGGED.get(case, ()))
    if case == "fk-cascade":
        assert stream.log.count("warning: some foreign keys cascade") == 1
    else:
        for table in UNLOGGED.get(case, ()):
            assert re.search(rf"warning: .*table {database}\.{table}\b", stream.log)
    judge.check_snapshot(binwake.tail(mysql, database, "snapshot").ends().lines)

    run = made.catch_up().ends()
    assert len(images(run)) == len([event for event in stream.lines if event["after"]])
    for table in UNLOGGED[case] if case == "fk-cascade" else ():
        assert in_order(replay_lines(run.lines, table)) == in_order(selected(made, table))
    assert "cannot follow" not in run.log + stream.log
    assert "differs from" not in run.log + stream.log
    assert made.catch_up().ends().lines == []


@pytest.mark.parametrize("metadata", METADATA)
def test_absent_column_is_never_null(binwake, servers, metadata):
    mysql, database = prepare(servers, "row-image-partial", metadata)
    made = Connector(binwake, mysql, None, database, LOSSLESS)
    made.catch_up().ends()
    start = mysql.position()
    mysql.script((FOLDER / "row-image-partial.sql").read_text())

    updates = [e for e in binwake.tail(mysql, database, start).ends().lines if e["op"] == "u"]
    assert ["img" in event["after"] for event in updates[:2]] == [True, False]
    assert updates[2]["before"] == {"id": 5}
    run = made.catch_up().ends(1, "leaves out column", "NOBLOB", "unavailable.value.placeholder")
    assert "unavailable_value" not in run.out
    made.config["unavailable.value.placeholder"] = "__debezium_unavailable_value"
    run = made.catch_up().ends(1, "leaves out column", "binlog_row_image=MINIMAL")
    assert images(run)[-1][1]["memo"] == "__debezium_unavailable_value"
