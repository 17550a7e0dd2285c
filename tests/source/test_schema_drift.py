"""DDL that is not in the log gives the right row or a stop, and logged DDL never gives a stop."""

import pytest

from lab.mysql import MySql
from lab.releases import RELEASE
from support.connector import changes, next_changes
from support.proxy import Proxy

pytestmark = pytest.mark.short

TABLE = """CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, e ENUM('paid', 'void'),
    s SET('x', 'y'), c VARCHAR(9) CHARSET latin1)"""
ROW = {"id": 1, "a": 10, "b": 20, "e": "paid", "s": "x", "c": "é"}
INSERT = "INSERT INTO t (id, a, b, e, s, c) VALUES (1, 10, 20, 'paid', 'x', 'é')"
REORDER = "ALTER TABLE t MODIFY b INT AFTER id"
UNLOGGED = {
    "reorder": REORDER,
    "swap_names": "ALTER TABLE t CHANGE a b INT, CHANGE b a INT",
    "enum": "ALTER TABLE t MODIFY e ENUM('new', 'paid', 'void')",
    "mark": "ALTER TABLE t MODIFY e ENUM('paid?', 'paid', 'void')",
    "added": "ALTER TABLE t ADD z INT FIRST",
    "set": "ALTER TABLE t MODIFY s SET('y', 'x')",
    "sign": "ALTER TABLE t MODIFY a INT UNSIGNED",
    "charset": "ALTER TABLE t MODIFY c VARCHAR(9) CHARSET cp850",
    "key": "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, a)",
    "replaced": "CREATE TABLE u LIKE t; ALTER TABLE u MODIFY a INT AFTER b;"
    " RENAME TABLE t TO old, u TO t",
}


@pytest.fixture
def started(connector, mysql):
    made = connector(mysql, include_schema_changes="false")
    made.sql(TABLE)
    made.catch_up().ends()
    return made


@pytest.mark.parametrize("change", UNLOGGED)
def test_unlogged_ddl_stops_before_the_row_and_has_a_way_out(started, name, change):
    started.sql("CREATE TABLE other (id INT PRIMARY KEY)")
    started.sql(f"SET sql_log_bin = 0; {UNLOGGED[change]}")
    started.sql(f"{INSERT}; INSERT INTO other VALUES (1); UPDATE t SET a = 11; UPDATE t SET a = 10")
    assert started.catch_up().ends(1, f"table {name}.t differs", "offsets skip").lines == []
    started.command("offsets", "skip", "--yes").ends()
    run = started.catch_up().ends()
    assert (started.printed(run, "t"), changes(started.printed(run, "other"))) == ([], [("c", 1)])
    started.snapshot("t", "--no-wait").ends()
    events = started.printed(started.catch_up().ends(), "t")
    started.sql("DELETE FROM t")
    events += started.printed(started.catch_up().ends(), "t")
    row = ROW | ({"z": None} if change == "added" else {})
    assert [event["after"] or event["before"] for event in events] == [row, row]


def test_definition_that_may_not_be_read_stops_until_the_grant(started, mysql, name):
    user = started.config["database.user"] = name[-30:]
    mysql.add_user(user, "REPLICATION SLAVE, REPLICATION CLIENT")
    started.sql(f"SET sql_log_bin = 0; GRANT SELECT ON t TO {user}")
    started.sql("CREATE TABLE u (id INT PRIMARY KEY, a INT, b INT)")
    started.sql("SET sql_log_bin = 0; ALTER TABLE u MODIFY b INT AFTER id")
    started.sql("INSERT INTO u (id, a, b) VALUES (1, 10, 20)")
    assert started.catch_up().ends(1, f"GRANT SELECT ON `{name}`.`u`").lines == []
    started.sql(f"SET sql_log_bin = 0; GRANT SELECT ON u TO {user}")
    assert started.catch_up().ends(1, f"table {name}.u differs").lines == []


def test_unlogged_ddl_is_found_behind_any_amount_of_logged_ddl(started, name):
    started.sql(f"SET sql_log_bin = 0; {REORDER}")
    started.sql(INSERT)
    names = ", ".join(f"x{number}" for number in range(100))
    started.sql(f"DROP TABLE IF EXISTS {names};" * 201 + "ALTER TABLE t ADD z INT")
    assert started.catch_up().ends(1, f"table {name}.t differs").lines == []


@pytest.mark.parametrize("drifts", [False, True])
def test_ddl_ahead_of_the_stream_takes_bounded_memory(started, mysql, name, drifts):
    if drifts:
        started.sql(f"SET sql_log_bin = 0; {UNLOGGED['enum']}")
    started.sql(INSERT)
    padding = f"/* {'x' * 1_000_000} */"
    with mysql.connect() as connection, connection.cursor() as cursor:
        for number in range(130):
            cursor.execute(f"ALTER TABLE {name}.t {padding} ALTER a SET DEFAULT {number}")
    started.sql(REORDER)
    run = started.start()
    assert run.peak_mib(until=lambda: run.lines) < 110
    if drifts:
        assert run.ends(1, "column e has other labels").lines == []
    else:
        assert [event["after"] for event in started.printed(run, "t")] == [ROW]


def test_unlogged_change_of_binary_labels_stops(started):
    started.sql("ALTER TABLE t MODIFY e ENUM('paid', 'void') CHARSET binary")
    started.sql(f"SET sql_log_bin = 0; {UNLOGGED['enum']} CHARSET binary")
    started.sql(INSERT)
    assert started.catch_up().ends(1, "column e has other labels").lines == []


def test_labels_that_a_logged_conversion_has_garbled_are_no_drift(started):
    started.sql(
        "CREATE TABLE u (e ENUM('ok', 'é')) CHARSET latin1;"
        "ALTER TABLE u CONVERT TO CHARACTER SET utf8mb4; INSERT INTO u VALUES ('ok')"
    )
    (event,) = started.printed(started.catch_up().ends(), "u")
    assert event["after"] == {"e": "ok"}


def test_running_stream_notices_it_too(started, binwake, mysql, name):
    runs = [started.start(), binwake("tail", f"{mysql.url}/{name}")]
    for run in runs:
        run.until_streaming()
    started.sql("INSERT INTO t (id) VALUES (7)")
    for run in runs:
        run.until_lines(1)
    started.sql(f"SET sql_log_bin = 0; {REORDER}; SET sql_log_bin = 1; {INSERT}")
    for run in runs:
        assert len(run.ends(1, "column 2 is b, not a").lines) == 1


@pytest.mark.parametrize(
    "later", ["ALTER TABLE t ADD z INT", "RENAME TABLE t TO u", "TRUNCATE t", "FLUSH TABLES"]
)
def test_later_ddl_in_the_log_does_not_hide_it(started, later):
    started.sql(f"SET sql_log_bin = 0; {REORDER}; SET sql_log_bin = 1; {INSERT}; {later}")
    assert started.catch_up().ends(1, "No DDL in the binlog explains").lines == []


def test_ddl_behind_a_binlog_filter_stops(connector, tmp_path, name):
    with MySql(tmp_path / "mysql", [f"--binlog-do-db={name}"]) as mysql:
        made = connector(mysql)
        made.sql(TABLE)
        made.catch_up().ends()
        hidden = REORDER.replace(" t ", f" {name}.t ")
        made.sql(f"USE mysql; {hidden}; USE {name}; {INSERT}")
        assert made.catch_up().ends(1, "binlog filter").lines == []
        assert "binlog-do-db" in made.command("doctor").ends().out


def test_logged_ddl_ahead_of_the_stream_is_no_drift(started):
    changes_ahead = [UNLOGGED[each] for each in ("reorder", "swap_names", "enum", "replaced")]
    for ddl in [*changes_ahead, f"DROP TABLE t; {TABLE}", "OPTIMIZE TABLE t"]:
        started.sql(f"{INSERT}; DELETE FROM t; FLUSH TABLES; {ddl}")
    events = started.printed(started.catch_up().ends(), "t")
    assert [event["after"] for event in events if event["op"] == "c"] == [ROW] * 6


def test_harmless_unlogged_ddl_is_no_stop(started):
    started.sql("SET sql_log_bin = 0; ALTER TABLE t ADD INDEX (a), COMMENT 'x', FORCE")
    started.sql(INSERT)
    assert next_changes(started) == [("c", 1)]


@pytest.mark.only_if(RELEASE.name != "5.7")
def test_full_metadata_gives_the_right_row(started, mysql):
    mysql.script("SET GLOBAL binlog_row_metadata = FULL")
    try:
        started.sql(f"SET sql_log_bin = 0; {REORDER}; {UNLOGGED['enum']}")
        started.sql(INSERT)
    finally:
        mysql.script("SET GLOBAL binlog_row_metadata = DEFAULT")
    assert [event["after"] for event in started.printed(started.catch_up().ends(), "t")] == [ROW]


def test_flushes_cost_few_lookups(started, mysql):
    started.sql("".join(f"INSERT INTO t (id) VALUES ({n}); FLUSH TABLES t;" for n in range(200)))
    with Proxy(mysql.port) as proxy:
        started.config |= {"database.port": str(proxy.port), "database.ssl.mode": "disabled"}
        run = started.catch_up().ends()
    assert len(changes(started.printed(run, "t"))) == 200
    assert 1 <= proxy.from_clients.count(b"SHOW CREATE TABLE") <= 3
