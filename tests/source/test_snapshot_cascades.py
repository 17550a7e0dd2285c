"""A snapshot beside the stream does not undo a cascade, for which the server logs no rows."""

import time

import pytest

from lab.mysql import PASSWORD
from lab.process import wait_for
from support.sql import numbers

pytest_plugins = ["support.replica_fixtures"]

ACTIONS = "ON DELETE CASCADE ON UPDATE CASCADE"
ROOTS = 2000


def family(child_key):
    return f"""
        CREATE TABLE root (id INT PRIMARY KEY);
        CREATE TABLE middle (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES root (id) {ACTIONS});
        CREATE TABLE child (id INT NOT NULL, p INT NOT NULL, PRIMARY KEY ({child_key}),
            FOREIGN KEY (p) REFERENCES middle (id) {ACTIONS})"""


def create_family(made, child_key="id"):
    """Each root has one middle row, which has the root's id, and five children."""
    made.sql(f"""{family(child_key)};
        INSERT INTO root SELECT n FROM {numbers(ROOTS)};
        INSERT INTO middle SELECT id FROM root;
        INSERT INTO child SELECT n, 1 + n % {ROOTS} FROM {numbers(5 * ROOTS)}""")


def change_roots_during(run, made, change, pause):
    """Runs `change` for one root after another, each in a transaction of its own."""
    with made.mysql.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"USE {made.name}")
        for step in range(ROOTS):
            if run.process.poll() is not None:
                break
            connection.begin()
            for sql in change.format(1 + step * 37 % ROOTS).split(";"):
                cursor.execute(sql)
            connection.commit()
            time.sleep(pause)


@pytest.mark.parametrize("cascades", ["ignore", "publish"])
@pytest.mark.parametrize(
    "change", ["DELETE FROM root WHERE id = {0}", "UPDATE root SET id = -id WHERE id = {0}"]
)
def test_no_row_is_older_than_a_cascade_from_a_table_that_is_not_captured(
    connector, mysql, name, change, cascades
):
    made = connector(
        mysql,
        foreign_key_cascades=cascades,
        table_include_list=rf"{name}\.(child|changed)",
        snapshot_mode="no_data",
        snapshot_max_rows_per_second="5000",
    )
    made.sql("CREATE TABLE changed (id INT PRIMARY KEY)")
    create_family(made)
    made.catch_up().ends()
    made.snapshot("child", "--no-wait").ends()
    run = made.catch_up()
    change_roots_during(run, made, change + "; INSERT INTO changed VALUES ({0})", 0.01)

    changed, read, outdated = set(), set(), []
    for line in run.ends().lines:
        if not (row := (line["value"] or {}).get("after")):
            continue
        if line["topic"].endswith(".changed"):
            changed.add(row["id"])
        elif line["topic"].endswith(".child"):
            read.add(row["id"])
            outdated += [row] * (row["p"] in changed)
    assert outdated == []
    assert read >= {id for (id,) in mysql.query(f"SELECT id FROM {name}.child")}
    assert 0 < len(changed) < ROOTS
    assert "share mode" in run.log or cascades == "publish"


def test_changes_that_cannot_cascade_take_no_lock(connector, mysql, name):
    made = connector(mysql, snapshot_mode="no_data", snapshot_max_rows_per_second="10000")
    create_family(made)
    made.sql("CREATE TABLE other (id INT PRIMARY KEY)")
    made.catch_up().ends()
    made.snapshot("child", "--no-wait").ends()
    run = made.catch_up()
    change = "INSERT INTO root VALUES (-{0}); INSERT INTO other VALUES (1); DELETE FROM other"
    change_roots_during(run, made, change, 0.01)
    assert len(made.printed(run.ends(), "child")) == 5 * ROOTS
    assert "share mode" not in run.log


@pytest.mark.parametrize(
    ("child_key", "change"),
    [
        ("id", "DELETE FROM root WHERE id = {0}"),
        ("p, id", "UPDATE root SET id = -id WHERE id = {0}"),
    ],
    ids=["deletes", "moved_keys"],
)
def test_children_join_an_apply_while_cascades_run(new_replica, name, child_key, change):
    replica = new_replica()
    create_family(replica.made, child_key)
    replica.catch_up("--table", f"{name}.root").ends()
    run = replica.apply()
    change_roots_during(run, replica.made, change, 0.002)
    run.ends()
    replica.apply().ends()
    replica.assert_equal()


def test_first_apply_without_the_global_lock_reads_parents_first(
    new_replica, binwake, mysql, target, name
):
    replica = new_replica()
    create_family(replica.made)
    # By name, this table is read between the child and its ancestors.
    replica.sql(f"CREATE TABLE filler (id INT PRIMARY KEY) SELECT n AS id FROM {numbers(100_000)}")
    mysql.add_user(name, "SELECT, REPLICATION SLAVE, REPLICATION CLIENT")
    source = f"mysql://{name}:{PASSWORD}@127.0.0.1:{mysql.port}/{name}"
    run = binwake("apply", source, "--to", target.writer_url, "--until-caught-up")
    change = "INSERT INTO child VALUES (-{0}, {0}); DELETE FROM root WHERE id = {0}"
    change_roots_during(run, replica.made, change, 0.005)
    run.ends(0, "a snapshot with no lock")
    replica.apply().ends()
    replica.assert_equal()


def test_child_that_joins_keeps_no_row_from_before_its_parents_read(new_replica, name):
    replica = new_replica()
    create_family(replica.made)
    replica.sql("CREATE TABLE first (id INT PRIMARY KEY)")
    replica.catch_up("--table", f"{name}.root").ends()
    with replica.made.mysql.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLES {name}.first WRITE")
        # The second run resumes the job.
        for root in (1, 11):
            run = replica.start()
            replica.sql(f"""
                INSERT INTO child VALUES (-{root}, {root});
                UPDATE child SET id = -id - 100 WHERE p = {root + 1};
                UPDATE child SET p = {root} WHERE p = {root + 2};
                INSERT INTO child VALUES (-{root + 3}, {root + 3});
                DELETE FROM root WHERE id IN ({root}, {root + 1})""")
            sql = f"SELECT id FROM {{}}.root WHERE id = {root}"
            wait_for("the delete", lambda sql=sql: not replica.select(sql))
            run.process.kill()
            run.process.wait()
    replica.apply().ends()
    replica.assert_equal()


def test_overwritten_child_loses_the_rows_that_go_before_its_read(new_replica, name):
    replica = new_replica()
    tables = f"""{family("id")}; INSERT INTO root VALUES (1), (2), (3);
        INSERT INTO middle SELECT id FROM root; INSERT INTO child SELECT id, id FROM root;
        INSERT INTO child VALUES (4, 3), (5, 3)"""
    replica.sql(tables)
    replica.on_target(tables)
    replica.catch_up("--table", f"{name}.root", "--allow-overwrite").ends()
    replica.sql("""
        DELETE FROM middle WHERE id = 1; UPDATE child SET id = -2 WHERE id = 2;
        DELETE FROM child WHERE id = 3; UPDATE child SET p = 2 WHERE id = 4""")
    replica.apply("--allow-overwrite").ends()
    replica.assert_equal()


def test_statement_that_may_cascade_restarts_a_single_pass(connector, mysql, name):
    made = connector(
        mysql, table_include_list=rf"{name}\.(child|last)", snapshot_locking_mode="none"
    )
    made.sql(f"""
        CREATE TABLE root (id INT PRIMARY KEY); INSERT INTO root VALUES (1), (2);
        CREATE TABLE child (p INT, FOREIGN KEY (p) REFERENCES root (id) {ACTIONS});
        INSERT INTO child VALUES (1), (2); CREATE TABLE last SELECT 1 AS id""")
    # The pass takes its read view, and then waits for the lock.
    waiting = (
        "SELECT 1 FROM information_schema.processlist "
        f"WHERE state LIKE 'Waiting for table%' AND info LIKE 'SELECT 1 FROM%{name}%LIMIT 0'"
    )
    with mysql.connect() as connection, connection.cursor() as cursor:
        for sql in (f"USE {name}", "SET binlog_format = STATEMENT"):
            cursor.execute(sql)
        cursor.execute("LOCK TABLES root WRITE, child WRITE")
        run = made.catch_up()
        wait_for("the read view", lambda: mysql.query(waiting))
        cursor.execute("DELETE FROM root WHERE id = 1")
        connection.commit()
    assert [event["after"] for event in made.printed(run.ends(), "child")] == [{"p": 2}]
