"""binwake verify, on a connector's topics."""

import shlex

import pytest

from lab.mysql import PASSWORD
from lab.process import free_port
from lab.topics import Record
from support.chains import DEBEZIUM, chain, outbox, step, topics, unwrap
from support.churn import churn, create_tables
from support.sql import numbers, script

COUNTS = ("missing", "extra", "changed", "unsettled", "trimmed", "unpublished", "kept")
PARTITIONS = {
    "topic.creation.default.partitions": "3",
    "topic.creation.default.replication.factor": "1",
}
TABLE = "CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(40));"
ROWS = f"INSERT INTO t SELECT n, n, 'b' FROM {numbers(10)};"
UNLOGGED = "SET sql_log_bin = 0;"
DAMAGE = "DELETE FROM t WHERE id = 1; UPDATE t SET a = 0 WHERE id = 2; INSERT INTO t SET id = 11;"
DAMAGED = [
    ("changed", {"id": "2"}, ["a"]),
    ("extra", {"id": "1"}, []),
    ("missing", {"id": "11"}, []),
]


def verify(made, *arguments):
    return made.command("verify", made.mysql.url, *arguments)


class Report:
    def __init__(self, made, status, *arguments):
        self.run = verify(made, "--json", *arguments)
        self.run.process.wait(120)
        assert self.run.process.returncode == status, self.run.log + self.run.out
        lines = self.run.lines
        self.tables = {n["table"].split(".")[1]: n for n in lines if n["type"] == "table"}
        self.rows = [line for line in lines if line["type"] == "row"]

    def counts(self, table):
        return {kind: self.tables[table][kind] for kind in COUNTS if self.tables[table][kind]}

    def keys(self, table):
        own = [row for row in self.rows if row["table"].endswith(f".{table}")]
        return sorted(((r["kind"], r["key"], r["columns"]) for r in own), key=str)


def contents(made):
    names = [topic for topic in made.kafka.topics() if topic.startswith(made.name)]
    return made.kafka.read_many(names)


def repair(made, command):
    made.binwake(*shlex.split(command)[1:]).ends()
    made.catch_up().ends()


def test_names_the_keys_and_the_command_that_repairs_them(connector, each_mysql, kafka, name):
    made = connector(each_mysql, kafka, **PARTITIONS)
    made.sql(TABLE + ROWS + "CREATE TABLE none (id INT PRIMARY KEY); CREATE TABLE gone LIKE t;")
    made.sql("INSERT INTO gone SELECT * FROM t")
    made.catch_up().ends()
    made.sql("DROP TABLE gone; DELETE FROM t WHERE id = 9; UPDATE t SET id = 9 WHERE id = 10")
    made.catch_up().ends()
    before = contents(made)
    assert verify(made).ends().out.splitlines() == [
        f"EQUAL      {name}.none: 0 rows",
        f"EQUAL      {name}.t: 9 rows",
        "2 of 2 tables equal, 9 rows compared",
    ]
    made.sql(UNLOGGED + DAMAGE)
    text = verify(made).ends(1, "found differences in 1 of 2 tables").out
    assert f"changed    {name}.t id=2 in a\n" in text
    assert f"DIFFERENT  {name}.t: 9 rows, 1 missing, 1 extra, 1 changed\n" in text
    report = Report(made, 1, "--table", f"{name}.t", "--set", f"database.password={PASSWORD}")
    assert (list(report.tables), report.keys("t")) == (["t"], DAMAGED)
    verify(made, "--table", f"{name}.typo").ends(2, f"no captured table {name}.typo")
    assert contents(made) == before

    repair(made, text.split("\nrepair ")[1].splitlines()[0])
    verify(made).ends()


def test_every_type_is_equal_from_the_snapshot_and_from_the_stream(connector, mysql, kafka):
    made = connector(mysql, kafka, value_converter_schemas_enable="true")
    made.config["bigint.unsigned.handling.mode"] = "precise"
    made.sql(script("types_schema") + f"SET @base = 0;\n{script('types_rows')}")
    made.catch_up().ends()
    made.sql(f"SET @base = 100;\n{script('types_rows')}")
    made.sql("CREATE TABLE flags (id INT PRIMARY KEY, b BOOL); INSERT INTO flags VALUES (1, 1)")
    made.catch_up().ends()
    assert sum(table["source_rows"] for table in Report(made, 0).tables.values()) > 20


def test_under_writes_finds_only_what_was_planted(connector, mysql, kafka, name):
    made = connector(mysql, kafka, **PARTITIONS)
    create_tables(made, 300)
    made.sql(
        TABLE + ROWS + "CREATE TABLE log (n INT);"
        "CREATE TRIGGER logs AFTER UPDATE ON plain FOR EACH ROW INSERT INTO log SET n = NEW.v"
    )
    run = made.stream()
    run.until("its snapshot", made.has_stored_its_snapshot)
    made.sql(UNLOGGED + DAMAGE)
    with churn(made, 300, seed=1):
        report = Report(made, 1)
    assert [name for name, each in report.tables.items() if each["verdict"] != "equal"] == ["t"]
    assert report.keys("t") == DAMAGED
    assert "--no-wait" not in report.tables["t"]["repair"]
    run.stop()


def test_connector_that_is_stopped_and_behind_decides_nothing(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.sql(TABLE + ROWS)
    verify(made).ends(1, "has no offset")
    assert not contents(made)
    made.catch_up().ends()
    made.sql(DAMAGE)
    report = Report(made, 1, "--wait", "1h")
    assert (report.counts("t"), report.tables["t"]["repair"]) == ({"unsettled": 3}, None)
    assert "behind the source, and is not running" in report.tables["t"]["notes"][0]


def test_columns_that_came_or_went_and_rows_without_a_key(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.sql(TABLE + ROWS + "CREATE TABLE bag (a INT, b INT); INSERT INTO bag VALUES (7, 7)")
    made.catch_up().ends()
    made.sql(
        "TRUNCATE bag; INSERT INTO bag VALUES (1, 1), (1, 1), (1, 1), (2, 2), (3, 3);"
        "ALTER TABLE t DROP b, ADD c INT DEFAULT 5 FIRST; UPDATE t SET c = 6 WHERE id = 3;"
        "ALTER TABLE bag DROP b, ADD c INT; UPDATE bag SET a = 4 WHERE a = 2;"
        "DELETE FROM bag WHERE a = 3"
    )
    made.catch_up("--set", "skipped.operations=none").ends()
    report = Report(made, 0)
    assert [table["target_rows"] for table in report.tables.values()] == [4, 10]
    assert "some records lack c" in report.tables["t"]["notes"][0]
    made.sql(
        UNLOGGED + "UPDATE t SET c = 7 WHERE id = 3; DELETE FROM bag WHERE a = 1 LIMIT 2;"
        "INSERT INTO bag VALUES (4, NULL)"
    )
    report = Report(made, 1)
    assert report.keys("t") == [("changed", {"id": "3"}, ["c"])]
    assert report.counts("bag") == {"extra": 2, "missing": 1}
    assert ("missing", {"a": "4", "c": None}, []) in report.keys("bag")

    assert "empty the topic" in report.tables["bag"]["notes"][0]
    topic = report.tables["bag"]["target"]
    kafka.trim(topic, kafka.count(topic))
    repair(made, report.tables["bag"]["repair"])
    Report(made, 0, "--table", f"{made.name}.bag")


def test_masks_apply_and_no_hidden_value_is_printed(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    made.sql(
        TABLE + "CREATE TABLE bag (a INT, b VARCHAR(40)); INSERT INTO bag VALUES (1, 'sesame');"
    )
    made.catch_up().ends()
    made.config["column.mask.with.3.chars"] = rf"{name}\..*\.b"
    made.sql("INSERT INTO t VALUES (1, 1, 'sesame'); ALTER TABLE t CHANGE b c VARCHAR(40)")
    made.sql("INSERT INTO t VALUES (2, 2, 'sesame')")
    made.catch_up().ends()
    report = Report(made, 1)
    assert report.tables["t"]["verdict"] == "equal"
    hidden = {"a": "1", "b": "<hidden>"}
    assert report.keys("bag") == [("extra", hidden, []), ("missing", hidden, [])]
    assert "sesame" not in report.run.out + report.run.log


def test_tells_retention_and_the_config_from_differences(connector, mysql, kafka, name):
    made = connector(mysql, kafka, ddl_removed_rows="keep")
    made.config["snapshot.include.collection.list"] = rf"{name}\.(t|kept)"
    made.sql(TABLE + ROWS)
    for table in ("kept", "late"):
        made.sql(f"CREATE TABLE {table} LIKE t; INSERT INTO {table} SELECT * FROM t")
    made.catch_up().ends()
    made.sql("TRUNCATE kept")
    made.catch_up().ends()
    kafka.trim(f"{name}.{name}.t", 4)
    report = Report(made, 1)
    assert {table: report.counts(table) for table in report.tables} == {
        "kept": {"kept": 10},
        "late": {"unpublished": 10},
        "t": {"trimmed": 4},
    }
    assert report.run.lines[-1]["verdict"] == "partial"
    assert "retention has removed part of the topic" in report.tables["t"]["notes"][0]
    for row in report.rows:
        if row["kind"] == "kept":
            key = f'{{"id":{row["key"]["id"]}}}'.encode()
            kafka.write_records(f"{name}.{name}.kept", [Record(0, key, None, [])])
    made.binwake(*shlex.split(report.tables["late"]["repair"])[1:]).ends()
    repair(made, report.tables["t"]["repair"])
    verify(made).ends()


def test_transforms(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    made.config |= chain(
        unwrap(when=topics(r".*\.t"), add_fields="op,ts_ms"),
        outbox(when=topics(r".*\.events")),
        step(
            DEBEZIUM + "ByLogicalTableRouter",
            topic_regex="(.*)shard.",
            topic_replacement="$1shards",
        ),
    )
    made.sql(TABLE + ROWS + "CREATE TABLE events LIKE t")
    for table in ("shard1", "shard2"):
        made.sql(f"CREATE TABLE {table} LIKE t; INSERT INTO {table} SELECT * FROM t")
    made.catch_up().ends()
    made.sql("DELETE FROM t WHERE id = 5; DELETE FROM shard1 WHERE id = 5")
    made.catch_up().ends()
    made.sql(UNLOGGED + DAMAGE + "DELETE FROM shard2 WHERE id = 6")
    report = Report(made, 1)
    assert report.keys("t") == DAMAGED
    assert (report.counts("shard1"), report.counts("shard2")) == ({}, {"extra": 1})
    assert report.tables["shard1"]["target"] == f"{name}.{name}.shards"
    assert "not comparable: it is an outbox" in report.tables["events"]["error"]


def test_table_that_cannot_be_compared_spares_the_others(connector, mysql, kafka, name):
    made = connector(mysql, kafka, message_key_columns=f"{name}.same:b")
    made.sql(TABLE + ROWS)
    for table in ("same", "closed"):
        made.sql(f"CREATE TABLE {table} LIKE t; INSERT INTO {table} SELECT * FROM t")
    mysql.add_user(name[-20:], "REPLICATION CLIENT")
    for grant in (f"SELECT ON {name}.t", f"SELECT ON {name}.same", f"INSERT ON {name}.closed"):
        mysql.script(f"GRANT {grant} TO {name[-20:]}")
    made.catch_up().ends()
    url = f"mysql://{name[-20:]}:{PASSWORD}@127.0.0.1:{mysql.port}"
    closed, same, t, _ = made.command("verify", url, "--json").ends(1, "compare 2 of 3").lines
    assert "Grant SELECT" in closed["error"]
    assert "several of its rows have the same key" in same["error"]
    assert t["verdict"] == "equal"


@pytest.mark.slow
def test_avro_registers_no_schema(connector, mysql, kafka, registry, name):
    made = connector(mysql, kafka)
    made.config |= registry.confluent()
    made.sql(TABLE + ROWS)
    made.catch_up().ends()
    made.sql("DELETE FROM t WHERE id = 5; ALTER TABLE t ADD c INT")
    made.catch_up().ends()
    Report(made, 0)
    made.sql(UNLOGGED + DAMAGE)
    assert Report(made, 1).keys("t") == DAMAGED
    assert len(registry.request("GET", f"/subjects/{name}.{name}.t-value/versions")) == 1


def test_wrong_usage(offline_connector, binwake):
    url = f"mysql://cdc:{PASSWORD}@127.0.0.1:{free_port()}"
    made = offline_connector(has_kafka=True)
    for option in (["--repair-sql"], ["--assume-lag", "1s"], ["--skip-column", "a.b.c"]):
        made.command("verify", url, *option).ends(2, f"{option[0]} is for a TARGET_URL")
    made.command("verify", url, url).ends(2, "Give one TARGET_URL")
    binwake("verify", url, url, "--set", "a=b").ends(2, "--set is for a Debezium connector's files")
    binwake("verify", url, "typo.json").ends(2, "nor the name of a config file")
    offline_connector().command("verify", url).ends(2, "needs bootstrap.servers")
