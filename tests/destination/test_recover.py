"""Noticing what Kafka has lost, and `binwake recover`."""

import json
import shutil
import sqlite3
import time
import zlib
from contextlib import closing

import pytest

from lab.process import wait_for
from support.connector import changes
from support.load import LOSS

pytest_plugins = ["support.replica_fixtures"]
pytestmark = pytest.mark.slow

SECRET = "ada@secret.example"
HASH = "column.mask.hash.v2.SHA-256.with.salt.pepper"


@pytest.fixture
def make(either, kafka):
    def with_snapshot(mysql, **settings):
        made = either(mysql, kafka, **settings)
        made.sql(
            "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE u LIKE t;"
            "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0); INSERT INTO u VALUES (1, 0)"
        )
        made.catch_up().ends()
        return made

    return with_snapshot


def topic_of(made, table="t"):
    return f"{made.name}.{made.name}.{table}"


def publish(made, sql):
    """Publishes it under a mark of its own."""
    time.sleep(1.1)
    made.sql(sql)
    made.catch_up().ends()


def cut(kafka, topic, count, settings=None):
    """Leaves the topic as a client sees it after brokers have lost all but its first records."""
    kept = kafka.read(topic)[:count]
    kafka.delete(topic)
    kafka.create(topic, settings=settings)
    kafka.write_records(topic, kept)


def recover(made, *arguments):
    return made.command("recover", "--yes", *arguments).ends().out


def payloads(made):
    return [event.get("payload", event) for event in made.published("t")]


def assert_replays_to_table(made):
    rows = {}
    for event in payloads(made):
        rows[(event["after"] or event["before"])["id"]] = event["after"]
    replayed = sorted((row["id"], row["v"]) for row in rows.values() if row)
    assert replayed == made.mysql.query(f"SELECT id, v FROM {made.name}.t ORDER BY id")


def copy_of(made):
    prefix = zlib.crc32(made.name.encode())
    return made.state_file.with_name(f"{made.name}.kafka.{prefix:08x}.copy.sqlite")


@pytest.mark.parametrize(
    ("front_end", "each_mysql"),
    [
        pytest.param("connector", "gtids", marks=pytest.mark.short),
        pytest.param("connector", "positions", marks=pytest.mark.short),
        ("pipeline", "gtids"),
    ],
    indirect=["each_mysql"],
)
def test_lost_end_is_published_again_in_order(make, each_mysql, kafka):
    made = make(each_mysql)
    publish(made, "UPDATE t SET v = 1 WHERE id = 1")
    publish(made, "UPDATE t SET v = 2 WHERE id = 1; DELETE FROM t WHERE id = 2")
    publish(made, "ALTER TABLE t ADD w INT FIRST; UPDATE t SET v = 3 WHERE id = 1")
    publish(made, "UPDATE u SET v = 1")
    whole, others, offset = made.published("t"), made.published("u"), made.offset()
    cut(kafka, topic_of(made), 5)
    made.sql("UPDATE t SET v = 4 WHERE id = 1")

    stop = made.catch_up().ends(1, LOSS, f"{topic_of(made)}, partition 0, offsets 4 to 7")
    assert "with changes from 20" in stop.log
    assert "Dry run" in made.command("recover", "--dry-run").ends().out
    made.command("recover").ends(2, "--yes")
    assert len(made.published("t")) == 5
    assert "snapshot" not in recover(made)

    def essence(events):
        return [(each["before"], each["after"], each["source"]) for each in events]

    assert essence(made.published("t")) == essence(whole[:5] + whole[4:])
    assert made.published("u") == others
    assert made.offset() == offset
    assert "Nothing to do" in recover(made)
    made.catch_up().ends()
    assert_replays_to_table(made)


def test_loss_of_what_was_published_again(make, mysql, kafka):
    made = make(mysql)
    publish(made, "UPDATE t SET v = 1 WHERE id = 1")
    publish(made, "UPDATE t SET v = 2 WHERE id = 1; UPDATE t SET v = 3 WHERE id = 1")
    for _ in range(2):
        cut(kafka, topic_of(made), 5)
        recover(made)
        assert [event["after"]["v"] for event in made.published("t")[3:]] == [1, 2, 2, 3]


def test_loss_after_a_rewind_leaves_no_old_value_last(make, mysql, kafka):
    made = make(mysql)
    start = mysql.position()
    publish(made, "UPDATE t SET v = 1 WHERE id = 1; UPDATE t SET v = 2 WHERE id = 1")
    made.rewind(start).ends()
    made.catch_up().ends()
    cut(kafka, topic_of(made), 6)
    assert made.published("t")[-1]["after"]["v"] == 1
    recover(made)
    assert_replays_to_table(made)


@pytest.mark.parametrize("schemas", ["true", "false"])
def test_beyond_the_binlog_it_snapshots_and_deletes_keys(make, own_mysql, kafka, schemas):
    made = make(
        own_mysql, key_converter_schemas_enable=schemas, value_converter_schemas_enable=schemas
    )
    publish(made, "DELETE FROM t WHERE id = 2; UPDATE t SET v = 1; INSERT INTO t VALUES (4, 0)")
    own_mysql.script("FLUSH BINARY LOGS")
    publish(made, "UPDATE t SET v = 2 WHERE id = 1")
    own_mysql.script(f"PURGE BINARY LOGS TO '{own_mysql.position().split(':')[0]}'")
    cut(kafka, topic_of(made), 3)
    assert "1 key deleted" in recover(made)
    assert_replays_to_table(made)
    (deletion,) = (event for event in payloads(made) if event["op"] == "d")
    assert deletion["before"] == {"id": 2, "v": 0}
    records = kafka.read(topic_of(made))
    assert [each.key for each in records if each.value is None] == [records[1].key]
    assert changes(event.get("payload", event) for event in made.published("u")) == [("r", 1)]


def test_refilled_topic_is_told_by_its_records(make, mysql, kafka):
    made = make(mysql)
    cut(kafka, topic_of(made), 0)
    for number in range(5):
        kafka.write(topic_of(made), "other", f'{{"n":{number}}}')
    made.catch_up().ends(1, LOSS, "another record at the offset 2")


@pytest.mark.parametrize("front_end", ["connector", "pipeline"])
def test_running_connector_notices_and_heals_when_told_to(front_end, make, mysql, kafka):
    made = make(mysql)
    run = made.stream()
    made.command("recover", "--yes").ends(1, "is running")
    cut(kafka, topic_of(made, "u"), 0)
    run.ends(1, LOSS, topic_of(made, "u"))

    heals = {"connector": "--set=kafka.loss.handling.mode=", "pipeline": "--on-kafka-loss="}
    run = made.start(heals[front_end] + "recover")
    run.until("the lost row", lambda: made.published("u"))
    # The stream goes on only once the recovery is over.
    made.sql("INSERT INTO u VALUES (2, 0)")
    run.until("the stream", lambda: ("c", 2) in changes(made.published("u")))
    assert changes(made.published("u")) == [("r", 1), ("c", 2)]
    kafka.delete(topic_of(made), made.history_topic, made.offset_topic)
    made.sql("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (4, 4)")
    run.until_logged("recovered:", times=2).stop()
    made.catch_up().ends()
    assert_replays_to_table(made)


@pytest.mark.parametrize(
    ("front_end", "is_exact"), [("connector", False), ("connector", True), ("pipeline", True)]
)
def test_state_topics_are_restored_with_their_settings(make, mysql, kafka, is_exact):
    made = make(mysql)
    if is_exact:
        made.use_exactly_once()
    publish(made, "ALTER TABLE t ADD w INT FIRST; UPDATE t SET v = 1 WHERE id = 1")
    history, offset = kafka.read(made.history_topic), made.offset()
    cut(kafka, made.history_topic, 2)
    cut(kafka, made.offset_topic, 0)
    made.sql("DELETE FROM t WHERE id = 2")
    made.catch_up().ends(1, f"history topic {made.history_topic}", "offset topic")
    recover(made)
    assert kafka.read(made.history_topic) == history
    assert made.offset() == offset
    assert kafka.topic_settings(made.offset_topic)["cleanup.policy"] == "compact"
    assert int(kafka.topic_settings(made.history_topic)["retention.ms"]) > 10**15
    assert "snapshot" not in made.catch_up().ends().log
    assert changes(made.published("t"))[3:] == [("u", 1), ("d", 2)]


@pytest.mark.parametrize("front_end", ["connector", "pipeline"])
def test_lost_offset_shows_without_a_copy(make, mysql, kafka):
    made = make(mysql)
    shutil.rmtree(copy_of(made).parent)
    made.command("recover", "--dry-run").ends(1, "no local copy")
    assert not copy_of(made).exists()
    kafka.delete(made.offset_topic)
    made.sql("DELETE FROM t WHERE id = 2")
    made.catch_up().ends(1, LOSS, "there is a history and there are records")
    assert "1 key deleted" in recover(made)
    assert_replays_to_table(made)


def lose_a_delete(made, condition="id = 2"):
    """Publishes a row's delete, and has Kafka lose it in a way that only a snapshot repairs."""
    count = len(made.kafka.read(topic_of(made)))
    made.sql(f"DELETE FROM t WHERE {condition}")
    made.catch_up().ends()
    cut(made.kafka, topic_of(made), count)
    return count


@pytest.mark.parametrize(
    ("setting", "schemas", "ddl", "column"),
    [
        ("column.mask.with.8.chars", "true", "DO 0", "e-mail"),
        ("column.exclude.list", "true", "ALTER TABLE t CHANGE `e-mail` mail TEXT", "mail"),
        (HASH, "false", "ALTER TABLE t CHANGE `e-mail` mail TEXT", "e-mail"),
    ],
    ids=["mask", "exclusion_by_the_new_name", "hash_by_the_old_name"],
)
def test_delete_has_no_value_that_is_hidden_now(
    new_replica, kafka, name, setting, schemas, ddl, column
):
    replica = new_replica(
        kafka,
        field_name_adjustment_mode="avro",
        value_converter_schemas_enable=schemas,
        topic_creation_default_partitions="1",
    )
    made = replica.made
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, `e-mail` VARCHAR(40) NOT NULL DEFAULT '', v INT);"
        f"INSERT INTO t VALUES (1, '', 1), (2, '{SECRET}', 2)"
    )
    made.catch_up().ends()
    made.sql(ddl)
    replica.catch_up().ends()
    made.config[setting] = f"{name}.t.{column}"
    count = lose_a_delete(made)
    assert "1 key deleted" in recover(made, "--snapshot")
    records = kafka.read(topic_of(made))[count:]
    assert SECRET not in repr(records)
    event = json.loads(records[0].value)
    assert event.get("payload", event)["before"] == {"id": 2, "e_mail": None, "v": 2}
    for image in event["schema"]["fields"][:2] if schemas == "true" else []:
        assert [each["optional"] for each in image["fields"]] == [False, True, True]
        assert "default" not in image["fields"][1]

    skipped = f"{name}.t.{'e-mail' if ddl == 'DO 0' else 'mail'}"
    replica.apply("--skip-column", skipped).ends()
    assert replica.select("SELECT id, v FROM {}.t") == [(1, 1)]


@pytest.mark.parametrize("was_hashed", [True, False])
def test_hidden_key_is_deleted_only_as_a_hash(connector, mysql, kafka, name, was_hashed):
    made = connector(mysql, kafka)
    hashing = {HASH: f"{name}.t.email", "key.republish.tables": f"{name}.t"}
    made.config |= hashing if was_hashed else {}
    made.sql(f"CREATE TABLE t (email CHAR(40) PRIMARY KEY); INSERT INTO t VALUES ('{SECRET}')")
    made.catch_up().ends()
    count = lose_a_delete(made, "TRUE")
    made.config |= hashing
    run = made.command("recover", "--yes", "--snapshot").ends()
    records = kafka.read(topic_of(made))
    assert SECRET not in repr(records[count:]) + run.log
    assert [each.key for each in records[count:]] == [records[0].key] * (2 if was_hashed else 0)
    assert ("get no delete" in run.log) != was_hashed


def test_forgotten_flags_make_it_publish_nothing(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka)
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, email TEXT); CREATE TABLE u LIKE t;"
        f"INSERT INTO t VALUES (1, 0, '{SECRET}'); INSERT INTO u SELECT * FROM t"
    )
    mask, exclusion = ("--mask", "t.email"), ("--exclude-table", "u")
    made.catch_up(*mask, *exclusion).ends()
    kafka.delete(topic_of(made), made.history_topic, made.offset_topic)
    made.command("recover", "--yes", *exclusion).ends(1, f"an earlier run hid {name}.t.email")
    made.command("recover", "--yes", *mask).ends(1, f"with --exclude-table {name}.u")
    made.command("recover", "--yes", *mask, *exclusion, "--exclude-table", "t").ends(
        1, f"the last run published {name}.t"
    )
    assert made.published("t") == []
    recover(made, *mask, "--table", "t")
    assert [event["after"] for event in made.published("t")] == [{"id": 1, "v": 0, "email": ""}]
    assert made.published("u") == []


def test_delete_goes_to_the_stale_records_partition(make, mysql, kafka):
    made = make(mysql)
    lose_a_delete(made, "TRUE")
    kafka.add_partitions(topic_of(made), 7)
    assert "3 keys deleted" in recover(made, "--snapshot")
    records = kafka.read(topic_of(made))
    assert [each.partition for each in records] == [0] * 9
    assert [each.key for each in records if each.value is None] == [
        each.key for each in records[:3]
    ]


def test_topics_from_before_the_copy_are_watched(make, mysql, kafka):
    made = make(mysql)
    shutil.rmtree(copy_of(made).parent)
    made.catch_up().ends()
    kafka.delete(topic_of(made))
    made.catch_up().ends(1, LOSS, "the topic does not exist")
    recover(made)
    assert_replays_to_table(made)


def test_accepted_loss_is_recorded_and_raises_no_more_alarm(make, mysql, kafka):
    made = make(mysql)
    kafka.delete(topic_of(made))
    made.catch_up("--set", "kafka.loss.handling.mode=ignore").ends()
    made.catch_up().ends(1, "--accept")
    recover(made, "--accept")
    publish(made, "INSERT INTO t VALUES (4, 0)")
    assert changes(made.published("t")) == [("c", 4)]
    assert f"accepted: topic {topic_of(made)}" in made.command("history").ends().out

    kafka.delete(*(topic for topic in kafka.topics() if topic.startswith(made.name)))
    made.catch_up().ends(1, LOSS)
    recover(made, "--accept")
    made.catch_up().ends(0, "snapshot done")
    assert_replays_to_table(made)


def test_housekeeping_raises_no_alarm(make, mysql, kafka):
    made = make(mysql)
    run = made.stream()
    assert kafka.trim(topic_of(made), 3) == 3
    kafka.add_partitions(topic_of(made), 3)
    kafka.write(topic_of(made, "u"), "other", "{}")
    time.sleep(8)
    run.stop()
    publish(made, "UPDATE t SET v = 1")
    made.command("offsets", "reset", "--yes").ends()
    made.catch_up().ends(0, "snapshot done")
    assert "Nothing to do" in recover(made)


@pytest.mark.faults
def test_compaction_raises_no_alarm(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.config |= {
        f"topic.creation.{key}": value
        for key, value in {
            "default.partitions": "1",
            "default.replication.factor": "1",
            "default.cleanup.policy": "compact",
            "default.max.compaction.lag.ms": "100",
            "default.min.cleanable.dirty.ratio": "0",
        }.items()
    }
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    made.catch_up().ends()
    (ours,) = kafka.read(topic_of(made))

    def is_compacted_away():
        kafka.write(topic_of(made), ours.key.decode(), "{}")
        time.sleep(1)
        return ours not in kafka.read(topic_of(made))

    wait_for("compaction", is_compacted_away)
    made.catch_up().ends()
    assert "Nothing to do" in recover(made)


def test_snapshot_that_is_refused_stays_due(make, mysql, kafka):
    made = make(mysql)
    mysql.add_user(made.name, "RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT")
    made.sql(f"SET sql_log_bin = 0; GRANT SELECT (id) ON t TO {made.name}")
    kafka.delete(topic_of(made))
    made.command("recover", "--yes", "--set", f"database.user={made.name}").ends(1, "GRANT SELECT")
    made.catch_up().ends()
    assert_replays_to_table(made)


def test_recovery_mode_rebuilds_only_a_history_that_is_gone(make, mysql, kafka):
    made = make(mysql)
    cut(kafka, f"{made.name}-history", 2)
    made.catch_up("--set", "snapshot.mode=recovery").ends(1, LOSS)
    cut(kafka, f"{made.name}-history", 0, {"retention.ms": "-1"})
    made.catch_up("--set", "snapshot.mode=recovery").ends(0, "rebuilt")
    made.catch_up().ends()


def test_copy_that_cannot_be_used(make, mysql):
    made = make(mysql)
    made.catch_up("--state-dir", copy_of(made)).ends(0, "without the local copy")
    with closing(sqlite3.connect(copy_of(made))) as database:
        (text,) = database.execute("SELECT offset FROM marks ORDER BY id DESC").fetchone()
        assert json.loads(text) == made.offset()
        database.execute("PRAGMA user_version = 99")
    made.catch_up().ends(1, "format version 99")
    copy_of(made).write_text("nonsense" * 100)
    made.catch_up().ends(1, str(copy_of(made)), "move it away")


def test_connector_without_kafka_has_nothing_to_recover(offline_connector):
    offline_connector().command("recover").ends(2, "writes to Kafka")
