"""Runs each program on the same config files, from the same offset, into the same broker."""

import itertools
import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from confluent_kafka.cimpl import NewTopic

from bench.measure import Gauge, Result, usage_of
from lab.binwake import BINWAKE
from lab.connect import Connect, connector_config, worker_config
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.process import wait_for, write_properties

# What Kafka's own connect-distributed.sh passes.
CONNECT_JVM = ("-Xms256M", "-Xmx2G", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20")
BROKER_JVM = ("-Xms1G", "-Xmx1G", "-XX:+UseG1GC")
NUMBERS = itertools.count(1)


@dataclass(frozen=True)
class Settings:
    """What is set beside the addresses and names."""

    worker: dict[str, str] = field(default_factory=dict)
    connector: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Settings") -> "Settings":
        return Settings(self.worker | other.worker, self.connector | other.connector)


DEFAULTS = Settings({"offset.flush.interval.ms": "60000"}, {"database.include.list": "shop"})
TUNING = Settings(
    {
        "producer.batch.size": "1000000",
        "producer.linger.ms": "20",
        "producer.compression.type": "lz4",
    },
    {"max.batch.size": "8192", "max.queue.size": "32768", "poll.interval.ms": "10"},
)
NO_SCHEMAS = Settings(
    {"key.converter.schemas.enable": "false", "value.converter.schemas.enable": "false"}
)
EXACTLY_ONCE = Settings({"exactly.once.source.support": "enabled"})
TUNED = DEFAULTS | TUNING | NO_SCHEMAS


@dataclass(frozen=True)
class Running:
    pid: int
    # Raises if the program has failed.
    check: Callable[[], None]


@dataclass
class Trial:
    """One connector, with an offset and a history of its own."""

    mysql: MySql
    kafka: Kafka
    parent: Path
    settings: Settings = TUNED
    tables: Sequence[str] = ("orders",)
    # Trials that are given the same one share their tables' topics.
    prefix: str = ""
    binary: str = BINWAKE
    number: int = field(default_factory=lambda: next(NUMBERS))

    def __post_init__(self) -> None:
        self.name = f"trial{self.number}"
        self.prefix = self.prefix or self.name
        self.topics = [f"{self.prefix}.shop.{table}" for table in self.tables]
        self.folder = self.parent / self.name
        self.folder.mkdir()
        self.worker = worker_config(self.kafka, self.name) | self.settings.worker
        self.connector = connector_config(self.mysql, self.kafka, self.name, 100 + self.number)
        self.connector |= self.settings.connector | {"topic.prefix": self.prefix}
        self._create_topics()

    def start_before_the_workload(self) -> None:
        """Stores an offset and a history, from which either program then streams."""
        self.catch_up("--set", "snapshot.mode=no_data")

    def catch_up(self, *options: str) -> None:
        command = [*self.command(), "--until-caught-up", *options]
        subprocess.run(command, check=True, capture_output=True)

    @contextmanager
    def binwake(self) -> Iterator[Running]:
        log = self.folder / "binwake.log"
        with log.open("wb") as out, subprocess.Popen(self.command(), stderr=out) as process:

            def check() -> None:
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())

            try:
                yield Running(process.pid, check)
            finally:
                process.terminate()

    @contextmanager
    def debezium(self) -> Iterator[Running]:
        with Connect(self.folder, self.worker, CONNECT_JVM) as connect:
            assert connect.process is not None
            connect.add(self.connector)
            yield Running(connect.process.pid, lambda: connect.raise_if_failed(self.name))

    def measure(self, program: AbstractContextManager[Running], rows: int) -> Result:
        gauge = Gauge(self.kafka, self.topics)
        with program as running:
            rate, first_record = gauge.watch(rows, running.check)
            result = Result(rate, *usage_of(running.pid), first_record)
        # The end of each Kafka transaction takes an offset too.
        if EXACTLY_ONCE.worker.items().isdisjoint(self.worker.items()):
            gauge.require_exactly(rows)
        return result

    def run_binwake(self, rows: int) -> Result:
        return self.measure(self.binwake(), rows)

    def compare(self) -> int:
        """After Debezium has streamed: how many records are equal. Any other is a failure."""
        done = subprocess.run([*self.command("compare"), "--json"], capture_output=True, text=True)
        if done.returncode != 0 or json.loads(done.stdout)["departures"]:
            raise RuntimeError(done.stdout + done.stderr)
        return int(json.loads(done.stdout)["equal"])

    def discard(self) -> None:
        """Frees the broker's disk, unless the topics are shared."""
        if self.prefix == self.name:
            self.kafka.delete(*self.topics)

    def command(self, verb: str = "run") -> list[str]:
        worker = write_properties(self.folder / "worker.properties", self.worker)
        connector = self.folder / "connector.json"
        connector.write_text(json.dumps(self.connector))
        return [self.binary, verb, str(worker), str(connector), "--state-dir", str(self.folder)]

    def _create_topics(self) -> None:
        at_once = 500
        existing = self.kafka.topics()
        missing = [NewTopic(topic, 1, 1) for topic in self.topics if topic not in existing]
        for first in range(0, len(missing), at_once):
            creations = self.kafka.admin.create_topics(missing[first : first + at_once])
            for creation in creations.values():
                creation.result()
        wait_for("the new topics", lambda: set(self.topics) <= set(self.kafka.topics()), 300)
