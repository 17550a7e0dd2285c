"""Starts two private MySQL servers, and shows binwake streaming the changes of one, keeping a
replica on the other, and verifying that replica."""

import io
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.binwake import BINWAKE
from lab.mysql import PASSWORD, USER, MySql
from lab.process import wait_for

SETUP = """
CREATE DATABASE shop;
CREATE TABLE shop.orders (id INT PRIMARY KEY, item VARCHAR(20), total DECIMAL(8,2), email TEXT);
INSERT INTO shop.orders VALUES (1, 'kettle', 39.90, 'ann@example.com');
"""
# Each statement, with the number of events that it gives.
STEPS = [
    ("INSERT INTO orders VALUES (2, 'teapot', 24.50, 'bo@example.com')", 1),
    ("UPDATE orders SET total = 19.99 WHERE id = 2", 1),
    ("ALTER TABLE orders ADD shipped_at DATETIME", 0),
    ("UPDATE orders SET shipped_at = '2030-01-02 09:30' WHERE id = 1", 1),
    ("DELETE FROM orders WHERE id = 2", 1),
]
LATER_ORDER = "INSERT INTO orders VALUES (3, 'mug', 0.99, 'cy@example.com', NULL)"
ORDERS = "SELECT * FROM shop.orders ORDER BY id"
HAS_TABLE = "SELECT 1 FROM information_schema.tables WHERE table_schema = 'shop'"


def brief(line: str) -> str:
    event = json.loads(line)["value"]
    return "  " + json.dumps({part: event[part] for part in ("op", "before", "after")})


class Demo:
    def __init__(self, folder: str, source: MySql, replica: MySql) -> None:
        self.source = source
        self.replica = replica
        self.source_url = f"mysql://{USER}@127.0.0.1:{source.port}/shop"
        self.replica_url = f"mysql://writer:{PASSWORD}@127.0.0.1:{replica.port}"
        # With this HOME, the saved position goes away with the servers.
        self.environment = {"MYSQL_PWD": PASSWORD, "HOME": folder}

    @contextmanager
    def running(self, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
        print(f"\n$ build/binwake {' '.join(arguments).replace(PASSWORD, '***')}")
        with subprocess.Popen(
            [BINWAKE, *arguments], env=self.environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield process
            finally:
                process.terminate()
                process.wait()

    def change(self, server: MySql, statement: str) -> None:
        print(f"\n{'source' if server is self.source else 'replica'}> {statement};")
        server.script(f"USE shop; {statement}")

    def stream(self) -> None:
        print("\n1. Stream the changes. With --to kafka://HOST:PORT, they would go to Kafka.")
        with self.running("run", self.source_url, "--mask", "shop.orders.email") as run:
            assert run.stdout is not None
            first = run.stdout.readline()
            time.sleep(0.5)
            print(f"\nThe row that was there, as one whole record:\n{first}")
            print("From here on, only op, before and after are shown.")
            for statement, events in STEPS:
                self.change(self.source, statement)
                for _ in range(events):
                    print(brief(run.stdout.readline()))
                time.sleep(0.5)
            print()

    def await_replica(self, run: "subprocess.Popen[str]") -> None:
        def is_equal() -> bool:
            if run.poll() is not None:
                sys.exit("binwake has stopped")
            has_table = self.replica.query(HAS_TABLE)
            return bool(has_table) and self.replica.query(ORDERS) == self.source.query(ORDERS)

        wait_for("the replica to catch up", is_equal)
        print(f"\nreplica> {ORDERS};")
        for row in self.replica.query(ORDERS):
            print("  " + " | ".join("NULL" if cell is None else str(cell) for cell in row))

    def verify(self, expected_status: int) -> None:
        with self.running("verify", self.source_url, self.replica_url) as run:
            print(run.communicate()[0], end="")
        if run.returncode != expected_status:
            sys.exit(f"verify has ended with status {run.returncode}, not {expected_status}")

    def replicate(self) -> None:
        print("\n2. Keep a replica on the second server.")
        with self.running("run", self.source_url, "--to", self.replica_url) as run:
            self.await_replica(run)
            self.change(self.source, LATER_ORDER)
            self.await_replica(run)
            print("\n3. Verify the replica while it is being kept.")
            self.verify(0)
            print("\nNow someone changes the replica by hand, and verify finds the row.")
            self.change(self.replica, "UPDATE orders SET total = 0 WHERE id = 3")
            self.verify(1)


def main() -> None:
    # So that the servers are stopped and their folder removed then too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # Keeps these lines in order with binwake's log, also in a pipe.
    assert isinstance(sys.stdout, io.TextIOWrapper)
    sys.stdout.reconfigure(line_buffering=True)
    print("Starting two private MySQL servers")
    with (
        tempfile.TemporaryDirectory(prefix="binwake-demo-") as folder,
        MySql(Path(folder, "source"), ["--binlog-row-metadata=FULL"]) as source,
        MySql(Path(folder, "replica"), ["--server-id=2"]) as replica,
    ):
        source.script(SETUP)
        replica.add_user("writer", "ALL")
        demo = Demo(folder, source, replica)
        demo.stream()
        demo.replicate()
    print("\nThe servers are gone again. Next: build/binwake run mysql://user@your-server/your-db")


if __name__ == "__main__":
    main()
