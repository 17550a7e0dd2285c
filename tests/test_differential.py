"""Real Debezium and binwake read one server with the same config. Their records must be equal."""

import json

import pytest

from lab.connect import JSON_CONVERTER, connector_config, worker_config
from lab.mysql import MySql
from lab.process import wait_for, write_properties
from lab.releases import RELEASE
from support.departures import keyless_last, with_departures, without_run_details
from support.program import Program
from support.sql import script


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
    "filtered": {
        "database.exclude.list": "typed",
        "table.exclude.list": r"changing\.(copy|uniq.*)",
        "column.exclude.list": r"changing\.people\.secret,changing\.pairs\.(note|b)",
        "message.key.columns": r"changing\.keyless:note,n;changing\.peo.*:name",
        "skip.messages.without.change": "true",
        "provide.transaction.metadata": "true",
        **converters(schemas_enable="false"),
    },
}
SERVERS = {"gtids": list(VARIANTS), "positions": ["lossless"]}
if RELEASE.name != "8.4":
    SERVERS = {"gtids": ["defaults", "lossless"]}
# Debezium's topics get this in front, so that both programs can have the same topic.prefix.
THEIRS = "debezium."


class Comparison:
    def __init__(self, program, mysql, kafka, connect, prefix, number, settings):
        self.program, self.kafka, self.connect, self.prefix = program, kafka, connect, prefix
        self.ours = connector_config(mysql, kafka, prefix, 100 + number) | settings
        theirs = connector_config(mysql, kafka, f"theirs-{prefix}", 200 + number) | settings
        self.theirs = theirs | {
            "topic.prefix": prefix,
            "transforms": "aside",
            "transforms.aside.type": "org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.aside.regex": "(.*)",
            "transforms.aside.replacement": THEIRS + "$1",
        }
        self.dot = settings.get("topic.delimiter", ".")

    def run_ours(self):
        folder = self.program.folder
        worker = write_properties(folder / "worker.properties", worker_config(self.kafka, "ours"))
        (folder / "connector.json").write_text(json.dumps(self.ours))
        self.program("run", worker, folder / "connector.json", "--until-caught-up").ends(0)

    def await_theirs(self, what, probe):
        def holds():
            self.connect.raise_if_failed(self.theirs["name"])
            return probe()

        wait_for(f"Debezium's {what} for {self.prefix}", holds, 180)

    def has_published_end(self):
        topic = THEIRS + self.dot.join([self.prefix, "done", "done"])
        return any(b'"op":"c"' in record.value for record in self.kafka.read(topic))

    def records(self, lead=""):
        """By topic."""
        names = [name for name in self.kafka.topics() if name.startswith(lead + self.prefix)]
        found = self.kafka.read_many([name for name in names if not name.endswith("-history")])
        return {name.removeprefix(lead): records for name, records in found.items()}


def count_dumps(mysql):
    sql = "SELECT COUNT(*) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"
    return mysql.query(sql)[0][0]


def run_both(mysql, comparisons, connect):
    mysql.script(
        "CREATE DATABASE done; CREATE TABLE done.done (id INT PRIMARY KEY);"
        f"CREATE DATABASE typed; USE typed;\n{script('types_schema')}"
        f"SET @base = 0;\n{script('types_rows')}"
    )
    for each in comparisons:
        connect.add(each.theirs)
    comparisons[-1].await_theirs("snapshot", lambda: count_dumps(mysql) >= len(comparisons))
    for each in comparisons:
        each.run_ours()
    mysql.script(
        "/*!50700 SET binlog_rows_query_log_events = ON */;"
        f"USE typed; SET @base = 100;\n{script('types_rows')}"
        "UPDATE integers SET i = 5; DELETE FROM texts WHERE id < 100;"
        f"CREATE DATABASE changing; USE changing;\n{script('changes')}"
        f"CREATE DATABASE streamed; USE streamed;\n{script('types_schema')}{script('types_rows')}"
        "INSERT INTO done.done VALUES (1);"
    )
    for each in comparisons:
        each.run_ours()
    for each in comparisons:
        each.await_theirs("stream", each.has_published_end)
    for each in comparisons:
        connect.remove(each.theirs["name"])


@pytest.fixture(scope="module")
def comparisons(tmp_path_factory, kafka, connect):
    made = {}
    for server, variants in SERVERS.items():
        folder = tmp_path_factory.mktemp(server)
        with MySql(folder, gtids=server == "gtids") as mysql, Program(folder) as program:
            group = {
                (server, variant): Comparison(
                    program, mysql, kafka, connect, f"{server}_{variant}", number, VARIANTS[variant]
                )
                for number, variant in enumerate(variants)
            }
            run_both(mysql, list(group.values()), connect)
        made |= group
    return made


@pytest.mark.parametrize(
    ("server", "variant"), [(server, variant) for server in SERVERS for variant in SERVERS[server]]
)
def test_records_equal_debeziums(comparisons, server, variant):
    comparison = comparisons[server, variant]
    ours, theirs = comparison.records(), comparison.records(THEIRS)
    assert ours.keys() == theirs.keys()
    assert len(ours) >= 3
    for topic, records in theirs.items():
        assert records
        expected = [without_run_details(with_departures(record)) for record in records]
        actual = [without_run_details(record) for record in ours[topic]]
        if "topic.creation.default.partitions" in VARIANTS[variant]:
            expected, actual = keyless_last(expected), keyless_last(actual)
        assert actual == expected, topic
