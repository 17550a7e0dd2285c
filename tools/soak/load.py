"""A steady, light load: rows that are only added, rows that change, and DDL."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pymysql

from lab.mysql import MySql

DATABASE = "soak"
STOCK_ROWS = 2000
TICK_SECONDS = 0.1
ROWS_PER_TICK = 20
TICKS_PER_DDL = 50
TICKS_PER_LARGE = 500
# 12 MB, so that it does not fit in the 8 MiB that a transaction has in memory.
LARGE_ROWS, LARGE_ROW_BYTES = 600, 20_000


def create_tables(mysql: MySql) -> None:
    stock = ", ".join(f"({number}, 0)" for number in range(STOCK_ROWS))
    mysql.script(
        f"CREATE DATABASE {DATABASE}; USE {DATABASE};"
        "CREATE TABLE ledger (id BIGINT PRIMARY KEY AUTO_INCREMENT, amount INT, pad TEXT);"
        "CREATE TABLE stock (id INT PRIMARY KEY, amount INT);"
        f"INSERT INTO stock VALUES {stock}"
    )


def _entries(tick: int, count: int, size: int) -> str:
    rows = ", ".join([f"({tick}, REPEAT('x', {size}))"] * count)
    return f"INSERT INTO ledger (amount, pad) VALUES {rows}"


def _statements(tick: int) -> Iterator[str]:
    yield _entries(tick, ROWS_PER_TICK, 50)
    yield f"UPDATE stock SET amount = {tick} WHERE id % 400 = {tick % 400}"
    if tick % TICKS_PER_DDL == 0:
        yield f"ALTER TABLE ledger MODIFY amount INT DEFAULT {tick}"
        yield f"CREATE TABLE scratch{tick} (id INT PRIMARY KEY)"
        yield f"DROP TABLE scratch{tick}"
    if tick % TICKS_PER_LARGE == 0:
        yield _entries(tick, LARGE_ROWS, LARGE_ROW_BYTES)


def _write(mysql: MySql, done: threading.Event) -> None:
    ticks = itertools.count(1)
    while not done.wait(TICK_SECONDS):
        # What a fault cuts short may or may not commit: the tables are the judge in the end.
        with suppress(pymysql.OperationalError), mysql.connect() as link, link.cursor() as cursor:
            link.select_db(DATABASE)
            while not done.wait(TICK_SECONDS):
                for statement in _statements(next(ticks)):
                    cursor.execute(statement)


@contextmanager
def writing(mysql: MySql) -> Iterator[None]:
    done = threading.Event()
    writer = threading.Thread(target=_write, args=(mysql, done))
    writer.start()
    try:
        yield
        if not writer.is_alive():
            raise RuntimeError("the writer failed; see its trace above")
    finally:
        done.set()
        writer.join()
