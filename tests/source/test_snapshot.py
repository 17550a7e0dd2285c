"""A full snapshot's locks and read views, and DDL that comes meanwhile."""

import json
import re
import subprocess

import pytest

from lab.mysql import GRANTS
from lab.releases import RELEASE
from support.connector import changes, next_changes
from support.sql import numbers

# MariaDB makes DDL wait for a read view that has seen the table.
DDL_GOES_AHEAD = pytest.mark.only_if(not RELEASE.is_mariadb)
BOTH_WAYS = pytest.mark.parametrize(
    "locking", [pytest.param("minimal", marks=DDL_GOES_AHEAD), "none"]
)
TWO_TABLES = (
    "CREATE TABLE a (id INT PRIMARY KEY, v TEXT); CREATE TABLE b (id INT PRIMARY KEY);"
    f"INSERT INTO a SELECT n, REPEAT('x', 1000) FROM {numbers(1000)}; INSERT INTO b VALUES (1)"
)


def start_and_stall(made):
    """Returns a run that is early in table a, waiting for its stdout to be read."""
    run = made.catch_up("--set", "snapshot.fetch.size=200", stdout=subprocess.PIPE)
    while b'"op":"r"' not in run.process.stdout.readline():
        assert run.process.poll() is None
    return run


def rest_of(run, table=None):
    with run.process.stdout as pipe:
        values = [json.loads(line)["value"] for line in pipe]
    run.ends(0)
    events = [value for value in values if value and "op" in value]
    return [event for event in events if table in (None, event["source"]["table"])]


def test_view_is_consistent_and_writers_go_on(connector, mysql):
    made = connector(mysql, snapshot_max_threads="2")
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("SET lock_wait_timeout = 5; UPDATE b SET id = 2; DELETE FROM a WHERE id = 1000")
    assert changes(rest_of(run))[-2:] == [("r", 1000), ("r", 1)]
    run = made.catch_up().ends()
    assert changes(made.printed(run, "b")) == [("d", 1), ("c", 2)]


@BOTH_WAYS
def test_ddl_gives_no_row_of_the_wrong_shape(connector, mysql, locking):
    made = connector(mysql, snapshot_locking_mode=locking)
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("ALTER TABLE b ADD extra INT DEFAULT 7 FIRST; ALTER TABLE a CHANGE v w TEXT FIRST")
    events = rest_of(run)
    assert events[-1]["after"] == {"extra": 7, "id": 1}
    assert [event["after"]["id"] for event in events[:-1]] == list(range(2, 1001))
    assert [list(events[place]["after"]) for place in (0, -2)] == [["id", "v"], ["w", "id"]]


@BOTH_WAYS
def test_table_swapped_meanwhile_is_read(connector, mysql, locking):
    made = connector(mysql, snapshot_locking_mode=locking, table_exclude_list=r".*\.shadow")
    made.config["snapshot.new.tables"] = "off"
    made.sql(f"{TWO_TABLES}; INSERT INTO b VALUES (2); CREATE TABLE shadow LIKE b")
    run = start_and_stall(made)
    made.sql(
        "INSERT INTO shadow SELECT * FROM b; RENAME TABLE b TO old, shadow TO b; DROP TABLE old"
    )
    assert changes(rest_of(run, "b")) == [("r", 1), ("r", 2)]


@BOTH_WAYS
def test_table_renamed_meanwhile_is_read_under_its_new_name(connector, mysql, locking):
    made = connector(mysql, snapshot_locking_mode=locking, snapshot_new_tables="off")
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("RENAME TABLE a TO c; DROP TABLE b")
    assert changes(rest_of(run, "c")) == [("r", n) for n in range(1, 1001)]


@BOTH_WAYS
def test_table_whose_key_changes_starts_again(connector, mysql, locking):
    made = connector(mysql, snapshot_locking_mode=locking)
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("ALTER TABLE a MODIFY id VARCHAR(9)")
    ids = [event["after"]["id"] for event in rest_of(run, "a")]
    assert ids[-1000:] == sorted(str(n) for n in range(1, 1001))


@BOTH_WAYS
def test_index_dropped_meanwhile_gives_way_to_another(connector, mysql, locking):
    made = connector(mysql, snapshot_locking_mode=locking)
    made.sql(f"{TWO_TABLES}; ALTER TABLE a DROP PRIMARY KEY, ADD UNIQUE u (id), ADD UNIQUE w (id)")
    run = start_and_stall(made)
    made.sql("DROP INDEX u ON a")
    assert changes(rest_of(run, "a")) == [("r", n) for n in range(2, 1001)]


def test_rename_does_not_escape_an_override(connector, mysql, name):
    key = "snapshot.select.statement.overrides"
    made = connector(mysql, snapshot_locking_mode="none")
    made.config |= {key: f"{name}.b", f"{key}.{name}.b": f"SELECT * FROM {name}.b WHERE id > 1"}
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    made.sql("RENAME TABLE b TO old")
    assert rest_of(run, "old") == []


def test_later_snapshot_withholds_no_change(connector, mysql):
    made = connector(mysql, snapshot_locking_mode="none", snapshot_mode="always")
    made.sql(f"{TWO_TABLES}; ALTER TABLE b DROP PRIMARY KEY")
    made.catch_up().ends()
    run = start_and_stall(made)
    made.sql("DELETE FROM b")
    assert changes(rest_of(run, "b")) == [("d", 1)]


def test_extended_locking_holds_writers_until_the_end(connector, mysql):
    made = connector(mysql, snapshot_locking_mode="extended")
    made.sql(TWO_TABLES)
    run = start_and_stall(made)
    with pytest.raises(RuntimeError, match="Lock wait timeout"):
        made.sql("SET lock_wait_timeout = 1; INSERT INTO b VALUES (2)")
    rest_of(run)
    made.sql("INSERT INTO b VALUES (2)")


def test_lock_wait_is_bounded(connector, mysql, name):
    made = connector(mysql, snapshot_lock_timeout_ms="1000")
    made.sql(
        f"CREATE TABLE t (id INT); INSERT INTO t VALUES (1); CREATE DATABASE {name}_;"
        f"CREATE TABLE {name}_.u (id INT)"
    )
    made.config["schema.history.internal.store.only.captured.tables.ddl"] = "true"
    with mysql.connect() as holder, holder.cursor() as cursor:
        cursor.execute(f"LOCK TABLES {name}_.u WRITE")
        made.start("--set", "snapshot.locking.mode=extended").ends(1, "snapshot.lock.timeout.ms")
        run = made.catch_up().ends(0, "snapshot.lock.timeout.ms", "Falling back")
    assert changes(made.printed(run, "t")) == [("r", 1)]


def test_refused_lock_leads_to_watermarks(connector, mysql, name):
    mysql.add_user(name, GRANTS.replace("RELOAD, ", ""))
    made = connector(mysql, database_user=name)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    run = made.catch_up().ends(0, f"GRANT RELOAD ON *.* TO '{name}'@'%'", "Falling back")
    assert changes(made.printed(run, "t")) == [("r", 1)]


def test_server_that_prepares_no_statement_is_read_as_text(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    mysql.script("SET GLOBAL max_prepared_stmt_count = 0")
    try:
        assert next_changes(made) == [("r", 1)]
    finally:
        mysql.script("SET GLOBAL max_prepared_stmt_count = DEFAULT")


def statements_of(made):
    """What the connector sent during one run, by the server's general log."""
    mysql = made.mysql
    mysql.script(
        "SET sql_log_bin = 0; TRUNCATE mysql.general_log;"
        "SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON"
    )
    try:
        made.catch_up().ends()
    finally:
        mysql.script("SET GLOBAL general_log = OFF")
    return mysql.query(
        "SELECT thread_id, CONVERT(argument USING utf8mb4) FROM mysql.general_log"
        " WHERE user_host LIKE '%cdc%' AND command_type IN ('Query', 'Execute')"
    )


@pytest.mark.short
def test_none_takes_no_lock_and_writes_nothing(connector, each_mysql):
    made = connector(each_mysql, snapshot_locking_mode="none", snapshot_fetch_size="100")
    made.sql(f"{TWO_TABLES}; CREATE TABLE keyless (id INT); INSERT INTO keyless VALUES (1)")
    statements = [sql for _, sql in statements_of(made)]
    assert sum("`v` FROM" in sql for sql in statements) == 10
    for sql in statements:
        assert re.match(
            r"(/\*!\d+ )?(SELECT|SHOW|SET|USE|START TRANSACTION|SAVEPOINT|ROLLBACK|COMMIT)\b", sql
        )
        assert not re.search(r"\b(LOCK|FLUSH|FOR UPDATE|FOR SHARE|SET GLOBAL)\b", sql)


def test_minimal_opens_every_view_under_the_lock(connector, mysql):
    made = connector(mysql, snapshot_max_threads="3", snapshot_fetch_size="20")
    made.sql(TWO_TABLES)
    log = statements_of(made)
    texts = [sql for _, sql in log]
    locked = log[texts.index("FLUSH TABLES WITH READ LOCK") : texts.index("UNLOCK TABLES")]
    viewers = {thread for thread, sql in locked if "CONSISTENT SNAPSHOT" in sql}
    readers = {thread for thread, sql in log if "`v` FROM" in sql}
    assert len(viewers) == 3
    assert len(readers) > 1
    assert readers <= viewers
    assert not any("`v` FROM" in sql or "SHOW CREATE" in sql for _, sql in locked)


def test_none_pins_no_view_and_outlives_the_log(connector, own_mysql):
    made = connector(own_mysql, snapshot_locking_mode="none", snapshot_max_rows_per_second="200")
    made.sql(f"{TWO_TABLES}; INSERT INTO a SELECT n + 1000, '' FROM {numbers(9000)}")
    run = made.start()
    run.until("rows", lambda: made.printed(run, "a") and made.offset())
    made.sql("UPDATE b SET id = 2; FLUSH BINARY LOGS")
    file = own_mysql.position().split(":")[0]
    run.until("an offset in the new file", lambda: made.offset()["file"] == file)
    assert made.offset()["snapshot"] == "INITIAL"
    assert not own_mysql.query(
        "SELECT 1 FROM information_schema.innodb_trx WHERE trx_started < NOW() - INTERVAL 1 SECOND"
    )
    run.stop()
    own_mysql.script(f"PURGE BINARY LOGS TO '{file}'")
    made.catch_up("--set", "snapshot.max.rows.per.second=0").ends(0, "resumes after")
    assert next_changes(made) == []
