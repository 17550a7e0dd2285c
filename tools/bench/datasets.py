"""What the benchmarks write to MySQL. All of it goes to the database `shop`."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lab.mysql import MySql

ROWS_PER_TRANSACTION = 100


@dataclass(frozen=True)
class Dataset:
    rows: int
    tables: tuple[str, ...]
    # Makes `rows` changes, equally many in each table, and the last one in the last table.
    write: Callable[[MySql, int], None]
    # Runs before the connectors store their first offset.
    prepare: Callable[[MySql], None] = lambda _: None


def write_orders(mysql: MySql, rows: int) -> None:
    workload = (Path(__file__).parent / "orders.sql").read_text()
    mysql.script(f"SET @transactions = {rows // ROWS_PER_TRANSACTION};\n{workload}")


def orders(rows: int) -> Dataset:
    return Dataset(rows, ("orders",), write_orders)


def sysbench(rows: int) -> Dataset:
    """Each transaction updates one row."""

    def run(mysql: MySql, *arguments: str) -> None:
        server = ["--mysql-host=127.0.0.1", f"--mysql-port={mysql.port}", "--mysql-user=root"]
        command = ["sysbench", "oltp_update_non_index", *server, "--mysql-db=shop"]
        subprocess.run(
            [*command, "--table-size=10000", *arguments], check=True, capture_output=True
        )

    def prepare(mysql: MySql) -> None:
        mysql.script("CREATE DATABASE shop")
        run(mysql, "prepare")

    def write(mysql: MySql, count: int) -> None:
        run(mysql, f"--events={count}", "--time=0", "--threads=4", "--rand-type=uniform", "run")

    return Dataset(rows, ("sbtest1",), write, prepare)


def wide_updates(rows: int) -> Dataset:
    """Each update changes one column of 100, and so logs 200 values."""
    kinds = [
        ("INT", "CRC32(i + {n}) % 1000000"),
        ("VARCHAR(40)", "LEFT(SHA2(i + {n}, 256), 16)"),
        ("DECIMAL(12,2)", "CRC32(i * {n}) / 100"),
        ("DATETIME(3)", "'2024-01-01' + INTERVAL CRC32(i - {n}) % 9999999 SECOND"),
    ]
    columns = {n: kinds[n % len(kinds)] for n in range(2, 100)}
    stored = 5000

    def prepare(mysql: MySql) -> None:
        definitions = ", ".join(f"c{n} {kind}" for n, (kind, _) in columns.items())
        values = ", ".join(value.format(n=n) for n, (_, value) in columns.items())
        mysql.script(
            f"SET cte_max_recursion_depth = {stored}; CREATE DATABASE shop; USE shop;"
            f"CREATE TABLE wide (id INT PRIMARY KEY, version INT, {definitions});"
            f"INSERT INTO wide {_counting_to(stored)} SELECT i, 0, {values} FROM numbers"
        )

    def write(mysql: MySql, count: int) -> None:
        firsts = (done % stored + 1 for done in range(0, count, ROWS_PER_TRANSACTION))
        update = "UPDATE shop.wide SET version = version + 1 WHERE id BETWEEN {} AND {};"
        mysql.script("".join(update.format(n, n + ROWS_PER_TRANSACTION - 1) for n in firsts))

    return Dataset(rows, ("wide",), write, prepare)


def many_tables(rows: int, count: int) -> Dataset:
    """Transactions of 10 rows go to one table after another, round and round."""
    tables = tuple(f"t{number:05}" for number in range(count))
    per_transaction = 10

    def prepare(mysql: MySql) -> None:
        columns = "id BIGINT PRIMARY KEY, name VARCHAR(80), total DECIMAL(12,2), at DATETIME(6)"
        creations = "".join(f"CREATE TABLE {table} ({columns});" for table in tables)
        # A file for each table makes their creation several times as slow.
        mysql.script("SET GLOBAL innodb_file_per_table = 0")
        mysql.script(f"CREATE DATABASE shop; USE shop; {creations}")

    def write(mysql: MySql, total: int) -> None:
        for first in range(0, total // count, per_transaction):
            keys = range(first, first + per_transaction)
            values = ", ".join(f"({key}, SHA2(RAND(), 256), RAND() * 1e6, NOW(6))" for key in keys)
            mysql.script("".join(f"INSERT INTO shop.{table} VALUES {values};" for table in tables))

    return Dataset(rows, tables, write, prepare)


def large_values(rows: int) -> Dataset:
    """Each row has 30 kB of JSON and 32 kB of random bytes."""

    def prepare(mysql: MySql) -> None:
        item = "JSON_OBJECT('line', i, 'sku', LEFT(SHA2(i, 256), 24), 'price', i / 8e0)"
        mysql.script(
            "CREATE DATABASE shop; CREATE DATABASE util;"
            "CREATE TABLE shop.files (id INT PRIMARY KEY, document JSON, content MEDIUMBLOB);"
            f"CREATE TABLE util.sample {_counting_to(500)}"
            f" SELECT JSON_ARRAYAGG({item}) AS items FROM numbers"
        )

    def write(mysql: MySql, count: int) -> None:
        content = f"CONCAT({', '.join(['RANDOM_BYTES(1000)'] * 32)})"
        insert = (
            "INSERT INTO shop.files"
            f" SELECT {{0}}, JSON_OBJECT('id', {{0}}, 'items', items), {content} FROM util.sample;"
        )
        mysql.script("".join(insert.format(key) for key in range(count)))

    return Dataset(rows, ("files",), write, prepare)


def _counting_to(last: int) -> str:
    """Defines `numbers(i)` for the SELECT that follows."""
    return (
        f"WITH RECURSIVE numbers(i) AS (SELECT 1 UNION SELECT i + 1 FROM numbers WHERE i < {last})"
    )
