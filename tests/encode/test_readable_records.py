"""Readable values in Kafka: SELECT and tail judge them, and each reader of topics knows them."""

import base64
import json

import pytest

from lab.releases import RELEASE
from support import avro
from support.chains import DEBEZIUM, KAFKA, chain, outbox, step, unwrap
from support.consumer import in_order, replay_lines, replay_topics
from support.judge import Judge
from support.sql import script

pytest_plugins = ["support.replica_fixtures"]

READABLE = {"value.handling.mode": "readable"}
SCHEMAS = {f"{part}.converter.schemas.enable": "true" for part in ("key", "value")}
KEYED = """CREATE TABLE keyed (id INT, n DECIMAL(6, 2), d DATE, at DATETIME(3), t TIME(1),
    ts TIMESTAMP(2) NOT NULL DEFAULT '2020-01-01', b VARBINARY(4), u BIGINT UNSIGNED DEFAULT 7,
    bits BIT(64), v VARCHAR(9), PRIMARY KEY (id, n, d, at, t, ts, b, u, bits, v));"""
KEYED_ROWS = """INSERT INTO keyed VALUES
    (@base + 1, 0.99, '2024-01-02', '2024-01-02 03:04:05.120', '-838:59:59', '2024-01-02', X'FF00',
     ~0, ~0, 'a😀'),
    (@base + 2, -1234, 0, '2017-06-00', 0, 0, '', 0, 1, '');"""
KEY = {
    "id": 1,
    "n": "0.99",
    "d": "2024-01-02",
    "at": "2024-01-02T03:04:05.120",
    "t": "-838:59:59.0",
    "ts": "2024-01-02T00:00:00.00Z",
    "b": "/wA=",
    "u": 2**64 - 1,
    "bits": 2**64 - 1,
    "v": "a😀",
}
BITS = {"int8": 8, "int16": 16, "int32": 32, "int64": 64}
DECIMAL = "org.apache.kafka.connect.data.Decimal"


def load(made, base):
    made.sql(f"SET NAMES utf8mb4, @base = {base};\n{script('types_rows')}{KEYED_ROWS}")


def create_tables(made):
    made.sql(script("types_schema") + KEYED)
    load(made, 0)


def check_fit(value, schema):
    """As JsonConverter reads it."""
    kind = schema["type"]
    if value is None:
        assert schema["optional"]
        assert "default" not in schema, "a consumer would put it in place of NULL"
    elif kind == "struct":
        for field in schema["fields"]:
            check_fit(value[field["field"]], field)
    elif kind in BITS:
        assert -(2 ** (BITS[kind] - 1)) <= value < 2 ** (BITS[kind] - 1)
    elif schema.get("name") == DECIMAL:
        assert isinstance(value, int)
    else:
        assert isinstance(value, float if kind in ("float", "double") else str), schema


def from_avro(value, schema):
    """In the form that JSON has."""
    if isinstance(schema, list):
        (schema,) = (branch for branch in schema if branch != "null")
    if isinstance(value, dict):
        return {f["name"]: from_avro(value[f["name"]], f["type"]) for f in schema["fields"]}
    if isinstance(value, bytes) and "logicalType" in schema:
        return int.from_bytes(value, signed=True)
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def read_records(made, tables, decode):
    topics = made.kafka.read_many([f"{made.name}.{made.name}.{table}" for table in tables])
    return [(decode(r.key), decode(r.value)) for records in topics.values() for r in records]


def check_records(judge, records):
    judge.check_snapshot(event for _, event in records)
    for key, event in records:
        assert key.items() <= event["after"].items()
    keys = [key for key, _ in records]
    assert KEY in keys
    assert KEY | {"id": 101} in keys


def publish_all_types(made, decode):
    """Half of the rows come from the snapshot, and half from the stream."""
    create_tables(made)
    made.catch_up().ends()
    load(made, 100)
    assert "warning" not in made.catch_up().ends().log
    with Judge(made.mysql, made.name) as judge:
        judge.execute("DO 0")
        records = read_records(made, judge.tables, decode)
        check_records(judge, records)
    return records


def test_pipeline_publishes_what_select_and_tail_show(pipeline, binwake, mysql, kafka, name):
    records = publish_all_types(pipeline(mysql, kafka), json.loads)
    printed = binwake.tail(mysql, name, "snapshot").ends().lines
    assert in_order(e["after"] for _, e in records) == in_order(e["after"] for e in printed)


@pytest.mark.slow
def test_avro_holds_every_value(pipeline, mysql, kafka, registry):
    def decode(data):
        return from_avro(avro.decode(registry, data), avro.schema_of(registry, data))

    made = pipeline(mysql, kafka, avro=registry.url)
    publish_all_types(made, decode)
    made.sql(
        "ALTER TABLE binaries ADD u BIGINT UNSIGNED NOT NULL DEFAULT 18446744073709551615,"
        "  ADD n DECIMAL(4, 2) NOT NULL DEFAULT 1.5, ADD x INT DEFAULT 3;"
        "INSERT INTO binaries (id) VALUES (999)"
    )
    made.catch_up().ends()
    last = kafka.read(f"{made.name}.{made.name}.binaries")[-1].value
    fields = avro.schema_of(registry, last)["fields"][1]["type"][1]["fields"]
    defaults = [field["default"] for field in fields[-3:]]
    assert defaults == ["\0" + "\xff" * 8, "1.50", None]


@pytest.fixture
def readable_replica(new_replica, kafka):
    replica = new_replica(kafka)
    del replica.made.config["time.precision.mode"]
    return replica


@pytest.mark.parametrize("form", ["schemas", pytest.param("avro", marks=pytest.mark.slow)])
def test_apply_and_verify_read_them_back(readable_replica, request, form):
    replica, made = readable_replica, readable_replica.made
    is_avro = form == "avro"
    made.config |= READABLE | (
        request.getfixturevalue("registry").confluent() if is_avro else SCHEMAS
    )

    def decode(data):
        wrapped = json.loads(data)
        for field in wrapped["schema"]["fields"]:
            if field["field"] != "source":
                check_fit(wrapped["payload"][field["field"]], field)
        return wrapped["payload"]

    if is_avro:
        create_tables(made)
    else:
        publish_all_types(made, decode)
    replica.catch_up().ends()
    made.sql(
        "SET sql_mode = ''; UPDATE keyed SET n = 12, u = 5 WHERE id = 1;"
        "DELETE FROM keyed WHERE id = 2; UPDATE zero_dates SET d = '2020-00-01';"
        "UPDATE texts SET t = '__debezium_unavailable_value'"
    )
    assert "warning" not in replica.catch_up().ends().log
    replica.assert_equal()
    made.command("verify", made.mysql.url).ends()

    made.sql("SET sql_log_bin = 0; DELETE FROM keyed WHERE id = 1")
    made.command("verify", made.mysql.url).ends(1)
    made.snapshot("keyed", "--no-wait").ends()
    replica.catch_up().ends()
    replica.assert_equal()


def test_apply_reads_each_record_in_the_mode_of_its_time(readable_replica):
    replica, made = readable_replica, readable_replica.made
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, n DECIMAL(12), b BIT(12), d DATE)")
    # "1234" is both a number and the base64 of -2658824.
    for key, mode in enumerate(["debezium", "readable", "debezium", "readable"]):
        made.config["value.handling.mode"] = mode
        made.sql(
            f"INSERT INTO t VALUES ({key}, -2658824, 5, 20240102), (-1 - {key}, 1234, 1, NULL)"
        )
        made.catch_up().ends()
    replica.apply().ends()
    replica.assert_equal()


def test_recover_makes_a_lost_topic_again(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka)
    made.sql(f"{KEYED} SET NAMES utf8mb4, sql_mode = '', @base = 0; {KEYED_ROWS}")
    made.catch_up().ends()
    before = replay_topics(made, ["keyed"])
    kafka.delete(f"{name}.{name}.keyed")
    made.command("recover", "--yes").ends()
    made.catch_up().ends()
    assert replay_topics(made, ["keyed"]) == before
    assert kafka.topic_settings(f"{name}.{name}.keyed")["cleanup.policy"] == "compact"
    made.command("verify").ends()


@pytest.mark.only_if(RELEASE.is_mysql_from(8))
def test_partial_json_and_cascades_give_whole_rows_and_keys(pipeline, mysql):
    made = pipeline(mysql)
    made.sql(
        "CREATE TABLE p (k DECIMAL(4, 2) PRIMARY KEY, j JSON);"
        "CREATE TABLE c (d DATE, k DECIMAL(4, 2), n INT NOT NULL, PRIMARY KEY (d, k),"
        "  FOREIGN KEY (k) REFERENCES p (k) ON DELETE CASCADE);"
        "INSERT INTO p VALUES (0.5, JSON_OBJECT('a', 1, 'b', REPEAT('x', 99))), (1, NULL);"
        "INSERT INTO c VALUES (20240102, 1, 1)"
    )
    lines = made.catch_up().ends().lines
    made.sql(
        "SET binlog_row_value_options = PARTIAL_JSON; UPDATE p SET j = JSON_SET(j, '$.a', 2);"
        "DELETE FROM p WHERE k = 1"
    )
    lines += made.catch_up().ends().lines
    (row,) = replay_lines(lines, "p")
    assert json.loads(row["j"]) == {"a": 2, "b": "x" * 99}
    keys = [line["key"] for line in lines if line["topic"].endswith(".c")]
    assert keys == [{"d": "2024-01-02", "k": "1.00"}] * 3


@pytest.mark.parametrize("image", ["MINIMAL", "NOBLOB"])
def test_column_that_the_log_lacks_stops(pipeline, mysql, name, image):
    made = pipeline(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT, v TEXT); INSERT INTO t VALUES (1, 1, 'a')")
    made.catch_up().ends()
    made.sql(f"SET binlog_row_image = {image}; UPDATE t SET n = 2")
    run = made.catch_up().ends(1, f"leaves out column {name}.t.")
    assert run.lines == []
    assert "placeholder" not in run.log


@pytest.mark.parametrize(
    ("column", "value", "is_respelled"),
    [("DECIMAL(5, 2)", "1.5", True), ("VARCHAR(9)", "'😀'", False), ("SERIAL", "5", False)],
)
def test_switch_stops_where_it_respells_a_key(connector, mysql, name, column, value, is_respelled):
    made = connector(mysql)
    made.sql(
        f"SET NAMES utf8mb4; CREATE TABLE t (k {column}, n INT, PRIMARY KEY (k));"
        f"INSERT INTO t VALUES ({value}, 1)"
    )

    def key_bytes(run):
        (line,) = (line for line in run.out.splitlines() if f'{name}.t","key"' in line)
        return line.partition('"value"')[0]

    earlier = key_bytes(made.catch_up().ends())
    made.sql("UPDATE t SET n = 2")
    readable = ("--set", "value.handling.mode=readable")
    if is_respelled:
        made.catch_up(*readable).ends(1, f"key.republish.tables={name}.t")
        assert key_bytes(made.catch_up().ends()) == earlier
        run = made.catch_up(*readable, "--set", f"key.republish.tables={name}.t").ends()
        assert made.printed(run, "t")[-1]["after"] == {"k": "1.50", "n": 2}
        made.sql("UPDATE t SET n = 3")
        made.catch_up().ends(1, f"key.republish.tables={name}.t")
    else:
        assert key_bytes(made.catch_up(*readable).ends()) == earlier


def test_switch_stops_after_a_program_that_noted_no_modes(connector, mysql, name):
    made = connector(mysql)
    made.sql("CREATE TABLE t (k DATE PRIMARY KEY); INSERT INTO t VALUES (20240102)")
    made.catch_up().ends()
    made.state("DELETE FROM history WHERE record LIKE '%binwake_columns%'")
    made.sql("DELETE FROM t")
    made.catch_up("--set", "value.handling.mode=readable").ends(1, f"republish.tables={name}.t")
    (event,) = made.printed(made.catch_up().ends(), "t")
    assert event["before"] == {"k": 19724}


def test_other_handling_mode_is_refused(offline_connector):
    others = {
        "decimal.handling.mode": "double",
        "time.precision.mode": "connect",
        "binary.handling.mode": "hex",
    }
    offline_connector(**READABLE, **others).catch_up().ends(2, "value.handling.mode", *others)


def test_transforms_take_them(connector, mysql):
    made = connector(mysql, **READABLE, include_schema_changes="false")
    made.config |= chain(
        step(DEBEZIUM + "TimezoneConverter", converted_timezone="+09:00"),
        unwrap(),
        step(KAFKA + "Cast$Value", spec="n:float64,bits:string"),
        step(
            KAFKA + "TimestampConverter$Value", field="d", format="yyyy-MM-dd", target_type="unix"
        ),
        step(KAFKA + "ValueToKey", fields="u"),
    )
    made.sql(
        f"{KEYED} SET NAMES utf8mb4, sql_mode = '', time_zone = '+00:00', @base = 0; {KEYED_ROWS}"
    )
    first, second = made.catch_up().ends().lines
    assert first["key"] == {"u": 2**64 - 1}
    assert first["value"] == KEY | {
        "n": 0.99,
        "d": 1704153600000,
        "at": "2024-01-01T18:04:05.120",
        "ts": "2024-01-02T09:00:00+09:00",
        "bits": str(2**64 - 1),
    }
    assert second["value"]["ts"] == "0000-00-00T00:00:00.00Z"


def test_outbox_takes_its_time_from_a_readable_datetime(connector, mysql, kafka, name):
    made = connector(mysql, kafka, **READABLE)
    made.config |= chain(outbox(table_field_event_timestamp="at"))
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, aggregatetype TEXT, aggregateid INT, payload TEXT,"
        f" at DATETIME(3)); INSERT INTO t VALUES (1, '{name}', 1, 'p', '2024-01-02 00:00:00.120')"
    )
    kafka.create(f"outbox.event.{name}", settings={"retention.ms": "-1"})
    made.catch_up().ends()
    assert [record.epoch_millis for record in kafka.read(f"outbox.event.{name}")] == [1704153600120]
