"""binwake compare, beside real Debezium."""

import json
from dataclasses import replace

import pytest
from confluent_kafka import Producer

from lab.binwake import ROOT
from lab.releases import RELEASE
from support.sql import script

pytestmark = pytest.mark.slow

FAULTS = ("changed", "missing", "extra", "out_of_order")
PARTITIONS = {
    "topic.creation.default.partitions": "3",
    "topic.creation.default.replication.factor": "1",
}


def report(made, status, *arguments):
    run = made.command("compare", "--json", *arguments).ends(status)
    assert "\x1b" not in run.log
    (line,) = run.lines
    return line


def faults_in(line):
    return {kind: line[kind]["count"] for kind in FAULTS if line[kind]["count"]}


def ends_of(kafka, name):
    return {topic: len(kafka.read(topic)) for topic in kafka.topics() if topic.startswith(name)}


@pytest.mark.only_if(RELEASE.is_mysql_from(8))
def test_benchmarks_workload_is_clean(debezium, own_mysql, kafka, name):
    theirs = debezium(own_mysql, database_include_list=f"{name},shop", **PARTITIONS)
    theirs.start()
    own_mysql.script("SET @transactions = 30;\n" + (ROOT / "tools/bench/orders.sql").read_text())
    own_mysql.script(
        "UPDATE shop.orders SET note = 'n' LIMIT 100; DELETE FROM shop.orders LIMIT 50"
    )
    theirs.new_rows()
    ends, offset = ends_of(kafka, name), theirs.offset()

    line = report(theirs.made, 0)
    # Each delete has its tombstone; two statements make the table; one row is the mark.
    assert (line["equal"], line["departures"], faults_in(line)) == (
        3000 + 100 + 100 + 2 + 1,
        {},
        {},
    )
    assert (ends_of(kafka, name), theirs.offset()) == (ends, offset)
    assert not (theirs.made.binwake.folder / ".local").exists()
    assert theirs.state() == ["RUNNING", "RUNNING"]
    theirs.made.command("compare", "--from", "now").ends(1, "nothing to compare")


def test_every_type_and_the_known_departures(debezium, each_mysql):
    settings = {"provide.transaction.metadata": "true", "value.converter.schemas.enable": "true"}
    theirs = debezium(each_mysql, skipped_operations="none", **settings | PARTITIONS)
    made = theirs.made
    made.sql(script("types_schema"))
    theirs.start()
    made.sql(f"SET @base = 0;\n{script('types_rows')}{script('changes')}")
    made.sql(
        "CREATE TABLE odd (id INT PRIMARY KEY, y YEAR, j JSON, l CHAR(1) CHARACTER SET latin1);"
        "INSERT INTO odd (id, y) VALUES (1, 0); INSERT INTO odd (id, l) VALUES (2, x'81');"
        "INSERT INTO odd (id, j) VALUES (3, JSON_ARRAY(1e300, CAST('2020-01-02' AS DATETIME)))"
    )
    theirs.new_rows()
    line = report(made, 0)
    assert line["equal"] > 100
    assert {"the year 0000", "a character set that Java maps otherwise"} <= set(line["departures"])
    assert line["departures"]["a character set that Java maps otherwise"]["count"] == 1
    assert report(made, 1, "--set", "decimal.handling.mode=string")["changed"]["count"] > 5


def rewrite(kafka, topic, records):
    kafka.delete(topic)
    kafka.create(topic)
    producer = Producer({"bootstrap.servers": kafka.address})
    for record in records:
        producer.produce(topic, record.value, record.key, headers=record.headers)
    assert producer.flush(30) == 0


def test_finds_what_was_changed_dropped_or_added(debezium, mysql, kafka, name):
    theirs = debezium(mysql)
    made, topic = theirs.made, f"{name}.{name}.t"
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (9, 9)")
    made.sql(
        "CREATE TABLE c (t INT PRIMARY KEY, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)"
    )
    theirs.start()
    made.sql("INSERT INTO t VALUES (1, 10), (2, 20); UPDATE t SET v = 11 WHERE id = 1")
    # Debezium publishes neither the TRUNCATE nor the cascade, so neither is missing.
    made.sql("TRUNCATE c; INSERT INTO c VALUES (2)")
    made.sql("DELETE FROM t WHERE id = 2")
    theirs.new_rows()
    theirs.stop()
    made.sql("INSERT INTO t VALUES (3, 30)")
    read, one, two, update, delete, tombstone = kafka.read(topic)

    def with_value(record, value):
        event = json.loads(record.value)
        event["after"]["v"] = value
        return replace(record, value=json.dumps(event).encode())

    rest = [update, delete, tombstone]
    for records, faults in [
        ([one, two, *rest, one, two], {}),
        ([one, *rest], {"missing": 1}),
        ([one, two, update, delete], {"missing": 1}),
        ([one, two, *rest, with_value(two, 21)], {"extra": 1}),
        ([one, two, *rest, replace(one, value=b"noise")], {"extra": 1}),
        ([one, replace(two, headers=[]), *rest], {"changed": 1}),
        ([two, one, *rest], {"out_of_order": 1}),
        ([one, with_value(two, 21), *rest], {"changed": 1}),
    ]:
        rewrite(kafka, topic, [read, *records])
        line = report(made, 1 if faults else 0)
        assert (faults_in(line), line["not_yet_published"]) == (faults, 1)
        assert line["repeated"] == (0 if faults else 2)
    (example,) = line["changed"]["examples"]
    assert [example[part] for part in ("field", "debezium", "binwake", "offset")] == [
        "value.after.v",
        "21",
        "20",
        2,
    ]
    text = made.command("compare").ends(1, "1 difference").out
    assert f"{topic}, partition 0, offset 2" in text


@pytest.mark.parametrize(
    ("history", "ddl", "rule"),
    [
        ("early", "DO 0", "t.email"),
        ("early", "ALTER TABLE t CHANGE email mail TEXT", "t.mail"),
        ("whole", "RENAME TABLE t TO v", "v.email"),
    ],
    ids=["early_history", "renamed_column", "renamed_table"],
)
def test_examples_show_no_hidden_value(connector, mysql, kafka, name, history, ddl, rule):
    made = connector(mysql, kafka)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, email TEXT)")
    made.catch_up().ends()
    made.sql(f"INSERT INTO t VALUES (1, 'ada@secret.example'); {ddl}")
    made.catch_up().ends()
    if history == "early":
        records = kafka.read(f"{name}-history")
        early = [
            replace(each, value=each.value.replace(b"hasDefaultValue", b"x")) for each in records
        ]
        rewrite(kafka, f"{name}-history", early)
    run = made.command("compare", "--json", "--set", f"column.mask.with.8.chars={name}.{rule}")
    (line,) = run.ends(1).lines
    assert "<hidden>" in [each["debezium"] for each in line["changed"]["examples"]]
    assert "secret.example" not in run.out + run.log
