"""Starts a private MySQL, changes some rows, and shows them streaming out of `binwake tail`."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lab.binwake import BINWAKE
from lab.mysql import PASSWORD, USER, MySql

SETUP = """
CREATE DATABASE shop;
CREATE TABLE shop.orders (id INT PRIMARY KEY, item VARCHAR(20), total DECIMAL(8,2));
INSERT INTO shop.orders VALUES (1, 'kettle', 39.90);
"""
# Each statement, with the number of events that it gives.
STEPS = [
    ("INSERT INTO orders VALUES (2, 'teapot', 24.50)", 1),
    ("UPDATE orders SET total = 19.99 WHERE id = 2", 1),
    ("ALTER TABLE orders ADD shipped_at DATETIME", 0),
    ("UPDATE orders SET shipped_at = '2030-01-02 09:30' WHERE id = 1", 1),
    ("DELETE FROM orders WHERE id = 2", 1),
]


def brief(line: str) -> str:
    event = json.loads(line)
    return "  " + json.dumps({part: event[part] for part in ("op", "before", "after")})


def show(mysql: MySql) -> None:
    mysql.script(SETUP)
    arguments = ["tail", f"mysql://{USER}@127.0.0.1:{mysql.port}/shop", "--from", "snapshot"]
    print(f"\n$ build/binwake {' '.join(arguments)}")
    with subprocess.Popen(
        [BINWAKE, *arguments], env={"MYSQL_PWD": PASSWORD}, stdout=subprocess.PIPE, text=True
    ) as tail:
        assert tail.stdout is not None
        try:
            first = tail.stdout.readline()
            time.sleep(0.5)
            print(f"\nThe row that was there, as one whole event:\n{first}")
            print("From here on, only op, before and after are shown.")
            for statement, events in STEPS:
                print(f"\nmysql> {statement};")
                mysql.script(f"USE shop; {statement}")
                for _ in range(events):
                    print(brief(tail.stdout.readline()))
                time.sleep(0.5)
            print()
        finally:
            tail.terminate()
            tail.wait()


def main() -> None:
    # So that the server is stopped and its folder removed then too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    print("Starting a private MySQL", flush=True)
    with (
        tempfile.TemporaryDirectory(prefix="binwake-demo-") as folder,
        MySql(Path(folder)) as mysql,
    ):
        show(mysql)
    print("The server is gone again. Next: build/binwake tail mysql://user@your-server/your-db")


if __name__ == "__main__":
    main()
