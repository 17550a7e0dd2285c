"""A snapshot of 20M rows beside one of 2M. Usage: make bench-snapshot"""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.datasets import write_orders
from bench.engines import BROKER_JVM, Trial
from bench.measure import Result, summarise
from lab.kafka import Kafka
from lab.mysql import MySql

FACTOR = 10
COLUMNS = (
    "customer_id, status, quantity, total, weight, email, note, attributes, ship_on, created_at,"
    " updated_at"
)
VARIANTS = {
    "`minimal`, 1 thread": {},
    "`none`, 2 threads": {"snapshot.locking.mode": "none", "snapshot.max.threads": "2"},
}


def multiply_orders(mysql: MySql, rows: int) -> None:
    for copy in range(1, FACTOR):
        mysql.script(
            "SET sql_log_bin = 0;"
            f"INSERT INTO shop.orders SELECT id + {copy * rows}, {COLUMNS} FROM shop.orders"
            f" WHERE id <= {rows}"
        )


def measure(mysql: MySql, kafka: Kafka, folder: Path, rows: int, runs: int) -> dict[str, Result]:
    def run(settings: dict[str, str]) -> Result:
        trial = Trial(mysql, kafka, folder)
        trial.connector |= settings
        result = trial.run_binwake(rows)
        trial.discard()
        print(f"{rows:,} rows, {settings}: {result}", file=sys.stderr)
        return result

    return {
        name: summarise([run(settings) for _ in range(runs)]) for name, settings in VARIANTS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.snapshot_scale", description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000, help="of the smaller table")
    parser.add_argument("--runs", type=int, default=3, help="the table gives medians")
    options = parser.parse_args()
    rows = options.rows
    with (
        tempfile.TemporaryDirectory(prefix="binwake-bench-", dir="/var/tmp") as name,
        # Neither table fits in this buffer pool, so both are read in the same way.
        MySql(
            Path(name) / "mysql",
            [
                "--innodb-buffer-pool-size=256M",
                "--innodb-redo-log-capacity=2G",
                "--innodb-flush-method=fsync",
            ],
        ) as mysql,
        Kafka(Path(name) / "kafka", BROKER_JVM) as kafka,
    ):
        write_orders(mysql, rows)
        # The broker's JVM compiles its hot paths here.
        Trial(mysql, kafka, Path(name)).run_binwake(rows)
        small = measure(mysql, kafka, Path(name), rows, options.runs)
        multiply_orders(mysql, rows)
        large = measure(mysql, kafka, Path(name), FACTOR * rows, options.runs)

    print("| Snapshot | Rows | Seconds | Rows/s | Peak MiB |")
    print("|---|---|---|---|---|")
    for variant in VARIANTS:
        for count, result in ((rows, small[variant]), (FACTOR * rows, large[variant])):
            rate = result.rows_per_second
            print(
                f"| {variant} | {count:,} | {count / rate:.1f} | {rate:,.0f} |"
                f" {result.peak_mib:.0f} |"
            )
        time = FACTOR * small[variant].rows_per_second / large[variant].rows_per_second
        memory = large[variant].peak_mib / small[variant].peak_mib
        print(f"| | **ratio** | **{time:.1f} times** | | **{memory:.2f} times** |")


main()
