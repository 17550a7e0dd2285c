"""How time and memory grow with ten times the rows, the tables and the history."""

import sys
from collections import defaultdict
from collections.abc import Callable

from bench.datasets import many_tables, orders
from bench.engines import Trial
from bench.measure import Result, time_command
from bench.stage import Stage
from lab.mysql import MySql

FACTOR = 10

# Fills a new server to a size, and gives the trials whose runs are timed.
Preparation = Callable[[Stage, MySql, int], list[Trial]]


def _rows_to_stream(stage: Stage, mysql: MySql, rows: int) -> list[Trial]:
    trials = [stage.trial(mysql) for _ in range(stage.runs)]
    for trial in trials:
        trial.start_before_the_workload()
    orders(rows).write(mysql, rows)
    return trials


def _rows_to_snapshot(stage: Stage, mysql: MySql, rows: int) -> list[Trial]:
    orders(rows).write(mysql, rows)
    return [stage.trial(mysql) for _ in range(stage.runs)]


def _tables_to_snapshot(stage: Stage, mysql: MySql, count: int) -> list[Trial]:
    dataset = many_tables(10 * count, count)
    dataset.prepare(mysql)
    dataset.write(mysql, dataset.rows)
    return [stage.trial(mysql, tables=dataset.tables, prefix="shared") for _ in range(stage.runs)]


def _history_to_read(stage: Stage, mysql: MySql, records: int) -> list[Trial]:
    mysql.script("CREATE DATABASE shop; CREATE TABLE shop.orders (id INT PRIMARY KEY, n INT)")
    trial = stage.trial(mysql)
    trial.start_before_the_workload()
    change = "ALTER TABLE shop.orders ALTER n SET DEFAULT {};"
    mysql.script("".join(map(change.format, range(records))))
    trial.catch_up()
    return [trial] * stage.runs


def measure_scaling(stage: Stage, rows: int) -> dict[str, dict[int, list[Result]]]:
    """By subject, and then by size. Each run is timed from its launch to its exit."""
    subjects: dict[str, tuple[Preparation, int]] = {
        "Rows, streamed": (_rows_to_stream, rows // 5),
        "Rows, in a snapshot": (_rows_to_snapshot, rows // 5),
        "History records, at a start": (_history_to_read, rows // 500),
        "Tables, in a snapshot": (_tables_to_snapshot, 500),
    }
    results: dict[str, dict[int, list[Result]]] = defaultdict(dict)
    for title, (prepare, small) in subjects.items():
        for size in (small, FACTOR * small):
            with stage.mysql() as mysql:
                results[title][size] = [
                    time_command([*trial.command(), "--until-caught-up"], size)
                    for trial in prepare(stage, mysql, size)
                ]
            print(f"{title}, {size:,}: {results[title][size]}", file=sys.stderr)
    return results
