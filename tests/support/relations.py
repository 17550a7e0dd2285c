"""Random statements that change rows without logging them: cascades, and DDL.

There are few keys, so each is used again and again. The server refuses some statements.
"""

import itertools
import random
from dataclasses import dataclass

import pymysql

# Tables whose names start so are not captured.
HIDDEN = "hidden_"
# By table: the key's columns, and the others but for `v`. Parents come first.
TABLES = {
    "owner": (["id"], []),
    "root": (["id"], ["code"]),
    "middle": (["id"], ["root"]),
    "leaf": (["id"], ["middle", "owner"]),
    "line": (["root", "n"], []),
    "detail": (["root", "n", "id"], []),
    "part": (["id"], ["root", "n"]),
    "tagged": (["id"], ["code"]),
    "label": (["code", "n"], []),
    "tree": (["id"], ["up", "root"]),
    "kind": (["id"], []),
    "item": (["id"], ["kind"]),
    "badge": (["kind", "n"], []),
    "plain": (["id"], []),
    "spare": (["id"], []),
    "ranged": (["id"], []),
}
UNCAPTURED_AT_FIRST = {"owner", "middle", "spare"}
IDS = 7
PARTITIONS = {"p0": (1, 2), "p1": (3, 5), "p2": (6, IDS)}
FIRST_PARTITIONS = "PARTITION p0 VALUES LESS THAN (3), PARTITION p1 VALUES LESS THAN (6)"
WORDS = ["e", "E", "é", "e ", "ss", "ß", "SS", "a", "Ä", "ж", "Ж", "o", "汉", "u", "Ü"]
# ON DELETE and ON UPDATE. Each run deals all of these to the keys that may be null.
ACTIONS = list(itertools.product(["CASCADE", "SET NULL"], repeat=2))


@dataclass(frozen=True)
class ForeignKey:
    child: str
    columns: tuple
    parent: str
    referenced: tuple
    actions: tuple = ()


CASCADES = ("CASCADE", "CASCADE")
ONLY_UPDATES = ("RESTRICT", "CASCADE")
FOREIGN_KEYS = [
    ForeignKey("middle", ("root",), "root", ("id",)),
    ForeignKey("leaf", ("middle",), "middle", ("id",)),
    ForeignKey("leaf", ("owner",), "owner", ("id",)),
    ForeignKey("line", ("root",), "root", ("id",), CASCADES),
    ForeignKey("detail", ("root", "n"), "line", ("root", "n"), CASCADES),
    ForeignKey("part", ("root", "n"), "line", ("root", "n")),
    ForeignKey("tagged", ("code",), "root", ("code",)),
    ForeignKey("label", ("code",), "root", ("code",), CASCADES),
    ForeignKey("tree", ("up",), "tree", ("id",)),
    ForeignKey("tree", ("root",), "root", ("id",)),
    ForeignKey("item", ("kind",), "kind", ("id",), ONLY_UPDATES),
    ForeignKey("badge", ("kind",), "kind", ("id",), ONLY_UPDATES),
]
PARENTS = [key.parent for key in FOREIGN_KEYS]


def key_of(name, row):
    """`name` is any name that the generator gives a table."""
    columns = TABLES[name.removeprefix(HIDDEN).removesuffix("_moved")][0]
    return tuple(row[column] for column in columns)


def unchecked(*statements):
    return ["SET foreign_key_checks = 0", *statements, "SET foreign_key_checks = 1"]


class RelationGenerator:
    """Each public method returns a step: statements for one session, to be run in order."""

    def __init__(self, seed, release):
        self.random = random.Random(seed)
        self.serials = itertools.count(1)
        self.names = {table: HIDDEN * (table in UNCAPTURED_AT_FIRST) + table for table in TABLES}
        # The name of each foreign key that is in force.
        self.constraints = {}
        # The player's last view of the rows. It only helps to hit some.
        self.rows = {}
        self.actions = itertools.cycle(self.random.sample(ACTIONS, len(ACTIONS)))
        newest = "utf8mb4_0900_ai_ci" if release.is_mysql_from(8) else "utf8mb4_unicode_520_ci"
        self.collation = self.random.choice(["utf8mb4_unicode_ci", "utf8mb4_general_ci", newest])

    def schema(self):
        fills = [self._insert(table, 14) for table in TABLES]
        return [*map(self._create, TABLES), *fills]

    def change(self):
        """One statement on rows."""
        table = self.random.choice([*TABLES, *PARENTS, *PARENTS])
        kinds = [self._insert, self._delete, self._move, self._update, self._replace]
        statement = self.random.choices(kinds, [3, 2, 5, 1, 1])[0](table)
        return unchecked(statement) if self.random.random() < 0.06 else [statement]

    def refill(self):
        return [self._insert(table) for table in TABLES]

    def transaction(self):
        changes = [sql for _ in range(self.random.randint(2, 6)) for sql in self.change()]
        return ["BEGIN", *changes, self.random.choice(["COMMIT"] * 5 + ["ROLLBACK"])]

    def alter_foreign_key(self):
        missing = [key for key in FOREIGN_KEYS if key not in self.constraints]
        if len(missing) > self.random.randint(0, 1):
            key = self.random.choice(missing)
            return unchecked(f"ALTER TABLE {self.names[key.child]} ADD {self._constraint(key)}")
        key = self.random.choice(list(self.constraints))
        return [f"ALTER TABLE {self.names[key.child]} DROP FOREIGN KEY {self.constraints.pop(key)}"]

    def ddl(self):
        table = self.random.choice(list(TABLES))
        kinds = [self._truncate, self._recreate, self._rename, self._swap, self._partition]
        return self.random.choice(kinds)(table)

    def step(self, has_ddl):
        kinds = [self.change, self.transaction, self.refill, self.alter_foreign_key, self.ddl]
        return self.random.choices(kinds, [60, 10, 10, 6 * has_ddl, 16 * has_ddl])[0]()

    def _constraint(self, key):
        self.constraints[key] = f"fk{next(self.serials)}"
        on_delete, on_update = key.actions or next(self.actions)
        return (
            f"CONSTRAINT {self.constraints[key]} FOREIGN KEY ({', '.join(key.columns)})"
            f" REFERENCES {self.names[key.parent]} ({', '.join(key.referenced)})"
            f" ON DELETE {on_delete} ON UPDATE {on_update}"
        )

    def _create(self, table):
        key, others = TABLES[table]
        text = f"VARCHAR(8) COLLATE {self.collation}"
        parts = [f"{each} {text if each == 'code' else 'INT'}" for each in [*key, *others, "v"]]
        parts += [f"PRIMARY KEY ({', '.join(key)})", *["UNIQUE (code)"] * (table == "root")]
        parts += [self._constraint(each) for each in FOREIGN_KEYS if each.child == table]
        ranges = (
            f" PARTITION BY RANGE (id) ({FIRST_PARTITIONS}, PARTITION p2 VALUES LESS THAN (99))"
        )
        return (
            f"CREATE TABLE {self.names[table]} ({', '.join(parts)}){ranges * (table == 'ranged')}"
        )

    def _value(self, column, may_be_null=False):
        if may_be_null and self.random.random() < 0.1:
            return "NULL"
        if column == "code":
            return f"'{self.random.choice(WORDS)}'"
        return str(self.random.randint(1, 2 if column == "n" else IDS))

    def _row(self, table):
        key, others = TABLES[table]
        values = [self._value(each, each in others) for each in key + others]
        return f"({', '.join(values)}, {next(self.serials)})"

    def _held(self, table, column):
        rows = [row for (name, _), row in self.rows.items() if name == self.names[table]]
        return [repr(row[column]) for row in rows if row[column] is not None]

    def _where(self, table):
        key, others = TABLES[table]
        column = self.random.choice([key[0], *key, *others])
        held = self._held(table, column) or [self._value(column)]
        values = self.random.choices(held, k=self.random.choice([1, 1, 1, 2]))
        return f"WHERE {column} IN ({', '.join(values)}) ORDER BY {', '.join(key)}"

    def _insert(self, table, rows=6):
        if table in PARENTS and table != "line":
            # Some keys stay free, so that a row can move to one.
            rows = max(IDS - 2 - len(self._held(table, "id")), 0)
        if rows == 0:
            return self._update(table)
        values = ", ".join(self._row(table) for _ in range(rows))
        return f"INSERT IGNORE INTO {self.names[table]} VALUES {values}"

    def _replace(self, table):
        return f"REPLACE INTO {self.names[table]} VALUES {self._row(table)}"

    def _delete(self, table):
        return f"DELETE FROM {self.names[table]} {self._where(table)}"

    def _update(self, table):
        return f"UPDATE {self.names[table]} SET v = {next(self.serials)} {self._where(table)}"

    def _move(self, table):
        """Changes a key, or a foreign key."""
        key, others = TABLES[table]
        column = self.random.choice(key + others)
        values = [self._value(column, column in others) for _ in range(4)]
        value = min(values, key=self._held(table, column).count)
        return f"UPDATE {self.names[table]} SET {column} = {value} {self._where(table)} LIMIT 1"

    def _truncate(self, table):
        statement = f"TRUNCATE {self.names[table]}"
        statements = unchecked(statement) if table in PARENTS else [statement]
        return [*statements, *[self._replace(table)] * self.random.randint(0, 1)]

    def _recreate(self, table):
        drop = f"DROP TABLE {self.names[table]}"
        return [*unchecked(drop, self._create(table)), self._replace(table)]

    def _rename(self, table):
        old = self.names[table]
        names = [table, HIDDEN + table, f"{table}_moved"]
        new = self.names[table] = self.random.choice([each for each in names if each != old])
        forms = [f"RENAME TABLE {old} TO {new}", f"ALTER TABLE {old} RENAME {new}"]
        return [self.random.choice(forms)]

    def _swap(self, table):
        aside = f"{HIDDEN}{table}_moved"
        if table in PARENTS:
            one, other = self.names["plain"], self.names["spare"]
            return [f"RENAME TABLE {one} TO {aside}, {other} TO {one}, {aside} TO {other}"]
        # The new table has some of the rows, in part with other values, and no foreign keys.
        name = self.names[table]
        self.constraints = {
            key: each for key, each in self.constraints.items() if key.child != table
        }
        return [
            f"CREATE TABLE {aside} LIKE {name}",
            f"INSERT INTO {aside} SELECT * FROM {name} WHERE v % 3",
            f"UPDATE {aside} SET v = -v WHERE v % 2",
            f"INSERT IGNORE INTO {aside} VALUES {self._row(table)}",
            f"RENAME TABLE {name} TO {HIDDEN}gone, {aside} TO {name}",
            f"DROP TABLE {HIDDEN}gone",
        ]

    def _partition(self, _):
        alter = f"ALTER TABLE {self.names['ranged']}"
        partition, (low, high) = self.random.choice(list(PARTITIONS.items()))
        other = self.names[self.random.choice(["plain", "spare"])]
        truncate = [f"{alter} TRUNCATE PARTITION {partition}"]
        drop = [
            f"{alter} DROP PARTITION p0",
            f"{alter} REORGANIZE PARTITION p1 INTO ({FIRST_PARTITIONS})",
        ]
        exchange = [
            f"DELETE FROM {other} WHERE id NOT BETWEEN {low} AND {high}",
            f"{alter} EXCHANGE PARTITION {partition} WITH TABLE {other}",
        ]
        return [self._insert("ranged"), *self.random.choice([truncate, drop, exchange])]


class Player:
    """Runs a generator's statements in one session, and keeps which rows each has changed."""

    # A duplicate key, a parent that has children, a child without a parent, a cascade into a
    # duplicate key, and one into NULL where the child takes none.
    REFUSALS = frozenset({1062, 1451, 1452, 1761, 1762, 1048})

    def __init__(self, made, generator):
        self.generator = generator
        self.connection = made.mysql.connect()
        self.connection.select_db(made.name)
        self.cursor = self.connection.cursor(pymysql.cursors.DictCursor)
        # Each row, by its table's name and its key.
        self.rows = {}
        # Each step, with the keys of `rows` that it changed.
        self.history = []

    def execute(self, sql):
        """Whether the server took it."""
        try:
            self.cursor.execute(sql)
        except pymysql.MySQLError as error:
            if error.args[0] not in self.REFUSALS:
                raise AssertionError(sql) from error
            return False
        return True

    def select(self):
        rows = {}
        for name in self.generator.names.values():
            self.cursor.execute(f"SELECT * FROM {name}")
            rows |= {(name, key_of(name, row)): row for row in self.cursor.fetchall()}
        return rows

    def play(self, step):
        taken = [sql for sql in step if self.execute(sql)]
        old, new = self.rows, self.select()
        self.rows = self.generator.rows = new
        changed = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
        self.history.append(("; ".join(taken), changed))

    def story_of(self, key):
        """The last steps that changed a row."""
        steps = enumerate(self.history)
        return [f"  step {number}: {sql}" for number, (sql, keys) in steps if key in keys][-4:]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()
