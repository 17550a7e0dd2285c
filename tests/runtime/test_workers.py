"""Worker threads change nothing in the output: a run without them is the judge."""

import re
from pathlib import Path

import pytest

from support.chains import DEBEZIUM, KAFKA, chain, step, unwrap

# They differ between any two runs.
TIMES_AND_RUN_ID = re.compile(r'(?<="ts_[mun]s":)\d+|(?<=runId":")[^"]+')
SCHEMA = """
CREATE TABLE t (id INT PRIMARY KEY, n INT, day DATE NOT NULL, secret TEXT, note TEXT, doc JSON,
                price DECIMAL(10,2), size ENUM('s','m','l') DEFAULT 'm');
CREATE TABLE narrow (id INT PRIMARY KEY);
CREATE TABLE digits (d INT);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE VIEW numbers AS SELECT a.d + 10 * b.d + 100 * c.d AS i FROM digits a, digits b, digits c;
"""
FORMATS = {
    "plain": {},
    "schemas": {"value.converter.schemas.enable": "true"},
    "masks": {"column.mask.with.5.chars": r".*\.secret", "column.truncate.to.9.chars": r".*\.note"},
    "transforms": chain(
        unwrap(add_fields="op,source.pos", delete_tombstone_handling_mode="rewrite"),
        step(DEBEZIUM + "ByLogicalTableRouter", topic_regex=r".*\.(.*)", topic_replacement="r.$1"),
        step(KAFKA + "InsertHeader", header="from", value_literal="test"),
    )
    # Unwrapping drops a truncate.
    | {"ddl.removed.rows": "keep"},
}


def insert(first):
    return f"""INSERT INTO t SELECT {first} + i, i, '2030-01-01', CONCAT('s', i), REPEAT('é', 200),
               JSON_OBJECT('i', i), i / 7, NULLIF(i % 4, 0) FROM numbers ORDER BY i;"""


def catch_up(made, workers):
    folder = made.binwake.folder / f"state-{workers}"
    return made.catch_up("--state-dir", folder, env={"BINWAKE_WORKERS": str(workers)})


def output(run):
    return TIMES_AND_RUN_ID.sub("0", run.out).splitlines()


def thread_names(run):
    return [
        path.read_text().strip() for path in Path(f"/proc/{run.process.pid}").glob("task/*/comm")
    ]


def compare_while_streaming(made):
    expected = output(catch_up(made, 0).ends())
    run = made.start("--state-dir", made.binwake.folder / "state-3", env={"BINWAKE_WORKERS": "3"})
    run.until("a worker", lambda: "worker" in thread_names(run))
    run.until("all records", lambda: run.out_path.read_bytes().count(b"\n") >= len(expected))
    assert output(run.stop()) == expected
    return run


@pytest.mark.sanitizers
@pytest.mark.parametrize("form", FORMATS)
def test_snapshot_and_stream_are_the_same(connector, mysql, form):
    made = connector(mysql, skipped_operations="none")
    made.config |= FORMATS[form]
    made.sql(SCHEMA + insert(0))
    compare_while_streaming(made)
    made.sql(f"""
        SET sql_mode = '';
        {insert(1000)}
        UPDATE t SET day = IF(id = 1100, '0000-00-00', day), n = n + 1 WHERE id >= 1000;
        {"".join(f"UPDATE t SET id = -id WHERE id = {i};" for i in range(1, 200))}
        INSERT INTO narrow SELECT i + 1000 * d FROM numbers, digits WHERE d < 5;
        DELETE FROM t WHERE id < 500;
        ALTER TABLE t CHANGE note old_note TEXT, CHANGE secret note TEXT;
        {insert(2000)}
        TRUNCATE t;
    """)
    run = compare_while_streaming(made)
    if form == "plain":
        times = [event["ts_ns"] for event in made.printed(run, "t")]
        assert len(times) > 3000
        assert times == sorted(times)


def test_row_that_cannot_be_written_stops_at_the_same_place(connector, mysql):
    made = connector(mysql)
    made.sql(SCHEMA)
    for workers in (0, 3):
        catch_up(made, workers).ends()
    made.sql(f"""
        {insert(0)}
        SET binlog_row_image = MINIMAL; UPDATE t SET n = -1 WHERE id = 7;
        SET binlog_row_image = FULL; {insert(1000)} {insert(2000)}
    """)
    for published in (1000, 0):
        alone, pooled = (catch_up(made, n).ends(1, "the row image leaves out") for n in (0, 3))
        assert len(made.printed(pooled, "t")) == published
        assert output(pooled) == output(alone)
        assert pooled.log.split("cannot go past")[1] == alone.log.split("cannot go past")[1]
    made.config["errors.tolerance"] = "all"
    alone, pooled = (catch_up(made, n).ends(0, "skipped the event") for n in (0, 3))
    assert len(made.printed(pooled, "t")) == 2000
    assert output(pooled) == output(alone)


@pytest.mark.parametrize("count", ["-1", "17", "two"])
def test_bad_count_is_refused(offline_connector, count):
    offline_connector().start(env={"BINWAKE_WORKERS": count}).ends(2, "a number from 0 to 16")
