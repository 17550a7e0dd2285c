"""With exactly.once.source.support=enabled, a read_committed consumer sees each change once."""

import json
import os
import random
import signal
import threading
import time

import pytest
from confluent_kafka import Producer

from lab.kafka import Kafka
from lab.process import freeze
from support.connector import changes
from support.proxy import Proxy
from support.sql import numbers

SEED = int(os.environ.get("BINWAKE_SEED", "1"))
KILLS = int(os.environ.get("BINWAKE_KILLS", "12"))


@pytest.fixture
def exact(either, mysql):
    def make(kafka, **settings):
        made = either(mysql, kafka, **settings)
        made.use_exactly_once()
        made.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
        return made

    return make


def created(count):
    return [("c", number) for number in range(1, count + 1)]


@pytest.mark.slow
@pytest.mark.parametrize("front_end", ["connector", "pipeline"])
def test_kills_repeat_nothing(front_end, exact, mysql, kafka):
    made = exact(kafka, **({"heartbeat_interval_ms": "50"} if front_end == "connector" else {}))
    made.catch_up("--strict").ends()
    written = 0
    done = threading.Event()

    def write():
        nonlocal written
        sizes = random.Random(SEED)
        with mysql.connect() as connection, connection.cursor() as cursor:
            while not done.wait(0.01):
                size = sizes.choice([1, 2, 5] * 60 + [1500])
                rows = ", ".join(f"({written + n + 1}, REPEAT('x', 300))" for n in range(size))
                cursor.execute(f"INSERT INTO {made.name}.t VALUES {rows}")
                written += size

    writer = threading.Thread(target=write)
    writer.start()
    moments = random.Random(SEED)
    try:
        for _ in range(KILLS):
            run = made.start().until_logged(moments.choice(["connected", "streaming", "streaming"]))
            time.sleep(moments.uniform(0, 0.5))
            run.kill()
        assert writer.is_alive()
    finally:
        done.set()
        writer.join()
    made.catch_up().ends()
    assert changes(made.published("t")) == created(written)


def test_killed_snapshot_repeats_nothing(exact, kafka):
    made = exact(kafka, snapshot_max_rows_per_second="2000")
    made.sql(f"INSERT INTO t SELECT n, '' FROM {numbers(30_000)}")
    for _ in range(3):
        run = made.start().until_logged("snapshot of")
        time.sleep(0.4)
        run.kill()
    made.catch_up("--set", "snapshot.max.rows.per.second=0").ends()
    assert changes(made.published("t")) == [("r", number) for number in range(1, 30_001)]


@pytest.mark.sanitizers
def test_second_instance_fences_the_first(exact, kafka):
    made = exact(kafka)
    first = made.stream()
    second = made.stream("--set", "database.server.id=77")
    made.sql("INSERT INTO t (id) VALUES (1)")
    first.ends(1, "fenced this one")
    made.sql("INSERT INTO t (id) VALUES (2)")
    second.until("both rows", lambda: len(made.published("t")) >= 2)
    assert "new producer" not in second.stop().log
    assert changes(made.published("t")) == created(2)
    made.rewind("now", "--assume-stopped").ends()


def test_wait_for_anothers_open_transaction_names_its_place(exact, kafka, name):
    made = exact(kafka)
    made.catch_up().ends()
    topic = made.worker["offset.storage.topic"]
    other = Producer({"bootstrap.servers": kafka.address, "transactional.id": f"{name}-other"})
    other.init_transactions()
    other.begin_transaction()
    for partition in other.list_topics(topic).topics[topic].partitions:
        other.produce(topic, None, "another's key", partition)
    other.flush()
    made.sql("INSERT INTO t VALUES (1, '')")
    run = made.catch_up().until_logged("a transaction is open at offset")
    other.abort_transaction()
    run.ends(0, f"of the topic {topic}", "find-hanging")
    assert changes(made.published("t")) == created(1)


@pytest.mark.slow
def test_commit_that_times_out_is_settled_by_the_stored_offset(exact, tmp_path):
    with Kafka(tmp_path / "kafka") as broker:
        made = exact(broker, producer_override_transaction_timeout_ms="3000")
        run = made.stream()
        made.sql("INSERT INTO t (id) VALUES (1)")
        run.until("the first row", lambda: made.published("t"))
        freeze(broker.process)
        made.sql("INSERT INTO t (id) VALUES (2)")
        run.until_logged("new producer")
        made.sql("INSERT INTO t (id) VALUES (3)")
        broker.process.send_signal(signal.SIGCONT)
        run.until("all rows", lambda: len(made.published("t")) >= 3)
        run.stop()
        assert changes(made.published("t")) == created(3)


@pytest.mark.slow
def test_frozen_broker_is_waited_out_in_the_run_that_made_the_offset_topic(exact, tmp_path):
    with Kafka(tmp_path / "kafka") as broker:
        made = exact(broker)
        run = made.stream()
        made.sql("INSERT INTO t (id) VALUES (1)")
        run.until("the first row", lambda: made.published("t"))
        freeze(broker.process)
        made.sql("INSERT INTO t (id) VALUES (2)")
        time.sleep(17)
        broker.process.send_signal(signal.SIGCONT)
        for number in (3, 4):
            made.sql(f"INSERT INTO t (id) VALUES ({number})")
            run.until("the next row", lambda count=number: len(made.published("t")) >= count)
        run.stop()
        assert changes(made.published("t")) == created(4)


@pytest.mark.slow
def test_chunk_that_outlasts_the_time_out_is_not_committed_in_part(exact, mysql, kafka):
    with Proxy(mysql.port) as proxy:
        made = exact(
            kafka,
            database_port=str(proxy.port),
            database_ssl_mode="disabled",
            producer_override_transaction_timeout_ms="2000",
            snapshot_fetch_size="3000",
        )
        made.sql(f"INSERT INTO t SELECT n, REPEAT(CONCAT('row ', n, ';'), 99) FROM {numbers(3000)}")
        is_late, is_killed = threading.Event(), threading.Event()

        def slow_down(data):
            if b"row 900;" in data:
                is_late.set()
                is_killed.wait(60)
            elif b"row " in data and not is_late.is_set():
                time.sleep(0.3)
            return data

        proxy.tamper = slow_down
        run = made.start()
        run.until("most of the first chunk", is_late.is_set)
        time.sleep(2)
        run.kill()
        is_killed.set()
        made.catch_up().ends()
    assert changes(made.published("t")) == [("r", number) for number in range(1, 3001)]


def test_transaction_too_large_for_the_time_out_commits_in_parts(exact, kafka, name):
    rows = 60_000
    # With a round trip for each row, the transaction outlasts the time-out on any machine.
    slow = {"max_batch_size": "1", "max_queue_size": "1"}
    made = exact(kafka, producer_override_transaction_timeout_ms="2000", **slow)
    made.catch_up().ends()
    made.sql(f"INSERT INTO t SELECT n, 'x' FROM {numbers(rows)}")
    run = made.start()
    run.until("a commit inside it", lambda: "binwake_partly" in made.offset())
    run.kill()
    made.catch_up("--set", "max.batch.size=2048", "--set", "max.queue.size=8192").ends()
    keys = [json.loads(record.key)["id"] for record in kafka.read(f"{name}.{name}.t")]
    assert keys == list(range(1, rows + 1))


def test_source_that_is_lost_inside_a_transaction(exact, mysql, kafka):
    with Proxy(mysql.port) as proxy:
        made = exact(kafka, database_port=str(proxy.port), database_ssl_mode="disabled")
        run = made.start().until_streaming()
        cuts = [b"row 900;", b"row 500;"]
        proxy.tamper = lambda data: None if cuts and cuts[-1] in data and cuts.pop() else data
        made.sql(f"INSERT INTO t SELECT n, REPEAT(CONCAT('row ', n, ';'), 99) FROM {numbers(1000)}")
        run.until("all rows", lambda: len(made.published("t")) >= 1000)
        run.stop()
    assert cuts == []
    assert changes(made.published("t")) == created(1000)


def test_source_that_is_lost_inside_a_chunk(exact, mysql, kafka):
    with Proxy(mysql.port) as proxy:
        made = exact(kafka, database_port=str(proxy.port), database_ssl_mode="disabled")
        made.sql(f"INSERT INTO t SELECT n, REPEAT(CONCAT('row ', n, ';'), 99) FROM {numbers(3000)}")
        cuts = [b"row 2500;"]

        def cut_late(data):
            if cuts and cuts[0] in data and cuts.pop():
                time.sleep(1)
                return None
            return data

        proxy.tamper = cut_late
        made.catch_up().ends()
    assert cuts == []
    assert changes(made.published("t")) == [("r", number) for number in range(1, 3001)]


def test_needs_an_offset_topic_and_the_workers_setting(offline_connector):
    made = offline_connector(has_kafka=True, exactly_once_support="required")
    made.worker["exactly.once.source.support"] = "enabled"
    made.start("--set", "offset.storage.topic=").ends(2, "offset.storage.topic")
    made.start("--set", "exactly.once.source.support=preparing").ends(2, "is required")
