"""From a commit to a consumer, at 1,000 single-row transactions a second."""

import json
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from multiprocessing import get_context
from statistics import quantiles

from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from bench.engines import DEFAULTS, NO_SCHEMAS, Settings, Trial
from bench.stage import DEBEZIUM, Stage
from lab.mysql import MySql
from lab.topics import Topics

ROWS_PER_SECOND = 1000
ROWS_PER_RUN = 10_000
# So many runs come first and are not counted, since a JVM starts slowly.
WARM_UP_RUNS = 1
SETTINGS = {
    "Defaults": DEFAULTS | NO_SCHEMAS,
    "`linger.ms=0`, `poll.interval.ms=1`": DEFAULTS
    | NO_SCHEMAS
    | Settings({"producer.linger.ms": "0"}, {"poll.interval.ms": "1"}),
}


@dataclass(frozen=True)
class Latency:
    p50_millis: float
    p99_millis: float


def measure_latency(stage: Stage) -> dict[str, dict[str, list[Latency]]]:
    """By settings, and then by program."""
    results: dict[str, dict[str, list[Latency]]] = defaultdict(dict)
    with stage.mysql() as mysql:
        mysql.script(
            "CREATE DATABASE shop;"
            "CREATE TABLE shop.ticks (id BIGINT AUTO_INCREMENT PRIMARY KEY, sent BIGINT, note TEXT)"
        )
        for title, settings in SETTINGS.items():
            for program in stage.programs:
                trial = stage.trial(mysql, settings, ["ticks"], program=program)
                trial.start_before_the_workload()
                with trial.debezium() if program == DEBEZIUM else trial.binwake():
                    results[title][program] = _follow(trial, stage.runs)
                print(f"Latency, {title}, {program}: {results[title][program]}", file=sys.stderr)
    return results


def _follow(trial: Trial, runs: int) -> list[Latency]:
    rows = (WARM_UP_RUNS + runs) * ROWS_PER_RUN
    # In a process of its own, so that the writer never makes it wait for the interpreter.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        delays = pool.submit(_consume, trial.kafka.address, trial.topics[0], 1 + rows)
        _write(trial.mysql, 1)
        while trial.kafka.count(trial.topics[0]) == 0:
            time.sleep(0.2)
        _write(trial.mysql, rows)
        counted = delays.result()[-runs * ROWS_PER_RUN :]
    cuts = [
        quantiles(counted[first : first + ROWS_PER_RUN], n=100)
        for first in range(0, len(counted), ROWS_PER_RUN)
    ]
    return [Latency(each[49], each[98]) for each in cuts]


def _write(mysql: MySql, rows: int) -> None:
    with mysql.connect() as connection, connection.cursor() as cursor:
        start = time.monotonic()
        for number in range(rows):
            time.sleep(max(0, start + number / ROWS_PER_SECOND - time.monotonic()))
            cursor.execute(
                f"INSERT INTO shop.ticks (sent, note) VALUES ({time.time_ns()}, SHA2(RAND(), 256))"
            )
    if time.monotonic() - start > 1 + 1.05 * rows / ROWS_PER_SECOND:
        raise RuntimeError(f"MySQL does not take {ROWS_PER_SECOND} rows a second here")


def _consume(address: str, topic: str, rows: int) -> list[float]:
    """Milliseconds from just before each INSERT to its record's arrival."""
    arrivals: list[tuple[int, bytes]] = []
    with closing(Topics(address).consumer()) as consumer:
        consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
        while len(arrivals) < rows:
            message = consumer.poll(120)
            if message is None:
                raise TimeoutError(f"{topic} has {len(arrivals)} records of {rows}")
            if not message.error():
                arrivals.append((time.time_ns(), message.value() or b""))
    return [(at - json.loads(value)["after"]["sent"]) / 1e6 for at, value in arrivals]
