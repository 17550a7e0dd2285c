"""Rows that leave or join a table with no row events: TRUNCATE, swaps, partitions and gaps."""

import json
from collections import Counter

import pytest

from support import avro
from support.sql import numbers

pytestmark = pytest.mark.slow

SETTING = "ddl.removed.rows"
SECRET = "ada@secret.example"
UNWRAP = {"transforms": "u", "transforms.u.type": "io.debezium.transforms.ExtractNewRecordState"}
TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT)"
ROWS = "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"
PARTITIONS = (
    "PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (2), PARTITION b VALUES LESS THAN (3),"
    " PARTITION c VALUES LESS THAN MAXVALUE)"
)


@pytest.fixture
def make(connector, mysql, kafka):
    def with_snapshot(sql, settings=None, partitions=1, policy="delete", is_exactly_once=False):
        made = connector(mysql, kafka, include_schema_changes="false")
        made.config |= {
            "topic.creation.default.partitions": str(partitions),
            "topic.creation.default.replication.factor": "1",
            "topic.creation.default.cleanup.policy": policy,
        } | (settings or {})
        if is_exactly_once:
            made.worker["exactly.once.source.support"] = "enabled"
        publish(made, sql)
        return made

    return with_snapshot


def publish(made, sql):
    made.sql(sql)
    return made.catch_up().ends()


def records(made, table="t"):
    return made.kafka.read(f"{made.name}.{made.name}.{table}")


def operations(made, table="t"):
    return Counter(event["op"] for event in made.published(table))


def replayed(made, table="t"):
    rows = {}
    for event in made.published(table):
        if event["op"] == "t":
            rows.clear()
        else:
            rows[(event["after"] or event["before"])["id"]] = event["after"]
    return sorted((row["id"], row["v"]) for row in rows.values() if row)


def assert_equal_to_table(made, table="t"):
    rows = made.mysql.query(f"SELECT id, v FROM {made.name}.{table} ORDER BY id")
    assert replayed(made, table) == rows


def unlogged(sql):
    return f"SET sql_log_bin = 0; {sql}; SET sql_log_bin = 1"


@pytest.mark.parametrize(
    ("partitions", "policy", "is_exactly_once"),
    [(1, "delete", False), (1, "compact", False), (3, "delete", True)],
)
def test_emptied_table_loses_its_keys(make, partitions, policy, is_exactly_once):
    fill = f"INSERT INTO t SELECT n, 0 FROM {numbers(3000)}"
    made = make(f"{TABLE}; {fill}", {}, partitions, policy, is_exactly_once)
    publish(
        made,
        f"DELETE FROM t WHERE id = 7; TRUNCATE t; {ROWS}; DROP TABLE t; {TABLE};"
        "INSERT INTO t VALUES (2, 5); CREATE TABLE empty_one LIKE t; TRUNCATE empty_one",
    )
    assert replayed(made) == [(2, 5)]
    assert f"{made.name}.{made.name}.empty_one" not in made.kafka.topics()
    has_event = (partitions, policy) == (1, "delete")
    assert operations(made) == {"r": 3000, "c": 4} | (
        {"d": 1, "t": 2} if has_event else {"d": 3003}
    )
    marked = [each for each in records(made) if ("__binwake.derived", b"ddl") in each.headers]
    assert len(marked) == (0 if has_event else 2 * 3002)


@pytest.mark.parametrize("is_exactly_once", [False, True])
def test_swaps_and_partitions(make, is_exactly_once):
    made = make(
        f"{TABLE}; {ROWS}; CREATE TABLE p LIKE t; ALTER TABLE p {PARTITIONS};"
        "INSERT INTO p SELECT * FROM t; CREATE TABLE x LIKE t; INSERT INTO x VALUES (3, 9), (4, 9)",
        {"table.exclude.list": r".*\.(x|old)"},
        partitions=3,
        is_exactly_once=is_exactly_once,
    )
    made.sql(
        "RENAME TABLE t TO old, x TO t; RENAME TABLE old TO fresh;"
        "ALTER TABLE p TRUNCATE PARTITION b; ALTER TABLE p DROP PARTITION a"
    )
    made.catch_up().ends(1, f"DROP PARTITION of table {made.name}.p", f"{SETTING}=keep")
    made.config[SETTING] = "delete"
    made.catch_up().ends()
    for table in ["t", "p", "fresh"]:
        assert_equal_to_table(made, table)
    assert operations(made, "p") == {"r": 3, "d": 2}


def test_older_connector_asks_and_kept_rows_stay(make, kafka):
    made = make(f"{TABLE}; {ROWS}")
    history = made.config["schema.history.internal.kafka.topic"]
    earlier = [each for each in kafka.read(history) if b"new_connector" not in each.value]
    made.config["schema.history.internal.kafka.topic"] = f"{history}-old"
    made.config["kafka.loss.handling.mode"] = "ignore"
    kafka.create(f"{history}-old", settings={"retention.ms": "-1"})
    kafka.write_records(f"{history}-old", earlier)
    made.sql("TRUNCATE t; INSERT INTO t VALUES (4, 4), (5, 5)")
    made.catch_up().ends(1, "will stop and ask at DDL", f"TRUNCATE of table {made.name}.t")
    assert operations(made) == {"r": 3}

    made.config[SETTING] = "keep"
    publish(made, unlogged("DELETE FROM t WHERE id = 4"))
    made.snapshot("t", "--where", "id > 0", "--no-wait").ends()
    made.catch_up().ends()
    assert "d" not in operations(made)
    made.snapshot("t", "--no-wait").ends()
    made.catch_up().ends(0, "1 deleted, 3 kept")
    assert [key for key, _ in replayed(made)] == [1, 2, 3, 5]


def test_new_snapshot_deletes_what_the_gap_hid(make):
    made = make(f"{TABLE}; {ROWS}; CREATE TABLE k (v INT); INSERT INTO k VALUES (1), (2)")
    made.sql("DELETE FROM t WHERE id = 2; DELETE FROM k WHERE v = 1")
    made.command("offsets", "reset", "--yes").ends()
    made.catch_up().ends()
    assert_equal_to_table(made)
    assert operations(made) == {"r": 5, "d": 1}
    assert [each["after"] for each in made.published("k")][-2:] == [None, {"v": 2}]


def test_table_without_a_key(make, kafka):
    made = make(
        f"CREATE TABLE t (id INT, v INT) {PARTITIONS}; {ROWS}; CREATE TABLE wide (v INT)",
        {SETTING: "delete"},
    )
    publish(made, "ALTER TABLE t DROP PARTITION a")
    assert "".join(event["op"] for event in made.published("t")) == "rrrtrr"
    kafka.create(f"{made.name}.{made.name}.wide", 3)
    made.sql("INSERT INTO wide VALUES (1); TRUNCATE wide; INSERT INTO wide VALUES (2)")
    made.catch_up().ends(1, "TRUNCATE of table", "have no key", "add t to skipped.operations")
    made.config["skipped.operations"] = "t"
    made.catch_up().ends()
    assert operations(made, "wide") == {"c": 2}


@pytest.mark.parametrize("mode", ["tombstone", "rewrite"])
def test_routed_topic_keeps_the_other_shard(make, kafka, name, mode):
    made = make(
        f"{TABLE}; {ROWS}; CREATE TABLE t2 LIKE t; INSERT INTO t2 VALUES (1, 7)",
        UNWRAP
        | {
            "transforms": "r,u",
            "transforms.r.type": "io.debezium.transforms.ByLogicalTableRouter",
            "transforms.r.topic.regex": r".*\.t2?",
            "transforms.r.topic.replacement": f"{name}.all",
            "transforms.u.delete.tombstone.handling.mode": mode,
            "transforms.u.add.fields": "op",
        },
    )
    publish(made, "TRUNCATE t2")
    deleted, *rest = kafka.read(f"{name}.all")[4:]
    assert rest == []
    assert json.loads(deleted.key) == {
        "id": 1,
        "__dbz__physicalTableIdentifier": f"{name}.{name}.t2",
    }
    rewritten = {"id": 1, "v": 7, "__deleted": "true", "__op": "d"}
    assert json.loads(deleted.value or "null") == (rewritten if mode == "rewrite" else None)


def test_truncate_spares_another_connectors_keys(make, kafka, name):
    topic = f"{name}_all"
    made = make(
        f"{TABLE}; {ROWS}",
        {
            "transforms": "r",
            "transforms.r.type": "org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.r.regex": r".*\.t",
            "transforms.r.replacement": topic,
        },
    )
    publish(made, f"TRUNCATE t; {ROWS}")
    events = [json.loads(each.value) for each in kafka.read(topic)]
    assert "".join(event["op"] for event in events) == "rrrtccc"
    events[-1]["source"]["name"] = "other"
    kafka.write(topic, '{"id":3}', json.dumps(events[-1]))
    publish(made, "TRUNCATE t")
    assert [json.loads(each.key)["id"] for each in kafka.read(topic)[8:]] == [1, 1, 2, 2]


def test_stops_where_deletes_are_left_out(make):
    made = make(
        f"{TABLE} {PARTITIONS}; {ROWS}",
        UNWRAP | {"transforms.u.delete.tombstone.handling.mode": "drop"},
    )
    made.sql("ALTER TABLE t TRUNCATE PARTITION a; TRUNCATE t")
    made.catch_up().ends(1, "TRUNCATE PARTITION of", "its deletes are left out", f"{SETTING}=keep")
    made.config["skipped.operations"] = "d"
    made.catch_up().ends(1, "TRUNCATE of", "its deletes are left out", f"{SETTING}=keep")
    assert len(records(made)) == 3


def test_row_under_an_earlier_spelling_keeps_its_key(make):
    made = make(
        f"{TABLE} {PARTITIONS}; CREATE TABLE d (id INT, v DECIMAL(9, 1), PRIMARY KEY (id, v))"
        f" {PARTITIONS}; INSERT INTO t VALUES (9, 9)",
        {"snapshot.mode": "no_data", "decimal.handling.mode": "string"},
    )
    publish(
        made,
        f"{ROWS}; INSERT INTO d VALUES (1, 1), (2, 2);"
        "ALTER TABLE t MODIFY id BIGINT; ALTER TABLE d MODIFY v DECIMAL(9, 2)",
    )
    made.sql("ALTER TABLE t TRUNCATE PARTITION a; ALTER TABLE d TRUNCATE PARTITION a")
    made.catch_up().ends(0, "earlier spelling", f"binwake snapshot --table {made.name}.d")
    assert (operations(made), operations(made, "d")) == ({"c": 3, "d": 1}, {"c": 2})
    made.snapshot("d", "--no-wait").ends()
    made.catch_up().ends()
    assert operations(made, "d") == {"c": 2, "r": 1, "d": 2}


def test_recover_deletes_under_transforms(make, kafka):
    made = make(
        f"{TABLE}; {ROWS}", UNWRAP | {"transforms.u.delete.tombstone.handling.mode": "tombstone"}
    )
    publish(made, "DELETE FROM t WHERE id = 2")
    topic, kept = f"{made.name}.{made.name}.t", records(made)[:3]
    kafka.delete(topic)
    kafka.create(topic)
    kafka.write_records(topic, kept)
    made.command("recover", "--yes", "--snapshot").ends()
    last = {json.loads(each.key)["id"]: each.value for each in records(made)}
    assert [key for key, value in last.items() if value] == [1, 3]


def test_avro_deletes_hide_what_a_new_rule_hides(make, registry, name):
    made = make(
        "CREATE TABLE t (id INT PRIMARY KEY, mail TEXT, v DOUBLE);"
        f"INSERT t VALUES (1, '{SECRET}', 0.1);"
        f"CREATE TABLE u (id INT PRIMARY KEY, mail TEXT NOT NULL); INSERT u VALUES (1, '{SECRET}')",
        registry.confluent(),
        policy="compact",
    )
    made.config["column.mask.with.3.chars"] = rf"{name}\.[tu]\.mail"
    publish(made, "ALTER TABLE t ADD w INT; TRUNCATE t; TRUNCATE u")
    for table, before in [("t", {"id": 1, "mail": None, "v": 0.1}), ("u", None)]:
        row, deleted, tombstone = records(made, table)
        event = avro.decode(registry, deleted.value)
        assert (event["op"], event["before"], event["after"]) == ("d", before, None)
        assert event["source"]["snapshot"] == "false"
        assert (deleted.key, tombstone.key, tombstone.value) == (row.key, row.key, None)
        assert SECRET.encode() not in deleted.value

    publish(made, "INSERT INTO t (id) VALUES (2), (3)")
    made.sql(unlogged("DELETE FROM t WHERE id = 2"))
    kept = records(made)[:-1]
    made.kafka.delete(f"{name}.{name}.t")
    made.kafka.create(f"{name}.{name}.t")
    made.kafka.write_records(f"{name}.{name}.t", kept)
    assert "1 key deleted" in made.command("recover", "--yes", "--snapshot").ends().out
    assert avro.decode(registry, records(made)[4].value)["before"]["id"] == 2


def test_swap_publishes_no_row_that_snapshots_leave_out(make, name):
    made = make(
        f"{TABLE}; {ROWS}; CREATE TABLE x LIKE t; INSERT INTO x VALUES (2, 2), (4, 4), (9, 9)",
        {
            "table.include.list": f"{name}.t",
            "snapshot.select.statement.overrides": f"{name}.t",
            f"snapshot.select.statement.overrides.{name}.t": f"SELECT * FROM {name}.t WHERE id < 5",
        },
    )
    publish(made, "RENAME TABLE t TO old, x TO t")
    assert replayed(made) == [(2, 2), (4, 4)]
    made.config["snapshot.mode"] = "no_data"
    publish(made, "RENAME TABLE t TO x, old TO t")
    assert replayed(made) == [(2, 2)]


def test_recover_repeats_a_truncate_and_a_cascade(make, kafka):
    made = make(
        "CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1), (2), (3), (4), (5);"
        "CREATE TABLE t (id INT PRIMARY KEY, v INT,"
        f" FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE); {ROWS}",
        policy="compact",
    )
    publish(made, "TRUNCATE t; INSERT INTO t VALUES (4, 4), (5, 5); DELETE FROM p WHERE id = 5")
    topic, kept = f"{made.name}.{made.name}.t", records(made)[:3]
    kafka.delete(topic)
    kafka.create(topic, settings={"cleanup.policy": "compact"})
    kafka.write_records(topic, kept)
    made.command("recover", "--yes").ends()
    made.catch_up().ends()
    assert replayed(made) == [(4, 4)]
