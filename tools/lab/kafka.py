"""A one-node Kafka cluster."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from confluent_kafka import KafkaException

from lab.cache import kafka_libs
from lab.process import Server, free_port, write_properties
from lab.topics import Topics

CLUSTER_ID = "Ymlud2FrZS1sYWItMDAwMQ"
# Starts fast and stays small; the benchmark passes the JVM's own defaults instead.
LIGHT_JVM = ("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def java(
    main_class: str, *arguments: str, jvm: Sequence[str] = LIGHT_JVM, libs: Path | None = None
) -> list[str]:
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *jvm, quiet, "-cp", f"{libs or kafka_libs()}/*", main_class, *arguments]


class Kafka(Server, Topics):
    def __init__(
        self, folder: Path, jvm: Sequence[str] = LIGHT_JVM, libs: Path | None = None, port: int = 0
    ) -> None:
        Server.__init__(self, folder)
        Topics.__init__(self, f"127.0.0.1:{port or free_port()}")
        self.jvm = jvm
        self.libs = libs
        self.format_options: list[str] = []
        controller = f"127.0.0.1:{free_port()}"
        self.settings = {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "log.dirs": str(folder / "data"),
            "log.index.size.max.bytes": "262144",
            "group.initial.rebalance.delay.ms": "0",
            "offsets.topic.num.partitions": "1",
            "offsets.topic.replication.factor": "1",
            "transaction.state.log.replication.factor": "1",
            "transaction.state.log.min.isr": "1",
        }

    def command(self) -> Sequence[str]:
        return java(
            "kafka.Kafka", str(self.folder / "server.properties"), jvm=self.jvm, libs=self.libs
        )

    def is_ready(self) -> bool:
        try:
            return bool(self.admin.list_topics(timeout=0.5).brokers)
        except KafkaException:
            return False

    def start(self) -> None:
        properties = write_properties(self.folder / "server.properties", self.settings)
        if not (self.folder / "data").exists():
            options = ["format", "-t", CLUSTER_ID, "-c", str(properties), *self.format_options]
            formatter = java("kafka.tools.StorageTool", *options, libs=self.libs)
            subprocess.run(formatter, check=True, capture_output=True)
        super().start()
