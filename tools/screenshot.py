"""Runs a few connectors under load, and writes the console's overview to docs/console.png."""

import itertools
import math
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from lab.binwake import ROOT
from lab.connect import connector_config, worker_config
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.serve import Worker, path_of

PICTURE = ROOT / "docs" / "console.png"
PICTURE_BYTES_MAX = 200_000
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Each connector has a database of its name. Its tables, with their usual rows in a second.
RATES = {
    "orders": {"orders": 420, "order_items": 1100, "shipments": 160},
    "payments": {"charges": 240, "refunds": 20},
    "inventory": {"stock": 600},
    "customers": {"addresses": 10},
    "reviews": {"reviews": 30},
}
TICK_SECONDS = 0.25
SEED_ROWS = 2000


@contextmanager
def open_chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    if program is None:
        raise RuntimeError("chromium is not on PATH. Run scripts/install-packages browser")
    with (
        sync_playwright() as playwright,
        closing(
            playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        ) as browser,
    ):
        yield browser


def insert(table: str, rows: int) -> str:
    return (
        f"INSERT INTO {table} (status, total) "
        f"SELECT 'new', RAND() * 200 FROM seed.numbers a, seed.numbers b LIMIT {rows}"
    )


def create_tables(mysql: MySql) -> None:
    numbers = ",".join(f"({number})" for number in range(SEED_ROWS))
    statements = [
        "CREATE DATABASE seed",
        "CREATE TABLE seed.numbers (n INT PRIMARY KEY)",
        f"INSERT INTO seed.numbers VALUES {numbers}",
    ]
    columns = "id BIGINT AUTO_INCREMENT PRIMARY KEY, status VARCHAR(20), total DECIMAL(8,2)"
    for database, tables in RATES.items():
        statements.append(f"CREATE DATABASE {database}")
        statements += [f"CREATE TABLE {database}.{table} ({columns})" for table in tables]
    statements += [insert("customers.addresses", 400_000), "ANALYZE TABLE customers.addresses"]
    mysql.script(";".join(statements))


def write_rows(mysql: MySql, stop: threading.Event) -> None:
    """Each database's load comes in waves of its own length."""
    with mysql.connect() as connection, connection.cursor() as cursor:
        while not stop.wait(TICK_SECONDS):
            for period, (database, tables) in enumerate(RATES.items(), start=7):
                swell = 1 + 0.5 * math.sin(time.monotonic() / period + period)
                for table, rate in tables.items():
                    rows = rate * TICK_SECONDS * swell * random.uniform(0.6, 1.4)
                    cursor.execute(insert(f"{database}.{table}", round(rows)))


@contextmanager
def busy_worker(folder: Path) -> Iterator[tuple[Worker, MySql]]:
    stop = threading.Event()
    with MySql(folder / "mysql") as mysql, Kafka(folder / "kafka") as kafka:
        create_tables(mysql)
        settings = worker_config(kafka, "cdc") | {"rest.sample.enable": "true"}
        with Worker(folder / "worker", settings) as worker:
            for name, replica_id in zip(RATES, itertools.count(100)):
                own = {"database.include.list": name, "snapshot.max.rows.per.second": "2000"}
                worker.add(connector_config(mysql, kafka, name, replica_id) | own)
            writer = threading.Thread(target=write_rows, args=(mysql, stop))
            writer.start()
            try:
                yield worker, mysql
            finally:
                stop.set()
                writer.join()


def play_incidents(worker: Worker, mysql: MySql) -> None:
    """Fills the two minutes that the small charts show."""
    time.sleep(60)
    worker.request("PUT", path_of("inventory", "/pause"))
    time.sleep(25)
    worker.request("PUT", path_of("inventory", "/resume"))
    mysql.script("SET binlog_format = STATEMENT; UPDATE reviews.reviews SET status = 'shown'")
    worker.await_health("reviews", "failed")
    time.sleep(45)


def take_picture(worker: Worker) -> None:
    with open_chromium() as browser:
        page = browser.new_page(viewport={"width": 1240, "height": 600}, device_scale_factor=1.25)
        page.goto(f"{worker.url}/ui/")
        page.get_by_role("progressbar").wait_for()
        picture = page.screenshot(full_page=True)
    if len(picture) > PICTURE_BYTES_MAX:
        sys.exit(f"The picture has {len(picture):,} bytes, and may have {PICTURE_BYTES_MAX:,}")
    PICTURE.write_bytes(picture)


def main() -> None:
    # So that the servers are stopped and their folder removed then too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    print("Running five connectors for two minutes", flush=True)
    with (
        tempfile.TemporaryDirectory(prefix="binwake-screenshot-") as folder,
        busy_worker(Path(folder)) as (worker, mysql),
    ):
        play_incidents(worker, mysql)
        take_picture(worker)
    print(f"Wrote {os.path.relpath(PICTURE)}")


if __name__ == "__main__":
    main()
