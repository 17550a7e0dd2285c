"""`verify` on copies at rest. SELECT is the judge of what differs, and of what a repair mends."""

import os
import pty
import shutil

import pytest

from lab.mysql import PASSWORD, MySql
from lab.process import free_port
from lab.releases import RELEASE, RELEASES
from support.sql import numbers, script


def serve_unlogged(folder, release=RELEASE):
    with MySql(folder, ["--skip-log-bin"], gtids=False, release=release) as server:
        yield server
    shutil.rmtree(server.data)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    yield from serve_unlogged(tmp_path_factory.mktemp("target"))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    with MySql(tmp_path_factory.mktemp("source")) as server:
        yield server
    shutil.rmtree(server.data)


@pytest.fixture
def other_make(tmp_path):
    yield from serve_unlogged(
        tmp_path / "other", RELEASES["8.4" if RELEASE.is_mariadb else "mariadb"]
    )


class Copies:
    """One database on two servers."""

    def __init__(self, binwake, name, source, target):
        self.binwake = binwake
        self.name = name
        self.source = source
        self.target = target
        for server in (source, target):
            server.script(f"CREATE DATABASE {name}")

    def on_source(self, sql):
        self.source.script(f"USE {self.name}; SET sql_log_bin = 0; {sql}")

    def on_target(self, sql):
        self.target.script(f"USE {self.name}; SET sql_log_bin = 0; {sql}")

    def on_both(self, sql):
        self.on_source(sql)
        self.on_target(sql)

    def verify(self, *arguments, **options):
        urls = (f"{self.source.url}/{self.name}", self.target.url)
        return self.binwake("verify", *urls, "--assume-lag", "0s", *arguments, **options)

    def differences(self, *arguments):
        """Each as its table, its kind, the values of its key and the columns that differ."""
        lines = self.verify("--json", *arguments).ends(1).lines
        assert lines[-1]["verdict"] == "different"
        found = [
            (row["table"].split(".")[1], row["kind"], *row["key"].values(), *row["columns"])
            for row in lines
            if row["type"] == "row"
            for _ in range(row["copies"])
        ]
        return sorted(found, key=repr)

    def repair(self, *arguments):
        self.target.script(self.verify("--repair-sql", *arguments).ends(1).out_path.read_bytes())
        self.verify(*arguments).ends(0)

    def dumps(self, table, columns="*"):
        sql = f"SELECT {columns} FROM {self.name}.{table}"
        return [sorted(server.query(sql), key=repr) for server in (self.source, self.target)]

    def assert_same(self, table, columns="*"):
        on_source, on_target = self.dumps(table, columns)
        assert on_source == on_target


@pytest.fixture
def copies(binwake, name, source, target):
    return Copies(binwake, name, source, target)


def in_order(*differences):
    return sorted(differences, key=repr)


@pytest.mark.slow
def test_five_faults_are_found_in_a_million_rows(copies):
    copies.on_both(f"""
        CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, note VARCHAR(20));
        INSERT INTO t SELECT n, n, -n, CONCAT('note ', n) FROM {numbers(1000)};
        INSERT INTO t SELECT x.id + 1000 * y.id, x.a + 1000 * y.id, x.b, x.note
          FROM t y STRAIGHT_JOIN t x WHERE y.id < 1000;
        UPDATE t SET note = '' WHERE id = 400000""")
    copies.on_source("DELETE FROM t WHERE id = 300001")
    copies.on_target("""
        UPDATE t SET note = 'note 8' WHERE id = 9;
        DELETE FROM t WHERE id = 200000;
        UPDATE t SET note = NULL WHERE id = 400000;
        UPDATE t SET a = IF(id = 500001, 500002, 500001) WHERE id IN (500001, 500002);
        UPDATE t SET a = -1000, b = 1000000 WHERE id = 1000000""")
    assert copies.differences() == in_order(
        ("t", "changed", "9", "note"),
        ("t", "missing", "200000"),
        ("t", "extra", "300001"),
        ("t", "changed", "400000", "note"),
        ("t", "changed", "500001", "a"),
        ("t", "changed", "500002", "a"),
        ("t", "changed", "1000000", "a", "b"),
    )


@pytest.mark.short
def test_the_reports(copies, name):
    copies.on_both("""
        CREATE TABLE same (id INT PRIMARY KEY); INSERT INTO same VALUES (1);
        CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2)""")
    assert copies.verify().ends(0).out.splitlines() == [
        f"EQUAL      {name}.same: 1 row",
        f"EQUAL      {name}.t: 2 rows",
        "2 of 2 tables equal, 3 rows compared",
    ]
    copies.on_target("UPDATE t SET v = 0 WHERE id = 2")
    before = copies.dumps("t")
    assert copies.verify().ends(1, "differences in 1 of 2 tables").out.splitlines()[1:3] == [
        f"changed    {name}.t id=2 in v",
        f"DIFFERENT  {name}.t: 2 rows, 1 changed",
    ]
    table = {"table": f"{name}.t"}
    counts = {"missing": 0, "extra": 0, "changed": 1, "unsettled": 0}
    assert copies.verify("--json", "--table", "t").ends(1).lines == [
        {"type": "row", "kind": "changed", "key": {"id": "2"}, "columns": ["v"], "copies": 1}
        | table,
        {"type": "table", "target": f"{name}.t", "verdict": "different", "error": None}
        | {"source_rows": 2, "target_rows": 2, "missing_table": False, "missing_columns": []}
        | counts
        | table,
        {"type": "summary", "verdict": "different", "source_rows": 2}
        | {"tables": 1, "equal_tables": 0},
    ]
    assert f"UPDATE `{name}`.`t` SET `v` = 2 WHERE `id` = 2;" in (
        copies.verify("--repair-sql").ends(1).out
    )
    assert copies.dumps("t") == before


# A type, and two values that are easily taken for one.
NEAR_VALUES = [
    ("VARCHAR(9)", "'a'", "'A'"),
    ("VARCHAR(9)", "'a'", "'a '"),
    ("VARCHAR(9)", "'e'", "'é'"),
    ("VARCHAR(9)", "'😀'", "'😁'"),
    ("VARCHAR(9)", "NULL", "'N'"),
    ("VARCHAR(9) CHARACTER SET cp1250", "X'81'", "X'83'"),
    ("VARCHAR(9) CHARACTER SET utf16", "'it''s\\\\'", "'its'"),
    ("TEXT", "''", "NULL"),
    ("VARBINARY(9)", "X'61'", "X'6100'"),
    ("LONGBLOB", "REPEAT('a', 99999)", "CONCAT(REPEAT('a', 99998), 'b')"),
    ("INT", "NULL", "0"),
    ("BIT(64)", "18446744073709551615", "18446744073709551614"),
    ("DECIMAL(65,30)", "1." + "0" * 29 + "1", "1"),
    ("FLOAT", "1.0000001", "1.0000002"),
    ("DOUBLE", "-1.2345678901234568e-300", "-1.2345678901234569e-300"),
    ("DOUBLE", "NULL", "0"),
    ("DATETIME(6)", "'2030-01-01 00:00:00.000001'", "'2030-01-01'"),
    ("DATE", "'0000-00-00'", "NULL"),
    ("JSON", "'null'", "NULL"),
    ("JSON", "'[1]'", "'[\"1\"]'"),
    ("JSON", "'[\"a b\"]'", "'[\"ab\"]'"),
    ("JSON", "'[18446744073709551615]'", "'[-1]'"),
    ("POINT", "POINT(1, 2)", "POINT(2, 1)"),
]


@pytest.mark.short
@pytest.mark.parametrize("key", ["PRIMARY KEY", ""])
def test_near_values_differ_and_are_mended(copies, key):
    columns = ", ".join(f"c{i} {each[0]}" for i, each in enumerate(NEAR_VALUES))
    for side, run in enumerate((copies.on_source, copies.on_target), 1):
        rows = "".join(
            f"INSERT INTO t (id, c{i}) VALUES ({i}, {each[side]});"
            for i, each in enumerate(NEAR_VALUES)
        )
        run(f"SET sql_mode = ''; CREATE TABLE t (id INT {key}, {columns}); {rows}")
    ids = [str(i) for i in range(len(NEAR_VALUES))]
    if key:
        assert copies.differences() == in_order(*(("t", "changed", i, f"c{i}") for i in ids))
    else:
        found = {each[1:3] for each in copies.differences()}
        assert found == {(kind, i) for kind in ("missing", "extra") for i in ids}
    copies.repair()
    copies.assert_same("t", "*, HEX(c5), c13 + 0e0")


def test_text_that_moves_between_columns_differs(copies):
    copies.on_both("CREATE TABLE t (id INT PRIMARY KEY, a CHAR(5), b CHAR(5), x INT, y INT)")
    copies.on_source("INSERT INTO t VALUES (1, 'a', 'bc', 0, 0), (2, NULL, '', 1, 23)")
    copies.on_target("INSERT INTO t VALUES (1, 'ab', 'c', 0, 0), (2, '', NULL, 12, 3)")
    assert copies.differences() == [
        ("t", "changed", "1", "a", "b"),
        ("t", "changed", "2", "a", "b", "x", "y"),
    ]


def check_every_type(copies):
    copies.on_source(script("types_schema") + "SET @base = 0;" + script("types_rows"))
    schema = script("types_schema")
    if copies.target.release.is_mariadb:
        schema = schema.replace(" SRID 4326", "")
    copies.on_target(schema)
    copies.repair()


def test_a_repair_carries_every_type(copies, name):
    check_every_type(copies)
    tables = copies.source.query(f"SHOW TABLES FROM {name}")
    assert len(tables) > 5
    for (table,) in tables:
        # A document's own dates, decimals and bytes come back as plain JSON.
        if table != "documents":
            copies.assert_same(table)


@pytest.mark.slow
def test_mysql_and_mariadb_are_compared(binwake, name, source, other_make):
    copies = Copies(binwake, name, source, other_make)
    check_every_type(copies)
    for table in ("integers", "times", "texts", "binaries"):
        copies.assert_same(table)
    copies.on_both("CREATE TABLE j (k VARCHAR(9) PRIMARY KEY, j JSON)")
    copies.on_source("""INSERT INTO j VALUES ('a', '{"bb":[1.0,"é"],"a":null}'), ('B', '[1]')""")
    copies.on_target("""INSERT INTO j VALUES ('a', '{"a": null , "bb": [1, "é"]}'), ('B', '[2]')""")
    assert copies.differences("--table", "j") == [("j", "changed", "B", "j")]


def test_columns_are_matched_by_name_and_value(copies):
    copies.on_source("""CREATE TABLE t (
        id INT PRIMARY KEY, z INT(5) ZEROFILL, n DECIMAL(6,2), whole INT, f FLOAT, day DATE,
        at DATETIME(1), s VARCHAR(9) CHARACTER SET latin1, e ENUM('x', 'y'), b BINARY(2),
        j JSON)""")
    copies.on_target("""CREATE TABLE t (
        extra INT DEFAULT 7, J LONGTEXT, b BINARY(4), e VARCHAR(5), s TEXT CHARACTER SET utf16,
        at DATETIME(6), day DATETIME(3), f DOUBLE, whole DECIMAL(12,3), n DECIMAL(20,5),
        z BIGINT, id BIGINT PRIMARY KEY)""")
    copies.on_both("""INSERT INTO t (id, z, n, whole, f, day, at, s, e, b, j) VALUES
        (1, 42, 10.5, 100, 0.25, '2030-01-10', '2030-01-10 10:00:00.5', 'café', 'y', 'a', '[1,2]'),
        (2, 0, 0, 0, 0, '2030-01-01', '2030-01-10 10:00:00', '', 'x', '', '{"bb": 1, "c": 2}')""")
    copies.verify().ends(0)
    copies.on_target("UPDATE t SET n = 10.50001, at = at + INTERVAL 1 MICROSECOND WHERE id = 1")
    copies.on_target("UPDATE t SET s = '😀', whole = 0.001, extra = 8 WHERE id = 2")
    assert copies.differences() == [
        ("t", "changed", "1", "n", "at"),
        ("t", "changed", "2", "whole", "s"),
    ]
    copies.repair()
    copies.assert_same("t", "id, n, whole, at, s")


TEXT = "VARCHAR(20) CHARACTER SET "
WORD = "CONCAT(ELT(1 + n % 4, 'a', 'B', 'é', '_'), n)"
# The key's columns on the source and on the target, the key, and its values for the number n.
KEYS = {
    "composite": (
        ["a ENUM('z', 'a', 'm') NOT NULL, b DATETIME(3) NOT NULL"] * 2,
        "PRIMARY KEY (a, b)",
        "1 + n % 3, '2030-01-01' + INTERVAL n * 1000 MICROSECOND",
    ),
    "text": ([f"a {TEXT} latin1, b INT"] * 2, "PRIMARY KEY (a)", f"{WORD}, n"),
    "collations": (
        [f"a {TEXT} latin1, b INT", f"a {TEXT} utf8mb4 COLLATE utf8mb4_bin, b INT"],
        "PRIMARY KEY (a, b)",
        f"{WORD}, n",
    ),
    "bytes": (["a VARBINARY(9), b INT"] * 2, "PRIMARY KEY (a)", "CHAR(n * 257, 0), n"),
    "prefix": (["a TEXT, b INT"] * 2, "PRIMARY KEY (a(6))", f"CONCAT({WORD}, ' and more'), n"),
    "unique": (["a BIT(9) NOT NULL, b INT NOT NULL"] * 2, "UNIQUE (b DESC, a)", "n, n % 5"),
}


@pytest.mark.parametrize("kind", KEYS)
def test_each_kind_of_key(copies, kind):
    columns, key, values = KEYS[kind]
    for own, run in zip(columns, (copies.on_source, copies.on_target), strict=True):
        run(f"""CREATE TABLE t ({own}, n INT, v INT, {key});
            INSERT INTO t SELECT {values}, n, 0 FROM {numbers(200)}""")
    copies.on_source("DELETE FROM t WHERE n BETWEEN 100 AND 149")
    copies.on_target("DELETE FROM t WHERE n IN (1, 200); UPDATE t SET v = 1 WHERE n IN (2, 3, 50)")
    table = copies.verify("--json", "--chunk-rows", 7).ends(1).lines[-2]
    counts = [table[each] for each in ("source_rows", "target_rows", "missing", "extra", "changed")]
    assert counts == [150, 198, 2, 50, 3]
    copies.repair("--chunk-rows", 7)
    copies.assert_same("t")


# A row that its key fails to find would look like one that was deleted meanwhile.
ODD_KEYS = {
    "DATE": ["0", "'2030-00-00'", "'2030-02-31'", "'2030-03-01'"],
    "DATETIME(2)": ["0", "'2030-02-31 00:00:00.10'", "'9999-12-31'"],
    "TIMESTAMP DEFAULT 0": ["0", "'1970-01-01 00:00:01'", "'2038-01-19 03:14:07'"],
    "TIME(1)": ["'-838:59:59'", "'-00:00:00.1'", "0", "'100:00:00'"],
    "YEAR": ["0", "1901", "2000"],
    "BIT(64)": ["0", "49", "18446744073709551615"],
    "BIGINT UNSIGNED": ["0", "18446744073709551614", "18446744073709551615"],
    "DECIMAL(40,20)": ["-1", "0", "1", "1.00000000000000000001"],
    "FLOAT": ["0.1", "0.10000001", "-3e38"],
    "ENUM('2', '1', 'a,b')": ["0", "1", "2", "3"],
    "SET('2', '1')": ["0", "1", "2", "3"],
    "BINARY(3)": ["''", "' '", "X'FF'"],
    "CHAR(3) CHARACTER SET utf16": ["''", "'a'", "'😀'"],
    "VARCHAR(3) CHARACTER SET sjis": ["X'5C'", "X'8160'", "X'955C'"],
    "VARCHAR(3) CHARACTER SET utf8mb4": ["''", "'b\\0'", "'a '", "'😀'"],
}


def test_rows_with_odd_keys_are_found(copies):
    tables = {f"t{i}": each for i, each in enumerate(ODD_KEYS.items())}
    tables["converted"] = ("CHAR(1) CHARACTER SET cp1250", ["X'81'", "'a'"])
    fill = "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00';"
    for table, (column, keys) in tables.items():
        fill += f"""CREATE TABLE {table} (k {column} NOT NULL PRIMARY KEY, v INT);
            INSERT INTO {table} (k) VALUES ({"), (".join(keys)});"""
    copies.on_both(fill)
    copies.on_target("TRUNCATE converted; ALTER TABLE converted CONVERT TO CHARACTER SET utf8mb4")
    copies.on_target("".join(f"UPDATE {table} SET v = 1;" for table in tables))
    lines = copies.verify("--json", "--chunk-rows", 1).ends(1).lines
    found = {
        line["table"].split(".")[1]: (line["source_rows"], line["changed"] + line["missing"])
        for line in lines
        if line["type"] == "table"
    }
    assert found == {table: (len(keys), len(keys)) for table, (_, keys) in tables.items()}
    copies.repair()


def test_a_table_of_a_thousand_columns(copies):
    columns = ", ".join(f"c{i} VARBINARY(2)" for i in range(1000))
    copies.on_both(f"CREATE TABLE t ({columns})")
    copies.on_source("INSERT INTO t (c999) VALUES ('a')")
    copies.on_target("INSERT INTO t (c998) VALUES ('a')")
    copies.repair()
    copies.assert_same("t")


def test_keys_that_a_collation_takes_for_one(copies):
    copies.on_source(f"CREATE TABLE t (k {TEXT} latin1 PRIMARY KEY); INSERT INTO t VALUES ('a')")
    copies.on_target(f"""CREATE TABLE t (k {TEXT} utf8mb4 PRIMARY KEY);
        INSERT INTO t VALUES ('A'), ('😀')""")
    assert copies.differences() == [
        ("t", "extra", "A"),
        ("t", "extra", "😀"),
        ("t", "missing", "a"),
    ]
    copies.repair()
    copies.assert_same("t")


def test_rows_with_no_key_are_counted(copies):
    copies.on_both("CREATE TABLE t (s VARCHAR(5), n INT)")
    copies.on_source("INSERT INTO t VALUES ('a', 1), ('a', 1), ('b', NULL), ('c', 3)")
    copies.on_target(
        "INSERT INTO t VALUES ('b', NULL), ('b', NULL), ('b', NULL), ('c', 3), ('C', 3)"
    )
    assert copies.differences() == in_order(
        *[("t", "missing", "a", "1")] * 2,
        *[("t", "extra", "b", None)] * 2,
        ("t", "extra", "C", "3"),
    )
    copies.repair()
    copies.assert_same("t")


def test_a_repair_respects_the_targets_constraints(copies, name):
    copies.on_both("""
        CREATE TABLE parent (
          id INT AUTO_INCREMENT PRIMARY KEY, u INT UNIQUE, v INT, twice INT AS (v * 2), e ENUM('a'),
          seen TIMESTAMP NOT NULL DEFAULT '2030-01-01 00:00:00' ON UPDATE CURRENT_TIMESTAMP);
        CREATE TABLE child (
          id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)""")
    copies.on_source("""SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
        INSERT INTO parent (id, u, v, e) VALUES (0, 0, 0, 'wrong');
        INSERT INTO parent (id, u, v) VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3)""")
    copies.on_target("""ALTER TABLE parent ADD own INT DEFAULT 0;
        INSERT INTO parent (id, u, v, own)
        VALUES (1, 2, 1, 5), (2, 1, 2, 6), (3, 3, 9, 7), (4, 0, 0, 8)""")
    copies.on_both("INSERT INTO child VALUES (1), (2)")
    copies.repair()
    copies.assert_same("parent", "id, u, v, twice, e, seen")
    copies.assert_same("child")
    own = copies.target.query(f"SELECT own FROM {name}.parent ORDER BY id")
    assert own == [(0,), (5,), (6,), (7,)]


def test_odd_names_stay_names(copies):
    table = "`a``b\n; DROP {}`"
    copies.on_both(f"CREATE TABLE {table} (`k'``x` CHAR(9) PRIMARY KEY, `é{{0}}` INT)")
    copies.on_source(f"INSERT INTO {table} VALUES ('\\'\\\\\\n', 1)")
    copies.repair()
    copies.assert_same(table)


def test_missing_tables_and_columns_and_their_new_names(copies, name):
    copies.on_source("""
        CREATE TABLE old (id INT PRIMARY KEY); INSERT INTO old VALUES (1);
        CREATE TABLE t (id INT PRIMARY KEY, was INT, secret INT); INSERT INTO t VALUES (1, 2, 3)""")
    copies.on_target("""
        CREATE TABLE new (id INT PRIMARY KEY); INSERT INTO new VALUES (1);
        CREATE TABLE t (id INT PRIMARY KEY, now INT); INSERT INTO t VALUES (1, 2)""")
    old, t, _ = copies.verify("--json").ends(1, f"will not be compared: {name}.new").lines
    assert (old["verdict"], old["missing_table"]) == ("different", True)
    assert (t["verdict"], t["missing_columns"]) == ("different", ["was", "secret"])
    options = ["--rename-table", f"{name}.old={name}.`new`", "--skip-column", f"{name}.t.secret"]
    options += ["--rename-column", f"{name}.t.was=now"]
    copies.verify(*options).ends(0)
    copies.on_target("UPDATE t SET now = 0; DELETE FROM new")
    assert copies.differences(*options) == [("old", "missing", "1"), ("t", "changed", "1", "was")]
    copies.repair(*options)


def test_two_databases_of_one_server(binwake, name, target):
    for database in (name, f"{name}_copy"):
        target.script(f"CREATE DATABASE {database}; CREATE TABLE {database}.t (id INT)")
    url = f"{target.url}/{name}"
    binwake("verify", url, f"{url}_copy").ends(0)
    binwake("verify", url, target.url, "--rename-database", f"{name}={name}_copy").ends(0)
    binwake("verify", url, target.url).ends(2, "compared with itself")


@pytest.mark.slow
def test_memory_does_not_grow_with_the_differences(copies):
    copies.on_both("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
    copies.on_target(f"INSERT INTO t SELECT n, REPEAT('x', 1000) FROM {numbers(150_000)}")
    run = copies.verify()
    assert 0 < run.peak_mib() < 120
    lines = run.ends(1).out.splitlines()
    assert lines[-2].endswith("0 rows, 150,000 extra")
    assert len(lines) < 30


def test_progress_is_shown_on_a_terminal(copies, name):
    copies.on_both("CREATE TABLE t (id INT PRIMARY KEY)")
    screen, terminal = pty.openpty()
    run = copies.verify("--json", stderr=terminal).ends(0)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert f"table 1/1 {name}.t" in shown
    assert run.lines[-1]["verdict"] == "equal"


def test_a_table_that_may_be_read_only_in_part_fails(copies, binwake, name, source, target):
    copies.on_both("CREATE TABLE a (id INT PRIMARY KEY, v INT); CREATE TABLE b (id INT)")
    source.add_user("narrow", "USAGE")
    copies.on_source("GRANT SELECT (id) ON a TO narrow; GRANT SELECT ON b TO narrow")
    url = f"mysql://narrow:{PASSWORD}@127.0.0.1:{source.port}/{name}"
    a, b, _ = binwake("verify", url, target.url, "--json").ends(1, "could not compare 1 of").lines
    assert (a["verdict"], b["verdict"]) == ("failed", "equal")
    assert "Grant SELECT" in a["error"]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--table", f"mysql://cdc:{PASSWORD}@db"], "not a URL"),
        (["--json", "--repair-sql"], "excludes"),
        (["--wait", "soon"], "Write a duration"),
        (["--chunk-rows", "0"], "Write a number from 1"),
        (["--rename-database", "a"], "DB=DB"),
        (["--rename-column", "a=b"], "DB.TABLE.COLUMN=NAME"),
        (["--skip-column", "a"], "DB.TABLE.COLUMN"),
    ],
)
def test_wrong_usage(binwake, arguments, phrase):
    urls = [f"mysql://cdc:{PASSWORD}@127.0.0.1:{free_port()}/shop" for _ in range(2)]
    assert binwake("verify", *urls, *arguments).ends(2, phrase).out == ""


def test_pattern_that_matches_no_table_is_named(copies):
    copies.on_both("CREATE TABLE t (id INT)")
    run = copies.verify("--table", "t", "--table", "typo*")
    assert run.ends(2, "typo*. Check the names").out == ""


def test_wrong_urls(binwake, source, target):
    binwake("verify", source.url).ends(2, "TARGET_URL is required")
    binwake("verify", source.url, "db2").ends(2, "TARGET_URL: ")
    binwake("verify", f"{source.url}/typo", target.url).ends(2, "no table to compare")
    nobody = f"mysql://cdc:{PASSWORD}@127.0.0.1:{free_port()}"
    binwake("verify", source.url, nobody).ends(1, "cannot connect")
