"""What a process has used, and how fast a topic filled."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import TopicPartition

from lab.kafka import Kafka


@dataclass(frozen=True)
class Result:
    rows_per_second: float
    cpu_seconds: float
    peak_mib: float


def usage_of(pid: int) -> tuple[float, float]:
    """CPU seconds and peak resident MiB of a running process, since its start."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    status = Path(f"/proc/{pid}/status").read_text()
    return cpu, int(status.split("VmHWM:")[1].split()[0]) / 1024


def time_command(command: Sequence[str], rows: int) -> Result:
    """Runs a command to its end, with its output thrown away. The rate includes its start."""
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak_mib = 0.0
    # The kernel's own figure for a child's peak includes the parent that it was forked from.
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        try:
            peak_mib = usage_of(process.pid)[1]
        except IndexError:
            break
        time.sleep(0.005)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{command[0]} exited with status {process.returncode}")
    return Result(rows / (time.monotonic() - started), usage.ru_utime + usage.ru_stime, peak_mib)


def watch_topic(kafka: Kafka, topic: str, rows: int, check: Callable[[], None]) -> float:
    """Rows a second at the broker, from the first sight of records to the last record."""
    consumer = kafka.consumer()
    first: tuple[float, int] | None = None
    last_check = time.monotonic()
    count = 0
    while count < rows:
        time.sleep(0.02)
        count = consumer.get_watermark_offsets(TopicPartition(topic, 0), timeout=30)[1]
        now = time.monotonic()
        if first is None and count > 0:
            first = (now, count)
        if now - last_check > 5:
            check()
            last_check = now
    consumer.close()
    if first is None or count != rows or first[1] == rows:
        raise RuntimeError(f"{topic} has {count} records of {rows}, or filled too fast to time")
    return (rows - first[1]) / (now - first[0])
