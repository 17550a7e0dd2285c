"""A snapshot of 20M rows beside one of 2M. Usage: make bench-snapshot"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Mapping

from bench import report
from bench.datasets import write_orders
from bench.measure import Result
from bench.stage import Stage, open_stage
from lab.mysql import MySql

FACTOR = 10
COLUMNS = (
    "customer_id, status, quantity, total, weight, email, note, attributes, ship_on, created_at,"
    " updated_at"
)
# Neither table fits in this buffer pool, so both are read in the same way.
SERVER_OPTIONS = (
    "--innodb-buffer-pool-size=256M",
    "--innodb-redo-log-capacity=2G",
    "--innodb-flush-method=fsync",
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


def run_snapshot(stage: Stage, mysql: MySql, rows: int, settings: dict[str, str]) -> Result:
    trial = stage.trial(mysql)
    trial.connector |= settings
    result = trial.run_binwake(rows)
    trial.discard()
    print(f"{rows:,} rows, {settings}: {result}", file=sys.stderr)
    return result


def measure(
    stage: Stage, servers: Mapping[int, MySql], settings: dict[str, str]
) -> dict[int, list[Result]]:
    """The sizes take turns, so that a machine whose speed drifts favours neither."""
    results: dict[int, list[Result]] = defaultdict(list)
    for _ in range(stage.runs):
        for rows, mysql in servers.items():
            results[rows].append(run_snapshot(stage, mysql, rows, settings))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.snapshot_scale", description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000, help="of the smaller table")
    parser.add_argument("--runs", type=int, default=3, help="the table gives medians")
    options = parser.parse_args()
    rows = options.rows
    with (
        open_stage(options.runs, with_debezium=False) as stage,
        MySql(stage.folder / "small", SERVER_OPTIONS) as small,
        MySql(stage.folder / "large", SERVER_OPTIONS) as large,
    ):
        write_orders(large, rows)
        multiply_orders(large, rows)
        write_orders(small, rows)
        # The broker's JVM compiles its hot paths here.
        run_snapshot(stage, small, rows, {})
        servers = {rows: small, FACTOR * rows: large}
        results = {name: measure(stage, servers, each) for name, each in VARIANTS.items()}
    report.print_scaling(results)


main()
