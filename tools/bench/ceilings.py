"""The two rates that binwake cannot be expected to pass."""

import os
import struct
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from bench.engines import Running, Trial
from bench.measure import Result, time_command
from lab.binwake import ROOT
from lab.mysql import MySql

# More than the CPU's caches and a compressor's window hold.
SAMPLE_BYTES = 64 << 20


def run_dump(mysql: MySql, start: str, rows: int) -> Result:
    return time_command([str(ROOT / "build" / "dump_ceiling"), mysql.url, *start.split(":")], rows)


def save_sample(trial: Trial, rows: int, path: Path) -> None:
    """Keeps the first records of a trial that has run, equally many of each topic."""
    with closing(trial.kafka.consumer()) as consumer:
        consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING) for topic in trial.topics])
        found: dict[str, list[bytes]] = {topic: [] for topic in trial.topics}
        unfilled = set(found)
        while unfilled:
            message = consumer.poll(60)
            if message is None:
                raise TimeoutError(f"no more records in {min(unfilled)}")
            topic = message.topic() or ""
            if message.error() or topic not in unfilled:
                continue
            headers = [part for header in dict(message.headers() or []).items() for part in header]
            name = topic.removeprefix(trial.prefix)
            record = b"".join(map(_sized, [name, message.key(), message.value(), *headers, ""]))
            found[topic].append(record)
            count = len(found[topic]) * len(found)
            if count >= rows or (count * len(record) >= SAMPLE_BYTES and len(found) == 1):
                unfilled.remove(topic)
    # In the order in which the tables were written.
    run = 10
    with path.open("wb") as out:
        for first in range(0, len(found[trial.topics[0]]), run):
            for records in found.values():
                out.writelines(records[first : first + run])


@contextmanager
def producer(trial: Trial, sample: Path, rows: int) -> Iterator[Running]:
    """librdkafka with the trial's producer settings, and the guarantees that binwake asks for."""
    settings = {
        "bootstrap.servers": trial.kafka.address,
        "enable.idempotence": "true",
        "partitioner": "murmur2_random",
        "socket.nagle.disable": "true",
    }
    for key, value in trial.worker.items():
        if key.startswith("producer."):
            settings[key.removeprefix("producer.")] = value
    command = [str(ROOT / "build" / "producer_ceiling"), str(sample), trial.prefix, str(rows)]
    with subprocess.Popen([*command, *map("=".join, settings.items())]) as process:

        def check() -> None:
            # Its figures can be read only until it is waited for.
            end = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            if end is not None and end.si_status != 0:
                raise RuntimeError("producer_ceiling failed")

        yield Running(process.pid, check)


def _sized(part: str | bytes | None) -> bytes:
    data = part.encode() if isinstance(part, str) else part or b""
    return struct.pack("=I", len(data)) + data
