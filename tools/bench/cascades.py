"""What the cascade index costs. Usage: make bench-cascades [BENCH_FLAGS="--rows 1000000"]"""

import argparse
import random
import shutil
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.engines import TUNED, Settings, Trial
from bench.measure import Result, summarise, time_command
from bench.stage import Stage, open_stage
from lab.mysql import MySql

CHILDREN_PER_PARENT = 10
# In each transaction. It also deletes one parent.
INSERTS, UPDATES, MOVES = 90, 5, 5
LOAD_BATCH = 100_000
SCHEMA = f"""
CREATE DATABASE shop; USE shop;
CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(120) NOT NULL);
CREATE TABLE orders (
  id BIGINT AUTO_INCREMENT PRIMARY KEY, customer_id INT NOT NULL, quantity SMALLINT NOT NULL,
  total DECIMAL(12,2) NOT NULL, note VARCHAR(255), created_at DATETIME(6) NOT NULL);
CREATE DATABASE util; CREATE TABLE util.n (i INT PRIMARY KEY);
SET cte_max_recursion_depth = {LOAD_BATCH};
INSERT INTO util.n WITH RECURSIVE s(i) AS (
  SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < {LOAD_BATCH}) SELECT i FROM s;
"""
FOREIGN_KEY = """
SET foreign_key_checks = 0; ALTER TABLE shop.orders ADD INDEX (customer_id),
  ADD FOREIGN KEY (customer_id) REFERENCES shop.customers (id) ON DELETE CASCADE;
"""


@dataclass(frozen=True)
class Backlog:
    logged_orders: int
    cascaded_orders: int


def insert_orders(count: int, first_parent: int, parents: int, seed: int) -> str:
    parent = f"{first_parent} + CRC32(CONCAT({seed}, '-', i)) % {parents - first_parent + 1}"
    return (
        "INSERT INTO shop.orders (customer_id, quantity, total, note, created_at)"
        f" SELECT {parent}, i % 9, i / 7, MD5(i), NOW(6) FROM util.n WHERE i <= {count}"
    )


def load(mysql: MySql, rows: int, parents: int) -> None:
    customers = [
        f"INSERT INTO shop.customers SELECT {done} + i, CONCAT(i, '@example.com') FROM util.n"
        f" WHERE i <= {parents - done};"
        for done in range(0, parents, LOAD_BATCH)
    ]
    orders = [
        insert_orders(rows - done, 1, parents, done) + ";" for done in range(0, rows, LOAD_BATCH)
    ]
    mysql.script("".join(["SET sql_log_bin = 0;", SCHEMA, *customers, *orders, FOREIGN_KEY]))


def write_backlog(mysql: MySql, rows: int, parents: int, transactions: int) -> Backlog:
    """The parents that are deleted get no new children."""
    chance = random.Random(1)
    logged = cascaded = 0

    def some_orders(count: int) -> str:
        return f"id IN ({', '.join(str(chance.randint(1, rows)) for _ in range(count))})"

    with mysql.connect() as connection, connection.cursor() as cursor:
        for number in range(1, transactions + 1):
            parent = chance.randint(transactions + 1, parents)
            connection.begin()
            for sql in (
                insert_orders(INSERTS, transactions + 1, parents, -number),
                f"UPDATE shop.orders SET quantity = quantity + 1 WHERE {some_orders(UPDATES)}",
                f"UPDATE shop.orders SET customer_id = {parent} WHERE {some_orders(MOVES)}",
            ):
                logged += cursor.execute(sql)
            cascaded += cursor.execute(f"SELECT 1 FROM shop.orders WHERE customer_id = {number}")
            cursor.execute(f"DELETE FROM shop.customers WHERE id = {number}")
            connection.commit()
    return Backlog(logged, cascaded)


def new_trial(stage: Stage, mysql: MySql, cascades: str) -> Trial:
    """All its state is in its folder, so that a copy of that starts from the same offset."""
    trial = stage.trial(mysql, TUNED | Settings(connector={"foreign.key.cascades": cascades}))
    trial.worker = {"bootstrap.servers": stage.kafka.address} | TUNED.worker
    trial.connector = {key: text for key, text in trial.connector.items() if "history" not in key}
    return trial


def index_mib(folder: Path) -> float:
    files = [each for each in folder.glob("*.cascades/**/*") if each.is_file()]
    return sum(each.stat().st_size for each in files) / 2**20


def stream(trial: Trial, backlog: Backlog, records: int) -> Result:
    """Its rate counts only the log's changes, so that the derived records add nothing to it."""
    saved = trial.folder.with_suffix(".saved")
    if saved.exists():
        shutil.rmtree(trial.folder)
        shutil.copytree(saved, trial.folder)
    else:
        shutil.copytree(trial.folder, saved)
    result = trial.run_binwake(records)
    print(f"{trial.connector['foreign.key.cascades']}: {result}", file=sys.stderr)
    rate = result.rows_per_second * backlog.logged_orders / records
    return Result(rate, result.cpu_seconds, result.peak_mib)


def print_streams(results: dict[str, list[Result]]) -> None:
    plain = summarise(results["ignore"]).rows_per_second
    print("| `foreign.key.cascades` | Changes/s (range) | Of `ignore` | CPU s | Peak MiB |")
    print("|---|---|---|---|---|")
    for setting, runs in results.items():
        middle, rates = summarise(runs), [each.rows_per_second for each in runs]
        print(
            f"| `{setting}` | {middle.rows_per_second:,.0f}"
            f" ({min(rates):,.0f} to {max(rates):,.0f})"
            f" | {middle.rows_per_second / plain:.2f} | {middle.cpu_seconds:.1f}"
            f" | {middle.peak_mib:.0f} |"
        )


def measure(stage: Stage, mysql: MySql, rows: int, transactions: int) -> None:
    parents = max(rows // CHILDREN_PER_PARENT, 2 * transactions)
    print(f"Loading {rows:,} rows", file=sys.stderr)
    load(mysql, rows, parents)
    plain, indexed = (new_trial(stage, mysql, each) for each in ("ignore", "publish"))
    plain.start_before_the_workload()
    # The broker's JVM also compiles its hot paths here.
    snapshot = time_command([*indexed.command(), "--until-caught-up"], rows + parents)
    disk_mib = index_mib(indexed.folder)
    print(
        f"The snapshot of {rows:,} children and {parents:,} parents:"
        f" {snapshot.rows_per_second:,.0f} rows/s, with a peak of {snapshot.peak_mib:.0f} MiB."
        f" The index takes {disk_mib:.1f} MiB, or {disk_mib * 2**20 / rows:.0f} bytes a row.",
        flush=True,
    )

    backlog = write_backlog(mysql, rows, parents, transactions)
    # A delete has a tombstone.
    with_derived = backlog.logged_orders + 2 * backlog.cascaded_orders
    results = defaultdict(list)
    for _ in range(stage.runs):
        results["ignore"].append(stream(plain, backlog, backlog.logged_orders))
        results["publish"].append(stream(indexed, backlog, with_derived))
    print(
        f"{backlog.logged_orders:,} changes in the log, and {backlog.cascaded_orders:,} cascaded"
        f" deletes. The index then takes {index_mib(indexed.folder):.1f} MiB.\n"
    )
    print_streams(results)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.cascades", description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the child table")
    parser.add_argument("--transactions", type=int, default=10_000, help="each has 100 changes")
    parser.add_argument("--runs", type=int, default=3, help="the table gives medians")
    options = parser.parse_args()
    with open_stage(options.runs, with_debezium=False) as stage, stage.mysql() as mysql:
        measure(stage, mysql, options.rows, options.transactions)


if __name__ == "__main__":
    main()
