"""One connector's config files, and what it has published."""

import itertools
import json
import sqlite3
from contextlib import closing

from lab.connect import JSON_CONVERTER, connector_config, worker_config
from lab.process import free_port, write_properties
from lab.serve import call

REPLICA_IDS = itertools.count(1000)


class Connector:
    def __init__(self, binwake, mysql, kafka, name, settings):
        self.binwake = binwake
        self.mysql = mysql
        self.kafka = kafka
        self.name = name
        self.worker = worker_config(kafka, name) if kafka else {}
        self.config = connector_config(mysql, kafka, name, next(REPLICA_IDS)) | {
            "database.include.list": name,
            "schema.history.internal.store.only.captured.databases.ddl": "true",
            "key.converter": JSON_CONVERTER,
            "value.converter": JSON_CONVERTER,
            "key.converter.schemas.enable": "false",
            "value.converter.schemas.enable": "false",
        }
        self.config |= {key.replace("_", "."): value for key, value in settings.items()}

    def sql(self, script):
        self.mysql.script(f"USE {self.name};\n{script}")

    def start(self, *arguments, **options):
        return self.command("run", *arguments, **options)

    def stream(self, *arguments, **options):
        """Starts a run, and returns once its health says that it streams.

        A run that listens has one more connection to MySQL, so this is not for tests that count
        or tamper with those.
        """
        port = free_port()
        run = self.start("--listen", port, *arguments, **options)

        def is_streaming():
            try:
                reply = call(f"http://127.0.0.1:{port}", "GET", "/health/ready")
            except OSError:
                return False
            return reply.json["status"] == "streaming"

        run.until("the stream", is_streaming)
        return run

    def rewind(self, point, *arguments):
        return self.command("rewind", "--to", point, "--yes", *arguments)

    def snapshot(self, table, *arguments):
        return self.command("snapshot", "--table", f"{self.name}.{table}", *arguments)

    def command(self, *arguments, **options):
        """Runs a command on this connector's config files."""
        worker = write_properties(self.binwake.folder / f"{self.name}.properties", self.worker)
        connector = self.binwake.folder / f"{self.name}.json"
        connector.write_text(json.dumps({"name": self.name, "config": self.config}, indent=2))
        return self.binwake(*arguments, worker, connector, **options)

    def catch_up(self, *arguments, **options):
        return self.start("--until-caught-up", *arguments, **options)

    def printed(self, run, table):
        topic = f"{self.name}.{self.name}.{table}"
        return [line["value"] for line in run.lines if line["topic"] == topic and line["value"]]

    def published(self, table):
        records = self.kafka.read(f"{self.name}.{self.name}.{table}")
        return [json.loads(record.value) for record in records if record.value]

    @property
    def state_file(self):
        return self.binwake.folder / ".local/state/binwake" / f"{self.name}.stdout.sqlite"

    def cascade_indexes(self):
        return list(self.state_file.parent.glob(f"{self.name}.*cascades"))

    def state(self, sql):
        with closing(sqlite3.connect(self.state_file, isolation_level=None)) as database:
            return database.execute(sql).fetchall()

    @property
    def history_topic(self):
        return f"{self.name}-history"

    @property
    def offset_topic(self):
        return f"{self.name}-offset"

    def use_exactly_once(self):
        self.worker["exactly.once.source.support"] = "enabled"

    def offset(self):
        if self.kafka:
            values = [record.value for record in self.kafka.read(self.offset_topic)]
        else:
            values = [value for (value,) in self.state("SELECT value FROM offsets")]
        return json.loads(values[-1]) if values else None

    def snapshots(self):
        """The progress of each unfinished snapshot, as the stored offset has it."""
        return list(json.loads((self.offset() or {}).get("binwake_snapshots", "{}")).values())

    def has_stored_its_snapshot(self):
        offset = self.offset()
        return offset is not None and not offset.keys() & {"snapshot", "binwake_snapshots"}


def changes(events):
    """Each event's operation and the id of its row."""
    return [(event["op"], (event["after"] or event["before"])["id"]) for event in events]


def next_changes(made):
    return changes(made.printed(made.catch_up().ends(), "t"))
