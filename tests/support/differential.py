"""Runs real Debezium and binwake on one server, with the same config."""

import itertools
import json
from contextlib import suppress

from lab.connect import JSON_CONVERTER, connector_config, worker_config
from lab.process import wait_for, write_properties
from support.departures import is_unlogged, keyless_last, with_departures, without_run_details
from support.sql import script

# Debezium's topics get this in front, so that both programs can have the same topic.prefix.
THEIRS = "debezium."


def debeziums_forms(settings):
    """`settings`, with each of Debezium's lossy defaults named unless they say otherwise."""
    named = {
        "bigint.unsigned.handling.mode": "long",
        "enable.time.adjuster": "true",
        "boolean.handling.mode": "nonzero",
        "zero.date.handling.mode": "epoch",
        "skipped.operations": "t",
    }
    for part in ("key.converter", "value.converter"):
        converter = settings.get(part, JSON_CONVERTER)
        if converter.endswith("JsonConverter"):
            named |= {part: converter, f"{part}.replace.null.with.default": "true"}
        elif "Avro" in converter:
            named[f"{part}.ignore.default.for.nullables"] = "false"
    return named | settings


def first_difference(actual, expected):
    texts = [repr(actual), repr(expected)]
    pairs = enumerate(itertools.zip_longest(*texts))
    place = next(place for place, (one, other) in pairs if one != other)
    return " but expected ".join(text[max(place - 150, 0) : place + 100] for text in texts)


class Comparison:
    def __init__(self, program, mysql, kafka, connect, prefix, number, settings):
        self.program, self.kafka, self.connect, self.prefix = program, kafka, connect, prefix
        self.ours = connector_config(mysql, kafka, prefix, 100 + number) | debeziums_forms(settings)
        theirs = connector_config(mysql, kafka, f"theirs-{prefix}", 200 + number) | settings
        self.theirs = theirs | {
            "topic.prefix": prefix,
            "transforms": f"{settings.get('transforms', '')},aside".lstrip(","),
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

    def await_theirs(self, what, probe, seconds=180):
        def holds():
            self.connect.raise_if_failed(self.theirs["name"])
            return probe()

        wait_for(f"Debezium's {what} for {self.prefix}", holds, seconds)

    def has_published_end(self):
        has_database = "SchemaTopic" not in self.ours.get("topic.naming.strategy", "")
        topic = THEIRS + self.dot.join([self.prefix, *["done"] * has_database, "done"])
        return any(b'"op":"c"' in record.value for record in self.kafka.read(topic))

    def await_as_many_records(self):
        """A record may trail the last row's. If one never comes, the comparison names it."""

        def has_as_many():
            theirs = self.records(THEIRS)
            return all(len(theirs.get(topic, [])) >= len(each) for topic, each in ours.items())

        ours = self.logged_records()
        with suppress(TimeoutError):
            self.await_theirs("last records", has_as_many, 60)

    def records(self, lead=""):
        """By topic."""
        names = [name for name in self.kafka.topics() if name.startswith(lead + self.prefix)]
        found = self.kafka.read_many([name for name in names if not name.endswith("-history")])
        return {name.removeprefix(lead): records for name, records in found.items()}

    def logged_records(self):
        """binwake's, without those that test_topic_equals_table.py has SELECT judge."""
        logged = {
            topic: [record for record in records if not is_unlogged(record)]
            for topic, records in self.records().items()
        }
        return {topic: records for topic, records in logged.items() if records}

    def assert_equal(self, departures=with_departures, alike=lambda record: record, topics_min=3):
        ours, theirs = self.logged_records(), self.records(THEIRS)
        assert ours.keys() == theirs.keys()
        assert len(ours) >= topics_min
        for topic, records in theirs.items():
            assert records
            expected = [without_run_details(alike(departures(record))) for record in records]
            actual = [without_run_details(alike(record)) for record in ours[topic]]
            if "topic.creation.default.partitions" in self.ours:
                expected, actual = keyless_last(expected), keyless_last(actual)
            assert actual == expected, f"{topic}: {first_difference(actual, expected)}"


def count_dumps(mysql):
    sql = "SELECT COUNT(*) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"
    return mysql.query(sql)[0][0]


def run_both(mysql, comparisons, script=script):
    mysql.script(
        "CREATE DATABASE done; CREATE TABLE done.done (id INT PRIMARY KEY);"
        f"CREATE DATABASE typed; USE typed;\n{script('types_schema')}"
        f"SET @base = 0;\n{script('types_rows')}"
    )
    for each in comparisons:
        each.connect.add(each.theirs)
    comparisons[-1].await_theirs("snapshot", lambda: count_dumps(mysql) >= len(comparisons))
    for each in comparisons:
        each.run_ours()
    mysql.script(
        "/*!50700 SET binlog_rows_query_log_events = ON */;"
        f"USE typed; SET @base = 100;\n{script('types_rows')}"
        "UPDATE integers SET i = 5; DELETE FROM texts WHERE id < 100;"
        f"CREATE DATABASE changing; USE changing;\n{script('changes')}"
        f"CREATE DATABASE streamed; USE streamed;\n{script('types_schema')}{script('types_rows')}"
        "CREATE TABLE done.`a_ü ж汉` (id INT PRIMARY KEY); INSERT INTO done.`a_ü ж汉` VALUES (1);"
        "INSERT INTO done.done VALUES (1);"
    )
    for each in comparisons:
        each.run_ours()
    for each in comparisons:
        each.await_theirs("stream", each.has_published_end)
        each.await_as_many_records()
    for each in comparisons:
        each.connect.remove(each.theirs["name"])
