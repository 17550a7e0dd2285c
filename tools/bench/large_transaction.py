"""Peak memory while one transaction of 2 GB streams. Usage: make bench-memory"""

import tempfile
from pathlib import Path

from bench.measure import time_command
from lab.binwake import BINWAKE
from lab.mysql import MySql

ROWS = 1_000_000
WORKLOAD = f"""
CREATE DATABASE big; USE big;
CREATE TABLE t (id INT PRIMARY KEY, v TEXT) ENGINE = BLACKHOLE;
CREATE TABLE n (i INT);
INSERT INTO n WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 999)
  SELECT i FROM s;
INSERT INTO t SELECT a.i * 1000 + b.i, REPEAT('x', {2**31 // ROWS}) FROM n a, n b;
"""


def main() -> None:
    with (
        tempfile.TemporaryDirectory(prefix="binwake-bench-", dir="/var/tmp") as folder,
        MySql(Path(folder)) as mysql,
    ):
        start = mysql.position()
        mysql.script(WORKLOAD)
        logged = sum(row[1] for row in mysql.query("SHOW BINARY LOGS"))
        command = [BINWAKE, "tail", f"{mysql.url}/big", "--from", start, "--until-caught-up"]
        result = time_command(command, ROWS)
    print(f"One transaction of {logged / 2**20:,.0f} MiB: peak memory {result.peak_mib:.0f} MiB")


main()
