"""Usage: make bench-transforms [BENCH_FLAGS="--rows 200000 --runs 1"]"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from bench.datasets import write_orders
from bench.engines import BROKER_JVM, Trial
from bench.measure import Result, summarise
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.registry import Registry

UNWRAP_AND_ROUTE = {
    "transforms": "unwrap,route",
    "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
    "transforms.route.type": "org.apache.kafka.connect.transforms.RegexRouter",
    "transforms.route.regex": r"([^.]+)\.([^.]+)\.([^.]+)",
    # The same name again, which is the one that is watched.
    "transforms.route.replacement": "$1.$2.$3",
}


def measure(
    mysql: MySql, kafka: Kafka, registry: Registry, folder: Path, options: argparse.Namespace
) -> dict[str, list[Result]]:
    configs = {
        "Plain JSON": {},
        "ExtractNewRecordState and RegexRouter": UNWRAP_AND_ROUTE,
        "Avro": registry.confluent(),
    }
    turns = [(name, Trial(mysql, kafka, folder)) for _ in range(options.runs) for name in configs]
    for name, trial in turns:
        trial.connector |= configs[name]
        trial.start_before_the_workload()
    write_orders(mysql, options.rows)
    # The broker's JVM compiles its hot paths here.
    Trial(mysql, kafka, folder).run_binwake(options.rows)
    results = defaultdict(list)
    for name, trial in turns:
        results[name].append(trial.run_binwake(options.rows))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.transforms", description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5, help="the table gives medians")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="binwake-bench-") as name,
        MySql(Path(name) / "mysql", ["--innodb-buffer-pool-size=1G"]) as mysql,
        Kafka(Path(name) / "kafka", BROKER_JVM) as kafka,
        Registry(Path(name) / "registry") as registry,
    ):
        results = measure(mysql, kafka, registry, Path(name), options)
    plain = summarise(results["Plain JSON"]).rows_per_second
    print("| Records | Rows/s (range) | Of plain JSON | CPU s |\n|---|---|---|---|")
    for work, runs in results.items():
        middle = summarise(runs)
        rates = [each.rows_per_second for each in runs]
        print(
            f"| {work} | {middle.rows_per_second:,.0f} ({min(rates):,.0f} to {max(rates):,.0f})"
            f" | {middle.rows_per_second / plain:.0%} | {middle.cpu_seconds:.1f} |"
        )


main()
