"""The rows that foreign keys change are published, though only MySQL 9.6 logs them."""

import json
import os
import secrets
import shutil
import subprocess
from collections import defaultdict
from hashlib import sha256

import pytest

from lab.mysql import MySql
from lab.releases import RELEASE, RELEASES
from support.connector import Connector, changes
from support.consumer import in_order, replay_lines, replay_topics, selected
from support.relations import HIDDEN, Player, RelationGenerator, key_of
from support.sql import numbers

SEED = int(os.environ.get("BINWAKE_SEED", "1"))
LOGS_CASCADES = RELEASE.is_mysql_from(9, 6)
DERIVED = "__binwake.derived"


def family(actions="ON DELETE CASCADE", kind="INT", suffix=""):
    return f"""
        CREATE TABLE parent{suffix} (id {kind} PRIMARY KEY, v INT);
        CREATE TABLE child{suffix} (id INT PRIMARY KEY, p {kind}, v INT,
            FOREIGN KEY (p) REFERENCES parent{suffix} (id) {actions});"""


ROWS = """
    INSERT INTO parent (id) VALUES (1), (2), (3);
    INSERT INTO child VALUES (11, 1, 0), (12, 1, 0), (21, 2, 0), (31, 3, 0);"""


def child_changes(made):
    return changes(made.printed(made.catch_up().ends(), "child"))


@pytest.fixture(scope="module")
def mysql_9_6(tmp_path_factory):
    with MySql(tmp_path_factory.mktemp("judge"), release=RELEASES["9"]) as server:
        yield server
    shutil.rmtree(server.data)


def play_on_both(players, number, step):
    """Commits a step only if it does the same on both servers. Returns whether it may cascade."""
    before = players[0].rows
    for player in players:
        player.play(["BEGIN", f"INSERT INTO steps VALUES ({number})", *step])
    is_same = players[0].rows == players[1].rows
    for player in players:
        player.play(["COMMIT" if is_same else "ROLLBACK"])
    may_cascade = not all(" SET v = " in sql for sql in step)
    return may_cascade and any(players[0].rows.get(key) != row for key, row in before.items())


def events_by_step(lines):
    """Each row's events in each step. An update that a later event outdates is not due."""
    events, step = defaultdict(list), None
    for line in lines:
        table, event = line["topic"].rpartition(".")[2], line["value"]
        if table == "steps":
            step = event["after"]["id"]
        elif event:
            row_events = events[step, table, key_of(table, event["after"] or event["before"])]
            if row_events and row_events[-1][0] == "u":
                row_events.pop()
            is_derived = DERIVED in line["headers"]
            row_events.append((event["op"], event["after"] or event["before"], is_derived))
    return events


def is_due(ours, due, foreign_keys):
    op, row, is_derived = ours
    if op == "d" and is_derived:
        # It names the parent that has gone, and has no value that the row did not have.
        known = {column: value for column, value in row.items() if value is not None}
        return due[0] == op and known.items() <= due[1].items() and known.keys() & foreign_keys
    return (op, row) == due[:2]


@pytest.mark.parametrize(
    "seed",
    [SEED, *(pytest.param(SEED + each, marks=pytest.mark.long) for each in range(1, 12))],
)
def test_events_are_those_that_mysql_9_6_logs(connector, binwake, mysql, mysql_9_6, name, seed):
    settings = {"table.exclude.list": rf".*\.{HIDDEN}.*", "include.schema.changes": "false"}
    made = connector(mysql, **settings)
    mysql_9_6.script(f"CREATE DATABASE {name}_9")
    logged = Connector(binwake, mysql_9_6, None, f"{name}_9", settings)
    logged.config["connector.class"] = "io.debezium.connector.mysql.MySqlConnector"
    judge = Connector(binwake, mysql_9_6, None, f"{name}_judge", {})
    judge.config = logged.config | {"name": judge.name, "foreign.key.cascades": "ignore"}
    generator = RelationGenerator(seed, RELEASE)
    lines, steps = [], []

    with Player(made, generator) as ours, Player(logged, generator) as theirs:
        schema = ["CREATE TABLE steps (id INT PRIMARY KEY)", *generator.schema()]
        for player in (ours, theirs):
            player.play(schema)
        assert ours.rows == theirs.rows
        for each in (made, logged, judge):
            each.catch_up().ends()
        while len(steps) < 140:
            if len(steps) % 30 == 29:
                steps.append(generator.alter_foreign_key())
                for player in (ours, theirs):
                    player.play(steps[-1])
                may_cascade = True
            else:
                steps.append(generator.change())
                may_cascade = play_on_both((ours, theirs), len(steps) - 1, steps[-1])
            # A row is read again after the cascade, so the next step must wait for that.
            if may_cascade:
                lines += made.catch_up().ends().lines
            if len(steps) % 10 == 0:
                steps.append(generator.refill())
                play_on_both((ours, theirs), len(steps) - 1, steps[-1])
    lines += made.catch_up().ends().lines

    due = events_by_step(due_lines := judge.catch_up().ends().lines)
    actual = events_by_step(lines)
    wrong = [
        f"{key} after {steps[key[0]]}: {actual[key]}, but due are {due[key]}"
        for key in sorted(due.keys() | actual.keys())
        if len(actual[key]) != len(due[key])
        or not all(
            is_due(one, other, {"root", "middle", "owner", "code", "up", "kind"})
            for one, other in zip(actual[key], due[key], strict=True)
        )
    ]
    if wrong:
        pytest.fail(f"Seed {seed}:\n" + "\n".join(wrong))
    derived = {op for events in actual.values() for op, _, is_derived in events if is_derived}
    assert derived == (set() if LOGS_CASCADES else {"c", "u", "d"})

    def summary(line):
        return line["topic"], line["key"], (line["value"] or {}).get("op"), line["headers"].keys()

    assert list(map(summary, logged.catch_up().ends().lines)) == list(map(summary, due_lines))
    assert logged.cascade_indexes() == []


@pytest.mark.short
def test_delete_has_the_keys_and_precedes_its_parents(connector, mysql):
    made = connector(mysql, include_schema_changes="false")
    made.sql(family() + ROWS)
    made.catch_up().ends()
    made.sql("""
        SET foreign_key_checks = 0; DELETE FROM parent WHERE id = 1;
        SET foreign_key_checks = 1; DELETE FROM parent WHERE id = 2""")
    lines = made.catch_up().ends().lines
    events = [line for line in lines if line["value"]]
    first, child, parent = events
    assert [first["key"], child["key"], parent["key"]] == [{"id": 1}, {"id": 21}, {"id": 2}]
    assert child["value"]["before"] == {"id": 21, "p": 2, "v": 0 if LOGS_CASCADES else None}
    assert child["headers"].get(DERIVED) == (None if LOGS_CASCADES else "cascade")
    assert child["value"]["source"]["gtid"] == parent["value"]["source"]["gtid"]
    assert [line["key"] for line in lines if not line["value"]].count({"id": 21}) == 1

    # The rows that lost their parent are the children of the next one with its key.
    made.sql("INSERT INTO parent (id) VALUES (1); DELETE FROM parent WHERE id = 1")
    assert sorted(child_changes(made)) == [("d", 11), ("d", 12)]


COLLATIONS = [
    *("utf8mb4_general_ci", "utf8mb4_unicode_ci", "utf8mb4_bin", "utf8mb4_turkish_ci"),
    *("latin1_swedish_ci", "latin1_german2_ci", "latin1_general_cs", "utf16_unicode_ci"),
    *["utf8mb4_0900_ai_ci", "utf8mb4_0900_as_cs", "utf8mb4_0900_bin"] * RELEASE.is_mysql_from(8),
    *["utf8mb4_uca1400_as_ci", "utf8mb4_general_nopad_ci"] * RELEASE.is_mariadb,
]
SPELLINGS = ["e", "ss", "ä", "i", "ж", "😀", "E", "é", "e ", "É  ", "ß", "s", "ae", "a", "I", "ı"]
SPELLINGS += ["Ж", "😎", "e\u0301", "", " "]


@pytest.mark.short
def test_keys_match_as_their_collation_says(connector, mysql):
    made = connector(mysql)
    kinds = [f"VARCHAR(9) COLLATE {each}" for each in COLLATIONS]
    kinds += ["CHAR(9) COLLATE utf8mb4_unicode_ci", "VARBINARY(9)"]
    suffixes = [f"_{number}" for number in range(len(kinds))]

    def for_each(sql):
        made.sql("".join(sql.replace("@", suffix) + ";" for suffix in suffixes))

    def add_children(first):
        rows = ", ".join(f"({id}, '{each}', 0)" for id, each in enumerate(SPELLINGS, first))
        for_each(f"INSERT IGNORE INTO child@ VALUES {rows}")

    actions = "ON DELETE CASCADE ON UPDATE CASCADE"
    made.sql("".join(family(actions, *each) for each in zip(kinds, suffixes, strict=True)))
    parents = ", ".join(f"('{each}', {number})" for number, each in enumerate(SPELLINGS))
    for_each(f"INSERT IGNORE INTO parent@ VALUES {parents}")
    add_children(100)
    lines = made.catch_up().ends().lines
    add_children(200)
    for change in (
        "DELETE FROM parent@ WHERE v IN (0, 2, 4, 19)",
        "UPDATE parent@ SET id = 'Moved' WHERE v = 1; DELETE FROM parent@ WHERE v IN (1, 3, 5)",
    ):
        for_each(change)
        lines += made.catch_up().ends().lines
        for kind, suffix in zip(kinds, suffixes, strict=True):
            left = sorted(row["id"] for row in replay_lines(lines, f"child{suffix}"))
            assert left == sorted(row["id"] for row in selected(made, f"child{suffix}")), kind


def test_setting_turns_it_off(connector, mysql):
    made = connector(mysql, foreign_key_cascades="ignore")
    made.sql(family() + ROWS)
    made.catch_up().ends()
    made.sql("DELETE FROM parent WHERE id = 2")
    assert child_changes(made) == [("d", 21)] * LOGS_CASCADES
    assert made.cascade_indexes() == []


@pytest.mark.short
def test_no_index_is_made_until_an_update_cascades(connector, mysql):
    made = connector(mysql)
    made.sql(family("ON UPDATE CASCADE") + family("ON DELETE RESTRICT", suffix="_2") + ROWS)
    made.catch_up().ends()
    made.sql("""
        INSERT INTO child VALUES (22, 2, 0); DELETE FROM child WHERE p = 3;
        DELETE FROM parent WHERE id = 3; UPDATE parent SET v = 1""")
    assert child_changes(made) == [("c", 22), ("d", 31)]
    assert made.cascade_indexes() == []

    made.sql("UPDATE parent SET id = 7 WHERE id = 1")
    events = made.printed(made.catch_up().ends(), "child")
    assert [(each["op"], each["before"], each["after"]) for each in events] == [
        ("u", {"id": id, "p": 1, "v": 0}, {"id": id, "p": 7, "v": 0}) for id in (11, 12)
    ]


@pytest.mark.short
def test_user_who_may_only_read_the_database_gets_them(connector, mysql, name):
    made = connector(mysql, database_user=name, snapshot_locking_mode="none")
    mysql.add_user(name, "REPLICATION SLAVE, REPLICATION CLIENT")
    mysql.script(f"SET sql_log_bin = 0; GRANT SELECT ON {name}.* TO {name}")
    made.sql(family("ON DELETE SET NULL", "INT") + ROWS)
    made.catch_up().ends()
    made.sql("DELETE FROM parent WHERE id = 2")
    (event,) = made.printed(made.catch_up().ends(), "child")
    assert (event["before"]["p"], event["after"]) == (2, {"id": 21, "p": None, "v": 0})


def test_index_holds_no_hidden_value(connector, mysql, kafka, name):
    made = connector(mysql, kafka, table_include_list=rf"{name}\.child")
    made.config["column.mask.with.3.chars"] = rf"{name}\.child\.p"
    made.config["column.mask.hash.v2.SHA-256.with.salt.pepper"] = rf"{name}\.child\.id"
    parents, ids = ([secrets.token_hex(12) for _ in range(count)] for count in (2, 4))
    rows = [f"('{id}', '{parents[number % 2]}')" for number, id in enumerate(ids)]
    made.sql(f"""
        CREATE TABLE parent (id VARCHAR(64) COLLATE utf8mb4_general_ci PRIMARY KEY);
        CREATE TABLE child (id VARCHAR(64) PRIMARY KEY, p VARCHAR(64) COLLATE utf8mb4_general_ci,
            FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
        INSERT INTO parent VALUES ('{parents[0]}'), ('{parents[1]}');""")
    # As text, and as the weights of the collation.
    forms = [(each.encode(), each.upper().encode("utf-16-be")) for each in parents + ids]
    for sql in (
        f"INSERT INTO child VALUES {rows[0]}, {rows[1]}",
        f"INSERT INTO child VALUES {rows[2]}, {rows[3]}",
        f"DELETE FROM parent WHERE id = '{parents[0]}'",
    ):
        made.sql(sql)
        log = made.catch_up().ends().log
        files = [each for each in made.state_file.parent.rglob("*") if each.is_file()]
        records = kafka.read_many([each for each in kafka.topics() if each.startswith(name)])
        kept = b"".join(each.read_bytes() for each in files) + f"{log}{records}".encode()
        assert [form for pair in forms for form in pair if form in kept] == []
    left = [{"id": sha256(f"pepper{id}".encode()).hexdigest(), "p": "***"} for id in ids[1::2]]
    assert in_order(replay_topics(made, ["child"])["child"]) == in_order(left)


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_kill_during_a_large_cascade_loses_no_child(connector, mysql, action):
    made = connector(mysql, tombstones_on_delete="false", include_schema_changes="false")
    made.sql(f"""{family(f"ON DELETE {action}")} INSERT INTO parent (id) VALUES (0), (1);
        INSERT INTO child SELECT n, n % 100 > 0, 0 FROM {numbers(12_000)}""")
    lines = made.catch_up().ends().lines
    made.sql("DELETE FROM parent WHERE id = 1")
    # The pipe holds the rest back.
    run = made.start(stdout=subprocess.PIPE)
    with run.process.stdout as pipe:
        lines += [json.loads(pipe.readline()) for _ in range(3000)]
        run.kill()
        lines += map(json.loads, pipe.read().split(b"\n")[:-1])
    rest = made.catch_up().ends().lines
    assert rest
    assert in_order(replay_lines(lines + rest, "child")) == in_order(selected(made, "child"))


def test_rewind_brings_no_child_back(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.sql(family() + family("ON DELETE SET NULL", suffix="_2") + ROWS)
    made.catch_up().ends()
    point = mysql.position()
    made.sql("""
        INSERT INTO child VALUES (13, 1, 0); UPDATE child SET v = 1;
        DELETE FROM parent WHERE id = 1;
        INSERT INTO parent_2 (id) VALUES (1); INSERT INTO child_2 VALUES (1, 1, 0);
        DELETE FROM parent_2""")
    made.catch_up().ends()
    made.rewind(point, "--assume-stopped").ends()
    for sql in ("DO 0", "DELETE FROM parent WHERE id = 2"):
        made.sql(sql)
        made.catch_up().ends()
        for table, rows in replay_topics(made, ["child", "child_2"]).items():
            assert in_order(rows) == in_order(selected(made, table))
    assert changes(made.published("child")).count(("c", 13)) == 2


@pytest.mark.short
@pytest.mark.parametrize(("copy", "old"), [("_t_gho", "_t_del"), ("_t_new", "_t_old")])
def test_cut_over_of_an_online_schema_change_brings_no_snapshot(connector, mysql, copy, old):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
    made.catch_up().ends()
    for column in ("a", "b"):
        made.sql(f"""
            CREATE TABLE {copy} LIKE t; ALTER TABLE {copy} ADD {column} INT;
            INSERT INTO {copy} (id) SELECT id FROM t; RENAME TABLE t TO {old}, {copy} TO t;
            DROP TABLE {old}; UPDATE t SET {column} = 1 WHERE id = 1""")
    run = made.catch_up().ends()
    assert [event["op"] for event in made.printed(run, "t")] == ["u", "u"]
    assert [line for line in run.lines if (line["value"] or {}).get("op") == "r"] == []


@pytest.mark.short
def test_table_that_joins_brings_its_rows_and_its_cascades(connector, mysql, name):
    made = connector(mysql, table_include_list=rf"{name}\.(parent|t)")
    made.sql(f"{family()}{ROWS} CREATE TABLE staged (id INT PRIMARY KEY)")
    made.sql("INSERT INTO staged VALUES (5)")
    made.catch_up().ends()
    made.sql("RENAME TABLE staged TO t")
    assert changes(made.printed(made.catch_up().ends(), "t")) == [("r", 5)]

    made.config["table.include.list"] = rf"{name}\.(parent|t|child)"
    assert child_changes(made) == [("r", 11), ("r", 12), ("r", 21), ("r", 31)]
    made.sql("DELETE FROM parent WHERE id = 2")
    assert child_changes(made) == [("d", 21)]


def test_alter_of_the_key_gives_a_warning_and_no_rows(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT) SELECT 1 AS id, 1 AS v")
    made.catch_up().ends()
    for change, warns in [
        ("MODIFY v BIGINT", False),
        ("MODIFY id BIGINT", True),
        ("DROP PRIMARY KEY, ADD PRIMARY KEY (id, v)", True),
    ]:
        made.sql(f"ALTER TABLE t {change}")
        run = made.catch_up().ends()
        assert ("the key of table" in run.log, made.printed(run, "t")) == (warns, []), change


def test_table_that_joins_keeps_to_its_override(connector, mysql, name):
    made = connector(mysql, table_include_list=rf"{name}\.parent")
    made.sql(family() + ROWS + "CREATE TABLE unread (id INT PRIMARY KEY) SELECT 1 AS id")
    made.catch_up().ends()
    overrides = "snapshot.select.statement.overrides"
    made.config |= {
        "table.include.list": rf"{name}\..*",
        "snapshot.include.collection.list": rf"{name}\.(parent|child)",
        overrides: f"{name}.child",
        f"{overrides}.{name}.child": f"SELECT * FROM {name}.child WHERE p = 2",
    }
    run = made.catch_up().ends()
    assert changes(made.printed(run, "child")) == [("r", 21)]
    assert made.printed(run, "unread") == []
    made.sql("DELETE FROM parent WHERE id = 2")
    assert child_changes(made) == [("d", 21)]


@pytest.mark.only_if(not LOGS_CASCADES)
def test_start_says_in_one_line_what_is_done(connector, binwake, mysql, name):
    made = connector(mysql)
    made.sql("".join(family(suffix=f"_{number}") for number in range(4)))
    start = mysql.position()
    made.sql("INSERT INTO parent_1 (id) VALUES (1); INSERT INTO child_1 VALUES (1, 1, 0)")

    def said(run):
        return [line for line in run.ends().log.splitlines() if "foreign key" in line]

    for _ in range(2):
        (line,) = said(made.catch_up())
        assert "warning" not in line
    for point in (start, "snapshot"):
        assert len(said(binwake.tail(mysql, name, point))) == 1
