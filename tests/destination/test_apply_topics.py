"""Skips and snapshot requests of an apply from Kafka, and the deletes that `recover` writes."""

import re
import shlex

import pytest

from lab.mysql import PASSWORD
from lab.releases import RELEASE
from support.sql import numbers

pytest_plugins = ["support.replica_fixtures"]

ONE_PARTITION = {"topic.creation.default.partitions": "1"}


def topic_of(replica, table="t"):
    return f"{replica.name}.{replica.name}.{table}"


def ids_in(replica, table="t"):
    return [row[0] for row in replica.select(f"SELECT id FROM {{}}.{table} ORDER BY id")]


def skip(replica, *arguments):
    return replica.made.command("offsets", "skip", "--to", replica.target.writer_url, *arguments)


def run_the_named_command(replica, stopped):
    assert PASSWORD not in stopped.log
    words = shlex.split(re.search(r"is: binwake (offsets skip .*)", stopped.log)[1])
    replica.binwake(*words, "--yes", env={"MYSQL_PWD": PASSWORD}).ends()


def test_unreadable_records_are_skipped_one_by_one(new_replica, kafka, name):
    replica = new_replica(kafka, kafka_loss_handling_mode="ignore", **ONE_PARTITION)
    state = ("--state-database", f"{name} 'state")
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u LIKE t")
    replica.sql("INSERT INTO t VALUES (1); INSERT INTO u VALUES (1)")
    skip(replica, *state, "--yes").ends(1, "is not stopped at an event")
    replica.catch_up(*state).ends()
    for table in ("t", "u"):
        kafka.write(topic_of(replica, table), "key", "no JSON")
    replica.sql("INSERT INTO t VALUES (2); INSERT INTO u VALUES (2)")

    stopped = replica.catch_up(*state).ends(1, "offset 1 in partition 0 of the topic")
    replica.made.command("offsets", "skip", "--yes").ends(1, "give its target with --to")
    assert "not the JSON" in skip(replica, *state, "--dry-run").ends().out
    replica.apply(*state).ends(1, "binwake offsets skip")
    run_the_named_command(replica, stopped)
    run_the_named_command(replica, replica.apply(*state).ends(1, "offset 1 in partition 0"))
    replica.apply(*state).ends(0, "skipped the event")
    replica.assert_equal()
    assert "skipped" not in replica.apply(*state).ends(0, "after 0 changes").log
    notes = replica.target.query(
        f"SELECT value FROM `{state[1]}`.apply_positions WHERE part LIKE 'skip:%'"
    )
    assert sum(b'"skipped"' in note for (note,) in notes) == 2


def test_skip_does_not_cover_another_record_at_its_offset(new_replica, kafka):
    replica = new_replica(kafka, kafka_loss_handling_mode="ignore", **ONE_PARTITION)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    kafka.create(topic_of(replica))
    kafka.write(topic_of(replica), "key", "no JSON")
    replica.catch_up().ends(1, "offset 0 in partition 0")
    skip(replica, "--yes").ends()
    kafka.delete(topic_of(replica))
    replica.sql("INSERT INTO t VALUES (1)")
    replica.catch_up().ends()
    assert ids_in(replica) == [1]


@pytest.mark.parametrize(
    ("theirs", "value", "cause"),
    [
        ("SMALLINT", "40000", "Out of range"),
        ("DECIMAL(6,1)", "0.25", "warns"),
        ("DECIMAL(7,2) NOT NULL", "NULL", "NOT NULL on the target"),
        ("DECIMAL(7,2) UNIQUE", "1", "does not fit beside another"),
    ],
    ids=["error", "warning", "own_check", "conflict"],
)
def test_rejected_row_is_traced_to_its_record(new_replica, kafka, theirs, value, cause):
    replica = new_replica(kafka, **ONE_PARTITION)
    table = "CREATE TABLE t (id INT PRIMARY KEY, v {})"
    replica.sql(table.format("INT" if theirs == "SMALLINT" else "DECIMAL(7,2)"))
    replica.on_target(table.format(theirs))
    replica.catch_up().ends()
    replica.sql(f"INSERT INTO t SELECT n, IF(n = 270, {value}, n) FROM {numbers(300)} ORDER BY n")
    ids = [row[0] for row in replica.made.mysql.query(f"SELECT id FROM {replica.name}.t")]

    place = f"offset {ids.index(270)} in partition 0 of the topic {topic_of(replica)}"
    run_the_named_command(replica, replica.catch_up().ends(1, place, cause))
    assert ids_in(replica) == ids[: ids.index(270)]
    replica.apply().ends(0, "skipped the event")
    assert ids_in(replica) == [each for each in ids if each != 270]


def test_snapshot_is_asked_of_the_connector(new_replica, kafka):
    replica = new_replica(kafka)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2)")
    replica.catch_up().ends()
    replica.on_target("DELETE FROM t WHERE id = 1; UPDATE t SET v = 0")
    replica.made.snapshot("t", "--to", replica.target.writer_url).ends(2, "Leave out --to")
    replica.made.snapshot("t", "--no-wait").ends()
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.slow
@pytest.mark.parametrize(
    "ddl",
    [
        "ALTER TABLE t ADD w INT",
        "ALTER TABLE t CHANGE v w INT",
        "ALTER TABLE t DROP v",
        "ALTER TABLE t MODIFY v TEXT",
        "ALTER TABLE t CHANGE id number BIGINT; ALTER TABLE t ADD w INT FIRST",
        "ALTER TABLE t CHANGE id v INT, CHANGE v id INT",
    ],
    ids=["added", "renamed", "dropped", "retyped", "key_renamed", "swapped"],
)
def test_recover_deletes_a_row_from_before_ddl(new_replica, kafka, ddl):
    replica = new_replica(kafka, **ONE_PARTITION)
    made, topic = replica.made, topic_of(replica)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 7)")
    made.catch_up().ends()
    replica.sql(ddl)
    replica.catch_up().ends()
    kept = kafka.read(topic)
    key = made.mysql.query(f"SHOW KEYS FROM {replica.name}.t")[0][4]
    replica.sql(f"DELETE FROM t WHERE {key} = 2")
    made.catch_up().ends()
    kafka.delete(topic)
    kafka.create(topic)
    kafka.write_records(topic, kept)

    made.command("recover", "--yes", "--snapshot").ends()
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.only_if(RELEASE.is_mariadb)
def test_ddl_in_mariadbs_comments_waits_for_earlier_rows(new_replica, kafka, name):
    replica = new_replica(kafka)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 2, 3)")
    replica.catch_up().ends()
    with replica.made.mysql.connect() as connection, connection.cursor() as cursor:
        for sql in (
            f"USE {name}",
            "INSERT INTO t VALUES (4, 5, 6)",
            "/*M! ALTER TABLE t RENAME TO u */",
            "INSERT INTO u VALUES (7, 8, 9)",
        ):
            cursor.execute(sql)
        connection.commit()
    replica.catch_up().ends()
    replica.assert_equal()
