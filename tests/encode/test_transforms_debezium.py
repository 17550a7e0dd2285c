"""Transforms, column rules and converters: real Debezium's records and binwake's must be equal."""

import json
import re
from dataclasses import replace

import pytest

from lab.connect import Connect, worker_config
from lab.mysql import MySql
from lab.process import wait_for
from lab.releases import RELEASE
from support import apicurio
from support.avro import decode, schema_of
from support.debezium import Debezium
from support.departures import without_run_details
from support.differential import THEIRS, Comparison, count_dumps
from support.program import Program
from support.sql import script
from support.variants import APICURIO_VARIANTS, AVRO_VARIANTS, JSON_VARIANTS

pytestmark = [pytest.mark.slow, pytest.mark.only_if(RELEASE.name == "8.4")]

BASE = {"database.include.list": "shop", "poll.interval.ms": "50"}


@pytest.fixture(scope="module")
def comparisons(tmp_path_factory, kafka, registry):
    folder = tmp_path_factory.mktemp("transforms")
    variants = JSON_VARIANTS | {
        name: settings | registry.apicurio_as_confluent()
        for name, settings in AVRO_VARIANTS.items()
    }
    for name, (key, value, settings) in APICURIO_VARIANTS.items():
        variants[name] = settings | apicurio.settings(registry, key, value)
    with (
        MySql(folder / "mysql") as mysql,
        Program(folder) as program,
        Connect(folder / "connect", worker_config(kafka, "transforms"), has_avro=True) as connect,
    ):
        mysql.script(f"CREATE DATABASE shop; USE shop;\n{script('shop_schema')}")
        made = {}
        for number, (name, settings) in enumerate(variants.items()):
            prefix = f"v{number:02}"
            own = BASE | {key: text.replace("@", prefix) for key, text in settings.items()}
            made[name] = Comparison(program, mysql, kafka, connect, prefix, number, own)
            connect.add(made[name].theirs)
        for number, each in enumerate(made.values()):
            each.await_theirs("snapshot", lambda n=number: count_dumps(mysql) > n)
        for each in made.values():
            each.run_ours()
        mysql.script(
            f"CREATE DATABASE typed; USE typed;\n{script('types_schema')}"
            f"SET @base = 0;\n{script('types_rows')}USE shop;\n{script('shop_changes')}"
        )
        for each in made.values():
            each.run_ours()
        yield made


def compare(comparison, alike, departures=lambda record: record):
    comparison.await_as_many_records()
    comparison.assert_equal(departures=departures, alike=alike, topics_min=1)


def without_renamed_run_details(record):
    value = record.value and re.sub(rb'"source_version":"[^"]*"', b"", record.value)
    if value and b'"source_db"' in value and b'"databaseName"' in value:
        value = re.sub(rb'ts_(ms|us|ns)":\d+', b"", value)
    return replace(record, value=value)


def shifted_once(record):
    """The two events of a changed key share a source block, which Debezium shifts for each."""
    if "__debezium.oldkey" not in dict(record.headers):
        return record
    millis = json.loads(record.value)["payload"]["source"]["ts_ms"]
    value = record.value.replace(b":%d," % millis, b":%d," % (millis - 19_800_000))
    return replace(record, value=value)


@pytest.mark.parametrize("variant", JSON_VARIANTS)
def test_records_equal_debeziums(comparisons, variant):
    departures = shifted_once if variant == "zones_listed" else lambda record: record
    compare(comparisons[variant], without_renamed_run_details, departures)


def test_outbox_time_is_the_records(comparisons, kafka):
    comparison = comparisons["outbox_expanded"]
    comparison.await_as_many_records()
    times = [
        kafka.read(f"{lead}{comparison.prefix}.order")[0].epoch_millis for lead in ("", THEIRS)
    ]
    assert times[0] == times[1]
    assert times[0] % 86_400_000 == 11_045_678


@pytest.mark.parametrize("variant", AVRO_VARIANTS)
def test_avro_schemas_and_values_equal_debeziums(comparisons, registry, variant):
    def as_text(data):
        if data is None:
            return None
        schema = json.dumps(schema_of(registry, data), sort_keys=True)
        value = json.dumps(decode(registry, data), default=bytes.hex, separators=(",", ":"))
        return (schema + value).encode()

    def decoded(record):
        return replace(record, key=as_text(record.key), value=as_text(record.value))

    compare(comparisons[variant], decoded)


def without_schema_ids(registry, variant, record):
    """Each program has its own artifacts, so the registry's schema stands in for each id."""
    texts = {}
    for part, framing in zip(("key", "value"), APICURIO_VARIANTS[variant], strict=False):
        texts[part] = getattr(record, part) and apicurio.read(registry, framing, record, part).text
    headers = [
        (name, len(data) if re.fullmatch(r"apicurio\..*Id", name) else data)
        for name, data in record.headers
    ]
    return replace(record, headers=headers, **texts)


@pytest.mark.parametrize("variant", APICURIO_VARIANTS)
def test_apicurios_framings_equal_debeziums(comparisons, registry, variant):
    compare(comparisons[variant], lambda record: without_schema_ids(registry, variant, record))


@pytest.mark.parametrize("variant", ["apicurio_headers", "apicurio_json"])
def test_apicurios_heartbeats_equal_debeziums(comparisons, kafka, registry, variant):
    def first_beat(lead):
        topic = f"{lead}__debezium-heartbeat.{comparisons[variant].prefix}"
        beat = without_schema_ids(registry, variant, wait_for(topic, lambda: kafka.read(topic))[0])
        return without_run_details(replace(beat, value=re.sub(rb"\d{13}", b"", beat.value)))

    assert first_beat("") == first_beat(THEIRS)


@pytest.mark.parametrize("framing", ["header", "json"])
def test_takeover_keeps_apicurios_ids(
    comparisons, connector, mysql, kafka, registry, name, framing
):
    def records():
        return kafka.read(f"{name}.{name}.t")

    def ids_of(record):
        return [apicurio.read(registry, framing, record, part).id for part in ("key", "value")]

    made = connector(mysql, kafka)
    made.config |= apicurio.settings(registry, framing, framing)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(5,2) NOT NULL DEFAULT 1, f FLOAT)")
    theirs = Debezium(made, comparisons["avro"].connect)
    theirs.start()
    made.sql("INSERT INTO t VALUES (1, 1.5, 0.1), (2, 2, NULL); DELETE FROM t WHERE id = 2")
    theirs.until("its records", lambda: len(records()) == 4)
    theirs.stop()
    (line,) = made.command("compare", "--json").ends().lines
    assert (line["equal"], line["departures"]) == (4, {})
    other = made.command("compare", "--set", "decimal.handling.mode=string").ends(1)
    assert "3 differ" in other.out

    made.sql("UPDATE t SET v = 3")
    made.catch_up().ends()
    debeziums, *_, ours = records()
    assert apicurio.read(registry, framing, ours, "value").value["op"] == "u"
    assert (ours.key, ids_of(ours)) == (debeziums.key, ids_of(debeziums))
