"""What a process has used, and how fast topics filled."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from confluent_kafka import IsolationLevel, TopicPartition
from confluent_kafka.admin import OffsetSpec  # type: ignore[attr-defined]

from lab.kafka import Kafka

PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Result:
    rows_per_second: float
    cpu_seconds: float
    peak_mib: float
    # From the launch to the first record at the broker.
    first_record_seconds: float | None = None


def summarise(results: Sequence[Result]) -> Result:
    return Result(
        median(each.rows_per_second for each in results),
        median(each.cpu_seconds for each in results),
        median(each.peak_mib for each in results),
    )


def usage_of(pid: int) -> tuple[float, float]:
    """CPU seconds and peak resident MiB of a process, since its start. An ended one has no peak."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    _, _, peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")
    return cpu, int(peak.split()[0]) / 1024 if peak else 0


def time_command(command: Sequence[str], rows: int) -> Result:
    """Runs a command to its end, with its output thrown away. The rate includes its start."""
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak_mib = 0.0
    # The kernel's own figure for a child's peak includes the parent that it was forked from.
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        peak_mib = max(peak_mib, usage_of(process.pid)[1])
        time.sleep(0.005)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{command[0]} exited with status {process.returncode}")
    return Result(rows / (time.monotonic() - started), usage.ru_utime + usage.ru_stime, peak_mib)


class Gauge:
    """Times the records that come to some topics after it was made. They get equally many."""

    def __init__(self, kafka: Kafka, topics: Sequence[str]) -> None:
        self.kafka = kafka
        self.topics = topics
        self.ends_before = self._ends(topics)
        self.made = time.monotonic()

    def watch(self, rows: int, check: Callable[[], None]) -> tuple[float, float]:
        """Rows a second from the first sight of records, and the seconds until that sight."""
        # To ask about thousands of topics all the time would slow the broker.
        first_topic, last_topic = self.topics[:1], self.topics[-1:]
        seen = self._wait(lambda: self._count(first_topic), check, 0.005)
        began = time.monotonic()
        share = rows // len(self.topics)
        if seen >= rows:
            raise RuntimeError(f"{first_topic[0]} filled too fast to time")
        self._wait(lambda: self._count(last_topic, IsolationLevel.READ_COMMITTED) >= share, check)
        ended = time.monotonic()
        while self._count(self.topics) < rows:
            check()
            ended = time.monotonic()
        return (rows - seen) / (ended - began), began - self.made

    def require_exactly(self, rows: int) -> None:
        if (count := self._count(self.topics)) != rows:
            raise RuntimeError(f"{self.topics[0]} got {count} records, and not {rows}")

    def _count(
        self, topics: Sequence[str], level: IsolationLevel = IsolationLevel.READ_UNCOMMITTED
    ) -> int:
        return sum(end - self.ends_before[name] for name, end in self._ends(topics, level).items())

    def _ends(
        self, topics: Sequence[str], level: IsolationLevel = IsolationLevel.READ_UNCOMMITTED
    ) -> dict[str, int]:
        latest = OffsetSpec.latest()  # type: ignore[no-untyped-call]
        wanted = {TopicPartition(topic, 0): latest for topic in topics}
        answers = self.kafka.admin.list_offsets(wanted, isolation_level=level, request_timeout=120)
        return {partition.topic: answer.result().offset for partition, answer in answers.items()}

    @staticmethod
    def _wait(probe: Callable[[], int], check: Callable[[], None], period: float = 0.02) -> int:
        began = last_check = time.monotonic()
        while not (answer := probe()):
            if time.monotonic() - began > PATIENCE_SECONDS:
                raise TimeoutError(f"the records did not come within {PATIENCE_SECONDS} s")
            time.sleep(period)
            if time.monotonic() - last_check > 5:
                check()
                last_check = time.monotonic()
        return answer
