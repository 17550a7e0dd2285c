"""apply where the events alone would mislead it: it gets the rows right, or stops."""

import pytest

from lab.kafka import Kafka
from lab.process import freeze, wait_for
from lab.releases import RELEASE
from support.signals import SIGNAL_TABLE, insert_signal
from support.sql import numbers

pytest_plugins = ["support.replica_fixtures"]

PLAIN = "CREATE TABLE t (id INT PRIMARY KEY, v INT)"
FAMILY = (
    "CREATE TABLE parent (id INT PRIMARY KEY); CREATE TABLE child (id INT PRIMARY KEY, p INT,"
    " FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);"
    "INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1, 1), (2, 2)"
)


def empty(kafka, topic):
    kafka.delete(topic)
    kafka.create(topic)


@pytest.mark.parametrize("is_refilled", [False, True])
def test_goes_on_after_recover_has_restored_the_history(new_replica, kafka, is_refilled):
    replica = new_replica(kafka)
    made, history = replica.made, f"{replica.name}-history"
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 2, 3)")
    replica.catch_up().ends()
    replica.sql("ALTER TABLE t CHANGE a b INT, CHANGE b a INT")
    replica.catch_up().ends()
    last = kafka.read(history)[-1]
    empty(kafka, history)
    if is_refilled:
        kafka.write_records(history, [last])
    replica.apply().ends(1, "history topic")

    made.command("recover", "--yes").ends()
    replica.sql("ALTER TABLE t ADD c INT; INSERT INTO t VALUES (4, 5, 6, 7)")
    assert replica.catch_up().ends().log.count("applying the DDL") == 1
    replica.assert_equal()


def test_refilled_partition_with_a_tombstone_at_the_last_offset(new_replica, kafka):
    one = {"topic.creation.default.partitions": "1", "kafka.loss.handling.mode": "ignore"}
    replica = new_replica(kafka, **one)
    replica.sql(f"{PLAIN}; INSERT INTO t VALUES (1, 0), (2, 0)")
    replica.catch_up().ends()
    empty(kafka, f"{replica.name}.{replica.name}.t")
    replica.sql("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (3, 0)")
    replica.catch_up().ends(1, "has lost records", "binwake recover", "--accept-gap")
    assert replica.select("SELECT id FROM {}.t ORDER BY id") == [(1,), (2,)]
    replica.apply("--accept-gap").ends(0, "has lost records")
    replica.assert_equal()


def test_chunks_are_refused_by_a_target_with_no_key(new_replica, kafka):
    slow = {"snapshot.fetch.size": "50", "snapshot.max.rows.per.second": "100"}
    replica = new_replica(kafka, snapshot_locking_mode="none", **slow).exactly_once()
    replica.sql(f"{PLAIN}; INSERT INTO t SELECT n, 0 FROM {numbers(300)}")
    replica.sql("CREATE TABLE other LIKE t; INSERT INTO other VALUES (1, 0)")
    replica.on_target("CREATE TABLE t (id INT, v INT)")
    run = replica.made.start()
    run.until(
        "the end", lambda: replica.sql("UPDATE other SET v = v + 1") or "snapshot done" in run.log
    )
    run.stop()
    replica.apply().ends(1, "Give it the source's key (id)")


def test_incremental_snapshot_of_a_table_with_no_key_is_refused(new_replica, kafka):
    replica = new_replica(kafka).exactly_once()
    replica.sql("CREATE TABLE t (v INT); INSERT INTO t VALUES (1), (2)")
    replica.catch_up().ends()
    replica.made.snapshot("t", "--no-wait").ends()
    replica.catch_up().ends(1, "incremental snapshot")
    replica.assert_equal()


def test_conditional_snapshot_of_a_table_with_no_key_is_a_risk(new_replica, kafka, name):
    replica = new_replica(kafka, signal_data_collection=f"{name}.signals").exactly_once()
    replica.sql(f"{SIGNAL_TABLE}; CREATE TABLE t (v INT); INSERT INTO t VALUES (1), (2)")
    replica.catch_up().ends()
    condition = [{"data-collection": f"{name}.t", "filter": f"SELECT * FROM {name}.t WHERE v = 1"}]
    insert_signal(
        replica.made, "execute-snapshot", ["t"], type="BLOCKING", additional_conditions=condition
    )
    replica.catch_up().ends(1, "has had a condition", "--accept partial-snapshot")
    assert replica.select("SELECT v FROM {}.t ORDER BY v") == [(1,), (2,)]


def test_incremental_snapshot_pushes_stale_rows_aside(new_replica, kafka):
    replica = new_replica(kafka)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE); INSERT INTO t VALUES (1, 1)")
    replica.catch_up().ends()
    replica.sql("SET sql_log_bin = 0; UPDATE t SET id = 2")
    replica.made.snapshot("t", "--no-wait").ends()
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.only_if(RELEASE.is_mysql_from(8, 0, 20))
def test_compressed_statements_after_a_rewind_are_no_repeats(new_replica, kafka, mysql):
    replica = new_replica(kafka).exactly_once()
    replica.sql("CREATE TABLE t (v INT)")
    replica.catch_up().ends()
    start = mysql.position()
    replica.sql("INSERT INTO t VALUES (0)")
    replica.catch_up().ends()
    replica.made.rewind(start).ends()
    replica.sql(
        "SET binlog_transaction_compression = ON;"
        "BEGIN; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); COMMIT"
    )
    replica.catch_up().ends()
    replica.assert_equal()


def test_replay_of_cascades_and_a_move_forward_are_risks(new_replica, kafka, mysql):
    replica = new_replica(kafka)
    replica.sql(FAMILY)
    replica.catch_up().ends()
    start = mysql.position()
    replica.sql("DELETE FROM parent WHERE id = 1")
    replica.catch_up("--strict").ends()
    replica.made.rewind(start).ends()
    replica.catch_up().ends(1, "foreign keys that cascade", "--accept cascades")
    assert "moved forward" not in replica.apply("--accept", "cascades").ends().log
    replica.assert_equal()

    replica.sql("INSERT INTO parent VALUES (3)")
    replica.made.rewind("now").ends()
    replica.catch_up("--accept", "cascades").ends(1, "moved forward", "--accept missed-changes")
    replica.apply("--accept", "cascades,missed-changes").ends(0, "moved forward")
    assert replica.select("SELECT id FROM {}.parent") == [(2,)]


def test_new_snapshot_that_may_not_remove_all_rows_is_a_risk(new_replica, kafka):
    replica = new_replica(kafka)
    replica.sql(f"{PLAIN}; INSERT INTO t VALUES (1, 0), (2, 0)")
    replica.catch_up().ends()
    replica.sql("DELETE FROM t WHERE id = 1; UPDATE t SET v = 1")
    replica.made.command("offsets", "reset", "--yes").ends()
    accepted = ("--accept", "missed-changes")
    replica.catch_up(*accepted).ends(1, "may keep rows", "--accept new-snapshot")
    replica.apply(*accepted, "--accept", "new-snapshot").ends()
    replica.assert_equal()


@pytest.mark.parametrize("key", ["PRIMARY KEY", ""])
def test_table_that_is_empty_at_a_new_snapshot_is_a_risk(new_replica, kafka, name, key):
    replica = new_replica(kafka).exactly_once()
    replica.sql(f"CREATE TABLE t (id INT {key}); INSERT INTO t VALUES (1), (2)")
    replica.catch_up().ends()
    replica.sql("DELETE FROM t")
    replica.made.command("offsets", "reset", "--yes").ends()
    accepted = ("--accept", "missed-changes")
    replica.catch_up(*accepted).ends(1, f"table {name}.t may keep rows", "--accept new-snapshot")
    replica.apply(*accepted, "--accept", "new-snapshot").ends(0, "may keep rows")
    assert "may keep rows" not in replica.apply().ends().log


def test_lost_change_that_comes_after_its_tables_ddl_is_a_risk(new_replica, kafka, mysql):
    one = {"topic.creation.default.partitions": "1", "kafka.loss.handling.mode": "ignore"}
    replica = new_replica(kafka, **one)
    replica.sql(f"{PLAIN}; INSERT INTO t VALUES (1, 0)")
    replica.catch_up().ends()
    replica.sql("INSERT INTO t VALUES (2, 0)")
    replica.catch_up().ends()
    start = mysql.position()
    replica.sql("INSERT INTO t VALUES (3, 0); ALTER TABLE t ADD w INT")
    replica.made.catch_up().ends()
    empty(kafka, f"{replica.name}.{replica.name}.t")
    replica.apply("--accept-gap").ends()
    replica.made.rewind(start).ends()
    replica.catch_up().ends(1, "too late", "--accept missed-changes")
    assert replica.select("SELECT id FROM {}.t ORDER BY id") == [(1,), (2,)]


@pytest.mark.slow
def test_topic_that_the_user_may_not_see(new_replica, tmp_path, name):
    broker = Kafka(tmp_path / "guarded")
    broker.settings |= {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
    }
    with broker:
        replica = new_replica(broker)
        replica.sql(f"{PLAIN}; INSERT INTO t VALUES (1, 0); CREATE TABLE no_rows LIKE t")
        replica.made.catch_up().ends()
        topic = f"{name}.{name}.t"
        broker.deny("ANONYMOUS", "ALL", topic)
        replica.apply().ends(1, f"may not see the topic {topic}")
        replica.apply("--table", f"{name}.no_rows").ends()
        assert f"{name}.{name}.no_rows" not in broker.topics()


def test_cascade_reaches_children_whose_parent_is_not_there_yet(replica):
    replica.sql(FAMILY)
    replica.catch_up().ends()
    replica.on_target("SET foreign_key_checks = 0; DELETE FROM parent")
    replica.sql("DELETE FROM parent WHERE id = 1; UPDATE parent SET id = 5")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.short
@pytest.mark.parametrize(
    "column",
    ["id INT AUTO_INCREMENT PRIMARY KEY", *["id CHAR(36) DEFAULT UUID()"] * RELEASE.is_mariadb],
)
def test_column_that_the_target_may_fill_otherwise_is_a_risk(new_replica, name, column):
    replica = new_replica()
    replica.sql(
        "CREATE TABLE none (v INT); CREATE TABLE t LIKE none; INSERT INTO t VALUES (2), (1)"
    )
    replica.catch_up().ends()
    replica.sql(f"ALTER TABLE none ADD {column}; ALTER TABLE t ADD {column}")
    replica.catch_up().ends(1, f"the new column {name}.t.id", "--accept added-columns")
    replica.apply("--accept", "added-columns").ends()


def test_column_that_came_first_with_another_default_is_a_risk(replica):
    replica.sql(f"{PLAIN}; INSERT INTO t VALUES (1, 0)")
    replica.catch_up().ends()
    replica.on_target("ALTER TABLE t ADD same INT DEFAULT 1, ADD other INT DEFAULT 2")
    replica.sql("ALTER TABLE t ADD same INT DEFAULT 1")
    replica.catch_up("--strict").ends()
    replica.sql("ALTER TABLE t ADD other INT DEFAULT 3")
    replica.catch_up().ends(1, "t.other first, with another default", "--accept added-columns")
    replica.apply("--accept", "added-columns").ends()
    assert replica.select("SELECT same, other FROM {}.t") == [(1, 2)]


def test_exchange_that_was_cut_short_is_not_run_again(replica):
    replica.sql(
        f"{PLAIN} PARTITION BY HASH (id) PARTITIONS 1; INSERT INTO t VALUES (1, 0);"
        "CREATE TABLE spare (id INT PRIMARY KEY, v INT)"
    )
    replica.catch_up().ends()
    replica.sql("ALTER TABLE t EXCHANGE PARTITION p0 WITH TABLE spare")
    waiting = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'ALTER TABLE%{}%'"
    with replica.target.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLES {replica.name}.t READ")
        run = replica.catch_up()
        run.until("the DDL", lambda: replica.select(waiting))
        freeze(run.process)
    wait_for("the DDL's end", lambda: not replica.select(waiting))
    run.kill()
    place = replica.apply().ends(1, "nothing shows whether").log.split("--skip-ddl ")[-1].strip()
    replica.apply("--skip-ddl", place).ends()
    replica.assert_equal()


def test_secret_in_ddl_is_not_shown(new_replica):
    replica = new_replica()
    replica.catch_up().ends()
    replica.sql(f"{PLAIN} CONNECTION = 'mysql://user:hush@127.0.0.1/a/b'")
    stopped = replica.apply("--ddl", "stop").ends(1, "CONNECTION")
    assert "hush" not in stopped.log + replica.apply().ends(0, "CONNECTION").log


@pytest.mark.parametrize("stores_all_ddl", [True, False])
def test_table_that_joins_the_connectors_filter_is_created(
    new_replica, kafka, name, stores_all_ddl
):
    replica = new_replica(kafka)
    replica.made.config |= {
        "table.include.list": f"{name}.t",
        "schema.history.internal.store.only.captured.tables.ddl": str(not stores_all_ddl).lower(),
    }
    replica.sql(
        "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE later (id INT PRIMARY KEY, v CHAR(3));"
        "INSERT INTO t VALUES (1); INSERT INTO later VALUES (1, 'old')"
    )
    replica.catch_up().ends()
    replica.made.config["table.include.list"] += f",{name}.later"
    replica.made.snapshot("later", "--no-wait").ends()
    replica.sql("INSERT INTO later VALUES (2, 'new')")
    replica.catch_up().ends()
    replica.assert_equal()
