"""SELECT is the judge: runs statements, and holds tail's events to what the tables showed."""

import base64
import json
import struct
from collections import Counter
from dataclasses import dataclass

BYTES = ("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob")
SHAPES = ("point", "geometry", "linestring", "polygon", "geomcollection", "geometrycollection")
INTEGERS = ("tinyint", "smallint", "mediumint", "int", "bigint")


def quoted(name):
    return "`" + name.replace("`", "``") + "`"


def is_shape(kind):
    return kind.removeprefix("multi") in SHAPES


def expression(column, kind):
    if kind in ("bit", "year", *INTEGERS):
        return f"CAST({quoted(column)} + 0 AS CHAR)"
    if kind in ("float", "double"):
        return f"{quoted(column)} * 1e0"
    if kind == "vector":
        return f"UNHEX(HEX({quoted(column)}))"
    if kind in BYTES or is_shape(kind):
        return quoted(column)
    return f"CAST({quoted(column)} AS CHAR)"


def canonical_json(text):
    """Keeps each number's digits. MySQL 5.7 prints 100.0 as 100, and a newline in base64 raw."""
    numbers = {"parse_int": str, "parse_float": lambda digits: digits.removesuffix(".0")}
    return repr(json.loads(text, strict=False, **numbers))


def as_selected(value, kind):
    """One of tail's values, in the form that `expression` gives."""
    if value is None:
        return None
    if kind in BYTES:
        return base64.b64decode(value)
    if is_shape(kind):
        return struct.pack("<I", value["srid"] or 0) + base64.b64decode(value["wkb"])
    if kind == "vector":
        return struct.pack(f"<{len(value)}f", *value)
    if kind == "float":
        return struct.unpack("f", struct.pack("f", value))[0]
    if kind in ("datetime", "timestamp"):
        return value.replace("T", " ").removesuffix("Z")
    return str(value) if isinstance(value, int) else value


@dataclass(frozen=True)
class Contents:
    # (name, data_type) pairs.
    columns: tuple
    rows: Counter

    def row_of(self, values):
        """In a form that can be counted."""
        pairs = zip(values, self.columns, strict=True)
        return tuple(
            canonical_json(value) if kind == "json" and value else without_zerofill(value, kind)
            for value, (_, kind) in pairs
        )

    def image_of(self, image):
        assert list(image) == [name for name, _ in self.columns]
        return self.row_of(as_selected(image[name], kind) for name, kind in self.columns)


def without_zerofill(value, kind):
    if kind != "decimal" or value is None:
        return value
    whole, point, fraction = value.partition(".")
    return (whole.lstrip("0") or "0") + point + fraction


def as_text(value):
    return value.decode() if isinstance(value, bytes) else value


@dataclass(frozen=True)
class Step:
    sql: str
    # The log's end after it.
    position: tuple
    # By table: the contents before and after, of those that changed.
    changes: dict


class Judge:
    def __init__(self, mysql, database):
        self.mysql, self.database = mysql, database
        self.start = mysql.position()
        self.writer, self.reader = mysql.connect(), mysql.connect()
        self.select("SET time_zone = '+00:00'")
        self.tables = {}
        self.steps = []

    def select(self, sql, arguments=None):
        with self.reader.cursor() as cursor:
            cursor.execute(sql, arguments)
            return cursor.fetchall()

    def read_tables(self):
        listed = self.select(
            "SELECT table_name FROM information_schema.tables"
            " WHERE table_schema = %s AND table_type = 'BASE TABLE'",
            [self.database],
        )
        return {name: self.read_table(name) for (name,) in listed}

    def read_table(self, name, columns=None):
        table = f"{quoted(self.database)}.{quoted(name)}"
        columns = columns or tuple(
            (row[0], as_text(row[1]).split("(")[0].split()[0])
            for row in self.select(f"SHOW COLUMNS FROM {table}")
        )
        contents = Contents(columns, Counter())
        items = ", ".join(expression(*column) for column in columns)
        contents.rows.update(map(contents.row_of, self.select(f"SELECT {items} FROM {table}")))
        return contents

    def execute(self, sql, only_rows_of=None):
        with self.writer.cursor() as cursor:
            cursor.execute(sql)
        before = self.tables
        if only_rows_of:
            columns = before[only_rows_of].columns
            self.tables = before | {only_rows_of: self.read_table(only_rows_of, columns)}
        else:
            self.tables = self.read_tables()
        changes = {
            name: (before.get(name), after)
            for name, after in self.tables.items()
            if after != before.get(name)
        }
        file, offset, *_ = self.select(self.mysql.status_statement)[0]
        self.steps.append(Step(sql, (file, offset), changes))

    def check_stream(self, events, unlogged=()):
        """Replays each statement's events on the tables as they were before it."""
        events = iter(events)
        event = next(events, None)
        tables = {}
        begin = ()
        for step in self.steps:
            # An XA transaction's rows stand in the log at its PREPARE.
            begin = () if step.sql.lstrip().startswith("XA COMMIT") else begin
            by_table = {name: [] for name in step.changes}
            end = () if step.sql.lstrip().startswith("XA PREPARE") else step.position
            while event and begin <= place_of(event) < end:
                by_table.setdefault(event["source"]["table"], []).append(event)
                event = next(events, None)
            for name, own in by_table.items():
                before, after = step.changes.get(name) or (tables[name], tables[name])
                tables[name] = after
                if name not in unlogged and (own or not is_ddl(step.sql)):
                    ours = replay(before, after, own)
                    assert ours == after.rows, (step.sql, ours - after.rows, after.rows - ours)
            begin = step.position
        assert event is None

    def check_snapshot(self, events):
        seen = {name: Counter() for name in self.tables}
        for event in events:
            name = event["source"]["table"]
            seen[name][self.tables[name].image_of(event["after"])] += 1
        assert seen == {name: contents.rows for name, contents in self.tables.items()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.writer.close()
        self.reader.close()


def place_of(event):
    return event["source"]["file"], event["source"]["pos"]


def is_ddl(sql):
    return sql.lstrip().upper().startswith(("CREATE", "ALTER", "RENAME", "DROP", "SET STATEMENT"))


def replay(before, after, events):
    rows = Counter(before.rows if before and before.columns == after.columns else ())
    for event in events:
        if event["op"] == "t":
            rows.clear()
        if event["before"]:
            old = after.image_of(event["before"])
            assert rows[old] > 0, event
            rows[old] -= 1
        if event["after"]:
            rows[after.image_of(event["after"])] += 1
    return +rows
