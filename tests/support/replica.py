"""A target for apply, either way of feeding it, and a comparison that shares no code with it."""

import re
from collections import Counter

from lab.mysql import PASSWORD, MySql
from support.connector import Connector
from support.judge import as_text, canonical_json, quoted

WRITER = "writer"
LOSSLESS = {
    "time.precision.mode": "structured",
    "value.converter.replace.null.with.default": "false",
    "skipped.operations": "none",
    "ddl.removed.rows": "delete",
    "topic.creation.default.partitions": "3",
    "topic.creation.default.replication.factor": "1",
    "offset.flush.interval.ms": "100",
}


class Target(MySql):
    def __init__(self, folder):
        own = ["--server-id=77", "--max-allowed-packet=256M", "--explicit-defaults-for-timestamp"]
        super().__init__(folder, own)

    def __enter__(self):
        super().__enter__()
        self.add_user(WRITER, "ALL")
        return self

    @property
    def writer_url(self):
        return f"mysql://{WRITER}:{PASSWORD}@127.0.0.1:{self.port}"


def stored_form(column, kind):
    if kind in ("float", "double"):
        return f"{column} * 1e0"
    if kind == "bit":
        return f"{column} + 0"
    return f"CAST({column} AS CHAR)" if kind == "json" else f"CAST({column} AS BINARY)"


def dump_rows(cursor, table):
    cursor.execute(f"SHOW COLUMNS FROM {table}")
    columns = sorted((row[0], re.match(r"\w+", as_text(row[1]))[0]) for row in cursor.fetchall())
    items = ", ".join(stored_form(quoted(name), kind) for name, kind in columns)
    cursor.execute(f"SELECT {items} FROM {table}")
    return Counter(
        tuple(
            (name, canonical_json(value) if kind == "json" and value else value)
            for (name, kind), value in zip(columns, row, strict=True)
        )
        for row in cursor.fetchall()
    )


def dump(mysql, database):
    """By table: its definition, and its rows as the bytes that the server holds."""
    tables = {}
    with mysql.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SET time_zone = '+00:00', sql_mode = ''")
        cursor.execute(f"SHOW FULL TABLES FROM {database} WHERE table_type = 'BASE TABLE'")
        for name, _ in cursor.fetchall():
            table = f"{database}.{quoted(name)}"
            cursor.execute(f"SHOW CREATE TABLE {table}")
            # Whether a column's character set is spelled out depends on how it was declared.
            noise = r" AUTO_INCREMENT=\d+| CHARACTER SET \w+(?= COLLATE)"
            tables[name] = (
                re.sub(noise, "", as_text(cursor.fetchone()[1])),
                dump_rows(cursor, table),
            )
    return tables


class Replica:
    """One database of a source, applied straight from it or else through Kafka."""

    def __init__(self, binwake, mysql, kafka, target, name, **settings):
        self.binwake, self.target, self.name = binwake, target, name
        self.made = Connector(binwake, mysql, kafka, name, LOSSLESS | settings)
        self.sql = self.made.sql

    def exactly_once(self):
        self.made.worker["exactly.once.source.support"] = "enabled"
        return self

    def on_target(self, script):
        self.target.script(f"CREATE DATABASE IF NOT EXISTS {self.name}; USE {self.name}; {script}")

    def select(self, sql):
        return self.target.query(sql.format(self.name))

    def start(self, *arguments):
        arguments = ("--to", self.target.writer_url, *arguments)
        if self.made.kafka:
            return self.made.command("apply", *arguments)
        return self.binwake("apply", f"{self.made.mysql.url}/{self.name}", *arguments)

    def apply(self, *arguments):
        return self.start("--until-caught-up", *arguments)

    def catch_up(self, *arguments):
        if self.made.kafka:
            self.made.catch_up().ends()
        return self.apply(*arguments)

    def differences(self, with_definitions=True):
        ours, theirs = dump(self.target, self.name), dump(self.made.mysql, self.name)
        if ours.keys() != theirs.keys():
            return [sorted(ours), sorted(theirs)]
        found = []
        for name, (definition, rows) in theirs.items():
            if with_definitions and ours[name][0] != definition:
                found.append((name, ours[name][0], definition))
            if ours[name][1] != rows:
                extra, missing = ours[name][1] - rows, rows - ours[name][1]
                found.append((name, "extra", list(extra)[:3], "missing", list(missing)[:3]))
        return found

    def assert_equal(self, with_definitions=True):
        differences = self.differences(with_definitions)
        assert not differences, "\n".join(str(each)[:3000] for each in differences)

    def assert_verified(self):
        self.assert_equal()
        source = f"{self.made.mysql.url}/{self.name}"
        self.binwake("verify", source, self.target.url, "--assume-lag", "0s").ends()
