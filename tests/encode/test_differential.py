"""Real Debezium and binwake read one server with the same config. Their records must be equal."""

import json

import pytest

from lab.connect import JSON_CONVERTER
from lab.mysql import MySql
from lab.releases import RELEASE
from support.departures import is_unlogged
from support.differential import Comparison, debeziums_forms, run_both
from support.program import Program


def converters(**settings):
    config = {}
    for part in ("key", "value"):
        config[f"{part}.converter"] = JSON_CONVERTER
        for key, value in settings.items():
            config[f"{part}.converter.{key.replace('_', '.')}"] = value
    return config


VARIANTS = {
    "defaults": {},
    "lossless": {
        "decimal.handling.mode": "string",
        "bigint.unsigned.handling.mode": "precise",
        "binary.handling.mode": "hex",
        "time.precision.mode": "microseconds",
        "enable.time.adjuster": "false",
        "skipped.operations": "none",
        "provide.transaction.metadata": "true",
        "include.query": "true",
        "include.schema.comments": "true",
        **converters(replace_null_with_default="false"),
    },
    "connect": {
        "decimal.handling.mode": "double",
        "binary.handling.mode": "base64",
        "time.precision.mode": "connect",
        "tombstones.on.delete": "false",
        "topic.creation.default.partitions": "5",
        "topic.creation.default.replication.factor": "1",
    },
    "iso": {
        "binary.handling.mode": "base64-url-safe",
        "bigint.unsigned.handling.mode": "precise",
        "time.precision.mode": "isostring",
        "extended.headers.enabled": "false",
        **converters(decimal_format="NUMERIC"),
    },
    "nanos": {
        "time.precision.mode": "nanoseconds",
        "snapshot.mode": "no_data",
        "skipped.operations": "d",
        "topic.delimiter": "-",
        **converters(schemas_enable="false"),
    },
    "structured": {
        "time.precision.mode": "structured",
        "enable.time.adjuster": "false",
        # Debezium fails on a temporal default in this mode.
        "table.include.list": r"typed\.times,typed\.integers,done\.done",
        "schema.history.internal.store.only.captured.tables.ddl": "true",
        "include.schema.changes": "false",
    },
    # binwake gets no lossy setting for this one.
    "ordinary": {"database.include.list": "changing,done"},
    "schema-topics": {
        "database.include.list": "changing,done",
        "topic.naming.strategy": "io.debezium.schema.SchemaTopicNamingStrategy",
        "provide.transaction.metadata": "true",
    },
    "unicode": {
        "database.include.list": "changing,done",
        "topic.naming.strategy": "io.debezium.schema.DefaultUnicodeTopicNamingStrategy",
        "provide.transaction.metadata": "true",
    },
    "filtered": {
        "database.exclude.list": "typed",
        "table.exclude.list": r"changing\.(copy|uniq.*)",
        "column.exclude.list": r"changing\.people\.secret,changing\.pairs\.note",
        "column.rules.pending": ".*",
        "message.key.columns": r"changing\.keyless:note,n;changing\.peo.*:name",
        "skip.messages.without.change": "true",
        "provide.transaction.metadata": "true",
        **converters(schemas_enable="false"),
    },
}
SERVERS = {"gtids": list(VARIANTS), "positions": ["lossless"]}
if RELEASE.name != "8.4":
    SERVERS = {"gtids": ["defaults", "lossless"]}


@pytest.fixture(scope="module")
def comparisons(tmp_path_factory, kafka, connect):
    made = {}
    for server, variants in SERVERS.items():
        folder = tmp_path_factory.mktemp(server)
        with MySql(folder, gtids=server == "gtids") as mysql, Program(folder) as program:
            group = {
                (server, variant): Comparison(
                    program, mysql, kafka, connect, f"{server}-{variant}", number, VARIANTS[variant]
                )
                for number, variant in enumerate(variants)
            }
            if ordinary := group.get((server, "ordinary")):
                for key in debeziums_forms({}):
                    del ordinary.ours[key]
            run_both(mysql, list(group.values()))
        made |= group
    return made


@pytest.mark.parametrize(
    ("server", "variant"), [(server, variant) for server in SERVERS for variant in SERVERS[server]]
)
def test_records_equal_debeziums(comparisons, server, variant):
    comparisons[server, variant].assert_equal()


def test_only_the_swapped_table_has_records_that_debezium_lacks(comparisons):
    def summary(record):
        event = json.loads(record.value)["payload"]
        return event["op"], (event["after"] or event["before"])["id"]

    added = {
        topic: sorted(summary(each) for each in records if each.value and is_unlogged(each))
        for topic, records in comparisons["gtids", "defaults"].records().items()
        if any(map(is_unlogged, records))
    }
    gone = [("d", id) for id in (1, 4, 5, 30)]
    assert added == {"gtids-defaults.changing.people": [*gone, ("r", 6)]}
