"""A masked value never reaches a replica, straight from a source or through a pipeline's topics."""

import hashlib

import pytest

from lab.releases import RELEASE

pytest_plugins = ["support.replica_fixtures"]

SALT = {"BINWAKE_MASK_SALT": "a salt for the tests"}
# Every value that has to stay hidden holds this word.
SECRET = "s3cret"


def hashed(text, digits=64):
    return hashlib.sha256((SALT["BINWAKE_MASK_SALT"] + text).encode()).hexdigest()[:digits]


class MaskedReplica:
    def __init__(self, stream, target):
        self.stream, self.target, self.name = stream, target, stream.name
        self.sql = stream.sql
        self.flags = []

    def mask(self, *columns):
        self.flags = [f"--mask={column}" for column in columns]

    def apply(self, *arguments):
        source = self.stream.source
        if self.stream.kafka:
            self.stream.catch_up().ends()
            source = self.stream.write_file()
        to = ("--to", self.target.writer_url, "--until-caught-up")
        return self.stream.binwake("apply", source, *to, *self.flags, *arguments, env=SALT)

    def verify(self, *arguments):
        servers = (self.stream.source, self.target.url, "--assume-lag", "0s")
        return self.stream.binwake("verify", *servers, *self.flags, *arguments, env=SALT)

    def on_target(self, script):
        self.target.script(f"CREATE DATABASE IF NOT EXISTS {self.name}; USE {self.name}; {script}")

    def select(self, sql):
        return self.target.query(sql.format(self.name))

    def assert_nothing_leaked(self):
        """The target's binlog has all that was ever written there, the position and history too."""
        for file, *_ in self.target.query("SHOW BINARY LOGS"):
            assert SECRET.encode() not in (self.target.data / file).read_bytes()
        for run in self.stream.binwake.runs:
            assert SECRET not in run.log + run.out


@pytest.fixture
def masked(pipeline, mysql, route, target):
    return MaskedReplica(pipeline(mysql, route, in_file=True), target)


@pytest.fixture
def direct(pipeline, mysql, target):
    return MaskedReplica(pipeline(mysql), target)


# A type, a value, and the blank of a NOT NULL column as the server prints it.
TYPES = [
    ("VARCHAR(20)", f"'{SECRET}'", ""),
    ("TEXT CHARACTER SET utf16", f"'{SECRET}'", ""),
    ("BLOB", f"'{SECRET}'", ""),
    ("BINARY(6)", f"'{SECRET}'", "\0" * 6),
    ("BIGINT UNSIGNED", "7", "0"),
    ("DECIMAL(6,2)", "7.5", "0.00"),
    ("DOUBLE", "7.5", "0"),
    ("BIT(8)", "7", "\0"),
    ("YEAR", "2007", "0000"),
    ("DATE", "'2007-07-07'", "0000-00-00"),
    ("TIME", "'07:07:07'", "00:00:00"),
    ("DATETIME(2)", "'2007-07-07'", "0000-00-00 00:00:00.00"),
    ("TIMESTAMP", "'2007-07-07'", "0000-00-00 00:00:00"),
    ("ENUM('a','b')", "'b'", ""),
    ("SET('a','b')", "'b'", ""),
    ("JSON", f"'[\"{SECRET}\"]'", "null"),
]


@pytest.mark.only_if(not RELEASE.is_mariadb)
def test_blank_of_each_type(masked):
    values = ", ".join(value for _, value, _ in TYPES)
    for table, nullability in (("strict", "NOT NULL"), ("lax", "NULL")):
        columns = ", ".join(f"m{i} {each[0]} {nullability}" for i, each in enumerate(TYPES))
        masked.sql(f"CREATE TABLE {table} (id INT PRIMARY KEY, {columns})")
        masked.sql(f"INSERT INTO {table} VALUES (1, {values})")
    masked.mask("*.m*")
    masked.apply().ends()
    for table in ("strict", "lax"):
        masked.sql(f"INSERT INTO {table} VALUES (2, {values}); UPDATE {table} SET id = id + 10")
    masked.apply().ends()

    items = ", ".join(f"CAST(m{i} AS CHAR)" for i in range(len(TYPES)))
    blanks = {
        "strict": [blank for *_, blank in TYPES],
        "lax": [blank if i < 4 else None for i, (*_, blank) in enumerate(TYPES)],
    }
    for table, row in blanks.items():
        rows = f"SELECT id, {items} FROM {{}}.{table} ORDER BY id"
        assert masked.select(rows) == [(11, *row), (12, *row)]
        masked.verify("--table", table).ends()
        masked.on_target(f"DELETE FROM {table} WHERE id = 11; UPDATE {table} SET m9 = '2001-01-01'")
        masked.on_target(masked.verify("--table", table, "--repair-sql").ends(1).out)
        assert masked.select(rows) == [(11, *row), (12, *row)]
    masked.assert_nothing_leaked()


def test_hashes_and_constraints(masked):
    masked.sql(
        "CREATE TABLE t (login VARCHAR(40) PRIMARY KEY, mail VARCHAR(99) NOT NULL UNIQUE,"
        " note TEXT CHARACTER SET latin1, n INT, CHECK (mail LIKE '%@%'));"
        f"INSERT INTO t VALUES ('{SECRET}1', '{SECRET}@1', 'é{SECRET}', 1),"
        f" ('{SECRET}2', '{SECRET}@2', NULL, 2), ('{SECRET}3', '{SECRET}@3', NULL, 3)"
    )
    masked.mask("t.login=hash", "t.note=hash", "t.mail", "u.mail")
    masked.flags += ["--pending", "u.mail"]
    masked.apply().ends()
    masked.sql(
        "UPDATE t SET n = 5 WHERE n = 2; DELETE FROM t WHERE n = 3;"
        "ALTER TABLE t DROP INDEX mail; ALTER TABLE t ADD CONSTRAINT one UNIQUE (mail);"
        "DROP INDEX one ON t; CREATE UNIQUE INDEX two ON t (mail);"
        "ALTER TABLE t MODIFY mail VARCHAR(90) NOT NULL UNIQUE KEY;"
        "CREATE TABLE u (id INT PRIMARY KEY, mail CHAR(20) UNIQUE);"
        f"INSERT INTO u VALUES (1, '{SECRET}1'), (2, '{SECRET}2')"
    )
    masked.apply().ends()
    rows = [
        (hashed(f"{SECRET}1", 40), "", hashed(f"é{SECRET}"), 1),
        (hashed(f"{SECRET}2", 40), "", None, 5),
    ]
    assert masked.select("SELECT * FROM {}.t ORDER BY n") == rows
    assert masked.select("SELECT * FROM {}.u ORDER BY id") == [(1, ""), (2, "")]
    masked.verify().ends()

    masked.on_target("UPDATE t SET note = 'in the clear' WHERE n = 1; DELETE FROM t WHERE n = 5")
    assert "in the clear" not in masked.verify().ends(1).out
    masked.on_target(masked.verify("--repair-sql").ends(1).out)
    assert masked.select("SELECT * FROM {}.t ORDER BY n") == rows
    masked.flags = []
    assert f"--mask {masked.name}.t.login=hash" in masked.verify("--repair-sql").ends(1).out
    masked.assert_nothing_leaked()


@pytest.mark.only_if(RELEASE.name != "5.7")
def test_mask_follows_its_column_and_is_not_forgotten(masked):
    masked.sql("CREATE TABLE t (id INT PRIMARY KEY, ssn TEXT)")
    masked.sql(f"INSERT INTO t VALUES (1, '{SECRET}')")
    masked.mask("t.sns")
    masked.apply().ends(1, "matches no column")
    masked.mask("t.ssn")
    masked.apply().ends()
    masked.sql(
        "CREATE TABLE copy (PRIMARY KEY (id)) SELECT * FROM t;"
        "ALTER TABLE t CHANGE ssn tax_id TEXT; RENAME TABLE t TO u; CREATE TABLE twin LIKE u;"
        "ALTER TABLE u ADD loud TEXT AS (CONCAT(tax_id, '!')) STORED;"
        f"INSERT INTO twin VALUES (2, '{SECRET}');"
        f"INSERT INTO u (id, tax_id) VALUES (2, '{SECRET}')"
    )
    # Another name on the replica lifts no mask.
    masked.flags += ["--rename-column", f"{masked.name}.copy.ssn=number"]
    masked.apply().ends()
    assert masked.select("SELECT id, number FROM {}.copy") == [(1, "")]
    assert masked.select("SELECT * FROM {}.u ORDER BY id") == [(1, "", "!"), (2, "", "!")]
    masked.verify().ends()

    del masked.flags[0]
    masked.sql(f"INSERT INTO twin VALUES (3, '{SECRET}')")
    masked.apply().ends(1, "an earlier run hid", "--unmask")
    masked.on_target(masked.verify("--repair-sql").ends(1).out)
    assert masked.select("SELECT * FROM {}.twin ORDER BY id") == [(2, ""), (3, "")]
    masked.assert_nothing_leaked()


def test_mask_for_a_later_name_covers_older_records(pipeline, mysql, kafka, target):
    masked = MaskedReplica(pipeline(mysql, kafka, in_file=True, mask="t.n"), target)
    masked.sql("CREATE TABLE t (id INT PRIMARY KEY, old TEXT, n INT)")
    masked.sql(f"INSERT INTO t VALUES (1, '{SECRET}', 7)")
    masked.stream.catch_up().ends()
    masked.sql("ALTER TABLE t CHANGE old new TEXT")
    masked.mask("t.new")
    masked.apply().ends()
    # The pipeline's own mask needs no flag.
    assert masked.select("SELECT id, new, n FROM {}.t") == [(1, "", None)]
    masked.assert_nothing_leaked()


def test_events_have_whole_hashes(pipeline, mysql):
    made = pipeline(mysql, mask=["t.ssn=hash", "t.code=hash"])
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, ssn VARCHAR(11), code CHAR(2))")
    made.sql("INSERT INTO t VALUES (1, 'ab', 'ab')")
    events = made.printed(made.catch_up(env=SALT).ends(), "t")
    made.sql("ALTER TABLE t MODIFY ssn VARCHAR(20); INSERT INTO t VALUES (2, 'ab', 'ab')")
    events += made.printed(made.catch_up(env=SALT).ends(), "t")
    rows = [{"id": number, "ssn": hashed("ab"), "code": hashed("ab")} for number in (1, 2)]
    assert [event["after"] for event in events] == rows
    tail = made.command("tail", "--from=snapshot", "--until-caught-up", env=SALT).ends()
    assert [event["after"] for event in tail.lines] == rows


def test_hashes_in_topics_are_not_copied(pipeline, mysql, kafka, target):
    made = pipeline(mysql, kafka, mask="t.e=hash")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, e VARCHAR(11)); INSERT INTO t VALUES (1, 'a')")
    made.catch_up(env=SALT).ends()

    def apply(*flags):
        urls = (made.source, made.options["to"], "--to", target.writer_url)
        return made.binwake("apply", *urls, "--until-caught-up", *flags, env=SALT)

    for flags in ([], ["--mask", "t.e=hash"]):
        apply(*flags).ends(1, f"column {made.name}.t.e as hashes", "--skip-column")
    assert target.query(f"SHOW DATABASES LIKE '{made.name}'") == []
    apply("--mask", "t.e").ends()
    assert target.query(f"SELECT * FROM {made.name}.t") == [(1, "")]

    made.sql("RENAME TABLE t TO u; INSERT INTO u VALUES (2, 'b')")
    made.catch_up(env=SALT).ends()
    apply("--mask", "t.e").ends()
    made.sql("INSERT INTO u VALUES (3, 'c')")
    made.catch_up(env=SALT).ends()
    apply().ends(1, f"column {made.name}.u.e as hashes")
    apply("--skip-column", "t.e").ends()
    assert target.query(f"SELECT * FROM {made.name}.u ORDER BY id") == [(1, ""), (2, ""), (3, None)]


def test_mask_that_a_replica_cannot_hold_is_refused(direct):
    direct.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, place POINT NOT NULL, a TEXT,"
        " b TEXT AS (UPPER(a)) STORED);"
        "CREATE TABLE short (code CHAR(8) PRIMARY KEY); CREATE TABLE parent LIKE short;"
        "CREATE TABLE child (id INT PRIMARY KEY, code CHAR(8),"
        " FOREIGN KEY (code) REFERENCES parent (code));"
        "CREATE TABLE parts (day DATE) PARTITION BY HASH (YEAR(day))"
    )
    for column, phrase in [
        ("t.id", "is in its table's key"),
        ("t.n=hash", "cannot hold a hash"),
        ("t.place", "has no blank value"),
        ("t.b", "would compute its clear value"),
        ("short.code=hash", "holds only 8 digits"),
        ("child.code", "foreign key"),
        ("parts.day", "partitions"),
    ]:
        direct.mask(column)
        direct.apply().ends(1, phrase)
    assert direct.select("SHOW DATABASES LIKE '{}'") == []
    direct.on_target(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT UNIQUE, place POINT, a TEXT, b TEXT)"
    )
    direct.mask("t.n")
    direct.apply().ends(1, "Drop that key")


def test_mask_that_comes_later(direct):
    direct.sql("CREATE TABLE t (n INT, v TEXT); INSERT INTO t VALUES (1, 'old'), (1, 'older')")
    direct.apply().ends()
    direct.mask("t.v", "t.w")
    direct.flags += ["--pending", "t.w"]
    direct.apply().ends(0, "may still have clear values")
    script = direct.verify("--repair-sql").ends(1).out
    assert "old" not in script.replace(direct.name, "")
    direct.on_target(script)
    direct.sql("UPDATE t SET n = 2 WHERE v = 'old'; ALTER TABLE t ADD w CHAR(5) DEFAULT 'five'")
    direct.apply().ends(1, "its default unmasked", "--accept added-columns")
    assert direct.select("SELECT * FROM {}.t ORDER BY n") == [(1, ""), (2, "")]
    direct.apply("--accept", "added-columns").ends()


def test_later_mask_that_would_break_keys_is_refused(direct):
    direct.sql(
        "CREATE TABLE parent (code CHAR(40) PRIMARY KEY); CREATE TABLE users LIKE parent;"
        "CREATE TABLE child (id INT PRIMARY KEY, code CHAR(40), v TEXT,"
        " FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE);"
        "INSERT INTO users VALUES ('a'); INSERT INTO child VALUES (1, NULL, 'v')"
    )
    direct.apply().ends()
    direct.mask("users.code=hash")
    direct.apply().ends(1, "would get other keys")
    direct.mask("child.code")
    direct.apply("--unmask", "users.code").ends(1, "foreign key that cascades")
