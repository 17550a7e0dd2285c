"""apply against MySQL's own replica, on one backlog. Usage: python -m bench.apply [--rows N]"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lab.binwake import BINWAKE
from lab.connect import connector_config, worker_config
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.process import write_properties

ROWS_PER_TRANSACTION = 100
# After the inserts, each row is updated once. Some of that is in transactions of one row.
CHANGES = """
SET sql_log_bin = 0;
DELIMITER //
CREATE PROCEDURE util.change_orders(total INT)
BEGIN
  DECLARE k INT DEFAULT 0;
  WHILE k < total DO
    UPDATE shop.orders SET quantity = quantity + 1, status = 'paid' WHERE id > k AND id <= k + 95;
    UPDATE shop.orders SET note = 'one' WHERE id = k + 96;
    UPDATE shop.orders SET note = 'two' WHERE id = k + 97;
    UPDATE shop.orders SET note = 'three' WHERE id = k + 98;
    DELETE FROM shop.orders WHERE id IN (k + 99, k + 100);
    SET k = k + 100;
  END WHILE;
END//
DELIMITER ;
SET sql_log_bin = 1;
CALL util.change_orders(@rows);
"""
# MySQL's defaults, where the lab's differ.
DURABLE = ["--server-id=2", "--innodb-flush-log-at-trx-commit=1", "--sync-binlog=1"]
CHECKSUM = (
    "SELECT COUNT(*), BIT_XOR(CRC32(CONCAT_WS('|', id, customer_id, status, quantity, total,"
    " weight, email, note, attributes, ship_on, created_at, updated_at))) FROM shop.orders"
)


def binwake(*arguments: object, binary: str = BINWAKE) -> None:
    command = [binary, *map(str, arguments), "--until-caught-up"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr)


def url_of(target: MySql) -> str:
    return f"mysql://root:@127.0.0.1:{target.port}"


def replicate(target: MySql, source: MySql) -> None:
    target.script(
        "CHANGE REPLICATION SOURCE TO source_host = '127.0.0.1', source_user = 'root',"
        f" source_port = {source.port}, source_auto_position = 1; START REPLICA"
    )
    target.query(f"SELECT WAIT_FOR_EXECUTED_GTID_SET('{source.executed_gtids()}')")


def write_config(folder: Path, source: MySql, kafka: Kafka) -> Path:
    own = {
        "database.include.list": "shop",
        "key.converter.schemas.enable": "false",
        "value.converter.schemas.enable": "false",
        "producer.compression.type": "lz4",
        "topic.creation.default.partitions": "3",
        "topic.creation.default.replication.factor": "1",
    }
    config = worker_config(kafka, "bench") | connector_config(source, kafka, "bench", 99) | own
    return write_properties(folder / "bench.properties", config)


def apply(binary: str, source: object, target: MySql) -> None:
    binwake("apply", source, "--to", url_of(target), binary=binary)


def one_round(folder: Path, rows: int, baseline: str) -> dict[str, float]:
    """Each way's seconds. The targets are alike, and only one runs at a time."""
    with MySql(folder / "source") as source, Kafka(folder / "kafka") as kafka:
        config = write_config(folder, source, kafka)
        ways: dict[str, Callable[[MySql], None]] = {
            "MySQL's replica": lambda target: replicate(target, source),
        }
        for name, binary in {"apply": BINWAKE, "Baseline": baseline}.items():
            if binary:
                ways[f"{name}, direct"] = partial(apply, binary, f"{source.url}/shop")
                ways[f"{name}, from Kafka"] = partial(apply, binary, config)
        targets = {way: MySql(folder / f"target{n}", DURABLE) for n, way in enumerate(ways)}
        # So that the rows come from the log, and not from a snapshot.
        binwake("run", config, "--state-dir", folder)
        for way in (way for way in ways if way.endswith("direct")):
            with targets[way] as target:
                ways[way](target)
                target.stop()

        orders = (Path(__file__).parent / "orders.sql").read_text()
        source.script(f"SET @transactions = {rows // ROWS_PER_TRANSACTION};\n{orders}")
        source.script(f"SET @rows = {rows};\n{CHANGES}")
        binwake("run", config, "--state-dir", folder)

        seconds = {}
        for way, catch_up in ways.items():
            with targets[way] as target:
                began = time.monotonic()
                catch_up(target)
                seconds[way] = time.monotonic() - began
                if target.query(CHECKSUM) != source.query(CHECKSUM):
                    raise RuntimeError(f"the table differs after {way}")
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--baseline", default="", help="another build, to take turns with this one")
    arguments = parser.parse_args()
    rounds = []
    for _ in range(arguments.rounds):
        folder = Path(tempfile.mkdtemp(prefix="binwake-bench-", dir="/var/tmp"))
        try:
            rounds.append(one_round(folder, arguments.rows, arguments.baseline))
        finally:
            shutil.rmtree(folder)

    print("| Way | Changes a second | Against MySQL's replica | Each round |\n|---|---|---|---|")
    for way in rounds[0]:
        rate = statistics.median(2 * arguments.rows / each[way] for each in rounds)
        ratios = [each["MySQL's replica"] / each[way] for each in rounds]
        listed = ", ".join(f"{ratio:.2f}" for ratio in ratios)
        print(f"| {way} | {rate:,.0f} | {statistics.median(ratios):.2f} | {listed} |")


main()
