import json
import socket
import threading
from contextlib import suppress

import pytest

from lab.process import free_port, wait_for
from support.connector import changes
from support.sql import numbers


def producers_of(kafka, topic):
    """The producer id in the header of each partition's first batch."""
    segments = (kafka.folder / "data").glob(f"{topic}-*/*.log")
    found = {segment.read_bytes()[43:51] for segment in segments} - {b""}
    assert found
    return found


def test_topics_are_created_as_connect_and_debezium_do(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    del made.worker["offset.storage.partitions"]
    made.config |= {
        "topic.creation.default.partitions": "3",
        "topic.creation.default.replication.factor": "-1",
        "topic.creation.default.retention.ms": "123456789",
        "topic.creation.groups": "small",
        "topic.creation.small.include": r".*\.b",
        "topic.creation.small.partitions": "2",
        "topic.creation.small.cleanup.policy": "compact",
    }
    made.sql("CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a")
    made.sql("INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)")
    made.catch_up().ends()
    a, b = (f"{name}.{name}.{table}" for table in "ab")
    counts = kafka.topics()
    assert [counts[each] for each in (a, b, f"{name}-offset", f"{name}-history")] == [3, 2, 25, 1]
    assert kafka.topic_settings(a)["retention.ms"] == "123456789"
    assert kafka.topic_settings(b)["cleanup.policy"] == "compact"
    assert kafka.topic_settings(f"{name}-offset")["cleanup.policy"] == "compact"
    history = kafka.topic_settings(f"{name}-history")
    assert (history["retention.ms"], history["retention.bytes"]) == (str(2**63 - 1), "-1")


def test_too_many_replicas_names_the_setting(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.worker["offset.storage.replication.factor"] = "3"
    made.start().ends(1, "offset.storage.replication.factor")


def test_state_topics_that_would_expire_are_noticed(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    kafka.create(f"{name}-history", settings={"retention.ms": "60000"})
    made.catch_up().ends(1, "expires its records", "retention.ms=-1")
    assert kafka.read(f"{name}-history") == []
    made.command("offsets", "show").ends(0, "expires its records")
    kafka.create(f"{name}-other", settings={"cleanup.policy": "delete"})
    made.catch_up("--set", f"offset.storage.topic={name}-other").ends(1, "Set it to compact")


def test_colliding_topic_names_are_explained(connector, mysql, kafka):
    made = connector(mysql, kafka)
    made.sql("CREATE TABLE `a.b` (i INT); CREATE TABLE a_b (i INT)")
    made.sql("INSERT INTO `a.b` VALUES (1); INSERT INTO a_b VALUES (1)")
    made.catch_up().ends(1, "only in '.' and '_'")


@pytest.mark.slow
def test_debezium_goes_on_from_our_offset_and_history(connector, mysql, kafka, connect, name):
    made = connector(mysql, kafka)
    worker = dict(line.split("=", 1) for line in connect.properties.read_text().splitlines())
    made.worker["offset.storage.topic"] = worker["offset.storage.topic"]
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a', 'b')); INSERT INTO t VALUES (1, 'a')")
    made.catch_up().ends()
    made.sql("ALTER TABLE t ADD v INT DEFAULT 3; INSERT INTO t VALUES (2, 'a', 4)")
    made.catch_up().ends()
    made.sql("INSERT INTO t VALUES (3, 'b', 5)")
    connect.add(made.config)

    def has_third():
        connect.raise_if_failed(name)
        return len(made.published("t")) >= 3

    wait_for("Debezium's record", has_third)
    connect.remove(name)
    events = made.published("t")
    assert changes(events) == [("r", 1), ("c", 2), ("c", 3)]
    assert events[2]["source"]["version"].startswith("3.7")
    assert events[2]["after"] == {"id": 3, "e": "b", "v": 5}
    records = kafka.read(worker["offset.storage.topic"])
    key = json.dumps([name, {"server": name}], separators=(",", ":")).encode()
    assert {record.key for record in records} == {key}


@pytest.mark.sanitizers
def test_state_without_topics_stays_in_sqlite(connector, mysql, kafka):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    assert made.printed(made.catch_up().ends(), "t")
    # What was printed has not reached Kafka, so the snapshot is taken for it too.
    made.kafka, made.worker = kafka, {"bootstrap.servers": kafka.address}
    made.catch_up().ends()
    made.sql("INSERT INTO t VALUES (2)")
    made.catch_up().ends()
    assert changes(made.published("t")) == [("r", 1), ("c", 2)]


def test_topics_past_250_partitions_get_another_client(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    wide, narrow = (f"{name}.{name}.{table}" for table in ("wide", "narrow"))
    kafka.create(wide, 250)
    kafka.create(narrow, settings={"max.message.bytes": "100000"})
    made.sql("CREATE TABLE wide (id INT PRIMARY KEY, v LONGBLOB); CREATE TABLE narrow LIKE wide")
    run = made.stream()
    made.sql("INSERT INTO wide VALUES (0, '')")
    run.until("the first row", lambda: made.published("wide"))
    for key in range(1, 21):
        made.sql(f"INSERT INTO narrow VALUES ({key}, ''); INSERT INTO wide VALUES ({key}, '')")
    run.until("all rows", lambda: (len(kafka.read(wide)), kafka.count(narrow)) == (21, 20))
    assert changes(made.published("narrow")) == [("c", key) for key in range(1, 21)]
    assert producers_of(kafka, narrow).isdisjoint(producers_of(kafka, wide))

    made.sql(
        "INSERT INTO narrow VALUES (21, REPEAT('x', 200000)); INSERT INTO wide VALUES (21, '')"
    )
    run.ends(1, narrow, '{"id":21}')
    made.catch_up().ends(1, narrow, '{"id":21}')
    kafka.delete(wide)


@pytest.mark.sanitizers
def test_small_bounds_keep_every_record_in_order(connector, mysql, kafka):
    made = connector(mysql, kafka, max_batch_size="3", max_queue_size="7")
    made.config["max.queue.size.in.bytes"] = "2000"
    made.sql(f"CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT n FROM {numbers(200)}")
    made.catch_up().ends()
    assert changes(made.published("t")) == [("r", n) for n in range(1, 201)]


def first_sightings(made):
    return list(dict.fromkeys(changes(made.published("t"))))


@pytest.mark.sanitizers
def test_record_over_a_size_limit_stops_and_loses_nothing(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)")
    made.catch_up().ends()
    made.sql("INSERT INTO t VALUES (1, ''); INSERT INTO t VALUES (2, REPEAT('x', 2000000));")
    made.sql("INSERT INTO t VALUES (3, '')")
    topic = f"{name}.{name}.t"
    made.catch_up().ends(1, topic, "max.request.size")
    assert first_sightings(made) == [("c", 1)]
    made.config["producer.override.max.request.size"] = "5000000"
    made.catch_up().ends(1, topic, "max.message.bytes")
    made.catch_up("--set", "producer.override.compression.type=lz4").ends()
    assert changes(made.published("t"))[-2:] == [("c", 2), ("c", 3)]


def test_requests_shrink_to_a_limit_that_is_lowered(connector, mysql, kafka, name):
    made = connector(mysql, kafka, **{"producer.override.linger.ms": "100"})
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (0)")
    run = made.stream()
    run.until("the first row", lambda: made.published("t"))
    kafka.change_settings(f"{name}.{name}.t", {"max.message.bytes": "20000"})
    made.sql(f"INSERT INTO t SELECT n FROM {numbers(900)}")
    rows = [("c", n) for n in range(1, 901)]
    run.until("all rows", lambda: changes(made.published("t"))[-900:] == rows)
    assert "smaller ones" in run.log


def refuse_like_an_old_broker(listener):
    """Kafka before 0.10 closes the connection at a request that it does not know."""
    with suppress(OSError):
        while True:
            with listener.accept()[0] as connection:
                connection.recv(1024)


@pytest.mark.slow
def test_broker_that_is_down_silent_or_too_old_is_reported(connector, mysql, kafka):
    made = connector(mysql, kafka)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        socket.create_server(("127.0.0.1", 0)) as old,
    ):
        threading.Thread(target=refuse_like_an_old_broker, args=[old], daemon=True).start()
        ports = [free_port(), silent.getsockname()[1], old.getsockname()[1]]
        runs = [made.start("--set", f"bootstrap.servers=127.0.0.1:{port}") for port in ports]
        for run, port, cause in zip(
            runs, ports, ["refused", "is up", "0.11 or later"], strict=True
        ):
            run.ends(1, f"no Kafka broker at 127.0.0.1:{port}", "bootstrap.servers", cause)
        old.shutdown(socket.SHUT_RDWR)


def test_history_that_the_brokers_disk_has_damaged_is_refused(connector, mysql, kafka):
    made = connector(mysql, kafka, kafka_loss_handling_mode="ignore")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, price INT)")
    made.catch_up().ends()
    topic = made.config["schema.history.internal.kafka.topic"]
    (segment,) = (kafka.folder / "data" / f"{topic}-0").glob("*.log")
    with segment.open("r+b") as file:
        damaged = file.read().replace(b"price", b"prize")
        file.seek(0)
        file.write(damaged)
    made.sql("INSERT INTO t VALUES (1, 2)")
    made.catch_up().ends(1, topic, "CRC")
    assert made.published("t") == []
