"""What connectors cost while nothing happens. Usage: make bench-idle [BENCH_FLAGS=--debezium]"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from bench.measure import usage_of
from lab.connect import Connect, connector_config, worker_config
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.process import wait_for
from lab.serve import Worker

CONNECTORS = 50
SETTLING_SECONDS = 30
PERIODS = 3
PERIOD_SECONDS = 20
FIRST_REPLICA_ID = 100


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def add_connectors(host: Worker | Connect, mysql: MySql, kafka: Kafka | None, label: str) -> None:
    for number in range(CONNECTORS):
        config = connector_config(mysql, kafka, f"{label}{number}", FIRST_REPLICA_ID + number)
        host.add(config | {"database.include.list": f"shop{number}"})

    def are_all_reading() -> bool:
        dumps = "SELECT COUNT(*) FROM information_schema.processlist WHERE command LIKE '%Dump%'"
        return bool(mysql.query(dumps)[0][0] >= CONNECTORS)

    wait_for("every connector's stream", are_all_reading, 600)


def measure(host: Worker | Connect, mysql: MySql, kafka: Kafka | None, label: str) -> str:
    with host:
        add_connectors(host, mysql, kafka, label)
        time.sleep(SETTLING_SECONDS)
        pid = host.process.pid if host.process else 0
        shares = []
        for _ in range(PERIODS):
            before = usage_of(pid)[0]
            time.sleep(PERIOD_SECONDS)
            shares.append(100 * (usage_of(pid)[0] - before) / PERIOD_SECONDS)
        statuses = host.request("GET", "/connectors?expand=status").values()
        if [each["status"]["tasks"][0]["state"] for each in statuses] != ["RUNNING"] * CONNECTORS:
            raise RuntimeError(f"not every connector runs:\n{host.log.read_text()[-3000:]}")
        threads = len(list(Path(f"/proc/{pid}/task").iterdir()))
        cpu = f"{median(shares):.2f} ({min(shares):.2f} to {max(shares):.2f})"
        return f"{resident_mib(pid):.0f} | {usage_of(pid)[1]:.0f} | {cpu} | {threads}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debezium", action="store_true", help="measure Kafka Connect too")
    with_debezium = parser.parse_args().debezium
    with (
        tempfile.TemporaryDirectory() as name,
        MySql(Path(name) / "mysql", ["--max-connections=500"]) as mysql,
        Kafka(Path(name) / "kafka") as kafka,
    ):
        folder = Path(name)
        for number in range(CONNECTORS):
            mysql.script(
                f"CREATE DATABASE shop{number}; USE shop{number};"
                "CREATE TABLE t (id SERIAL PRIMARY KEY); INSERT INTO t VALUES ()"
            )
        hosts: list[tuple[str, Worker | Connect, Kafka | None]] = [
            ("cluster", Worker(folder / "cluster", worker_config(kafka, "cluster")), kafka),
            ("alone", Worker(folder / "alone", {}), None),
        ]
        if with_debezium:
            connect = Connect(folder / "connect", worker_config(kafka, "connect"), jvm=["-Xmx4g"])
            hosts.append(("debezium", connect, kafka))
        print(f"| {CONNECTORS} connectors | MiB | Peak MiB | % of a core (range) | Threads |")
        print("|---|---|---|---|---|")
        for label, host, sink in hosts:
            print(f"| {label} | {measure(host, mysql, sink, label)} |", flush=True)
            # A reader that was killed is listed until its next heartbeat fails.
            time.sleep(5)


if __name__ == "__main__":
    main()
