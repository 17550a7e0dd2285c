"""apply under kills, outages, replays, late and lost records, and a failover."""

import os
import random
import threading
import time

import pytest
from confluent_kafka import Producer

from lab.process import freeze, wait_for
from lab.releases import RELEASE
from support.churn import churn, create_tables
from support.generator import Generator
from support.ordeal import KeyedGenerator, PublishedGenerator, kill, open_judge, play, start_apply
from support.replica import Replica, Target
from support.replicas import await_replica, new_server, promote, replicate
from support.sql import numbers

pytest_plugins = ["support.replica_fixtures"]
pytestmark = pytest.mark.slow

SEED = int(os.environ.get("BINWAKE_SEED", "1"))
STATEMENTS = int(os.environ.get("BINWAKE_STATEMENTS", "320"))
KILLS = int(os.environ.get("BINWAKE_KILLS", "8"))
UNIQUE = "CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE)"


GENERATORS = {
    "direct": Generator,
    "at_least_once": KeyedGenerator,
    "exactly_once": PublishedGenerator,
}


@pytest.mark.parametrize("way", GENERATORS)
def test_random_statements_with_kills(new_replica, request, way):
    replica = new_replica(None if way == "direct" else request.getfixturevalue("kafka"))
    if way == "exactly_once":
        # Only there can a table with no key be truncated.
        replica.exactly_once().made.config["topic.creation.default.partitions"] = "1"
    generator = GENERATORS[way](SEED, RELEASE)
    moments = random.Random(SEED)
    replica.catch_up().ends()
    with open_judge(replica) as judge:
        for _ in range(KILLS):
            runs = [start_apply(replica)] + ([] if way == "direct" else [replica.made.start()])
            play(judge, generator, STATEMENTS // KILLS)
            for run in moments.sample(runs, len(runs)):
                time.sleep(moments.uniform(0, 0.3))
                kill(run)
    replica.catch_up("--allow-drop").ends()
    replica.assert_verified()


def test_snapshots_beside_writers_with_kills(replica):
    rows = 1500
    create_tables(replica.made, rows)
    replica.made.config["snapshot.fetch.size"] = "100"
    moments = random.Random(SEED)
    with churn(replica.made, rows, SEED):
        for turn in range(KILLS // 2):
            runs = [start_apply(replica)] + ([replica.made.start()] if replica.made.kafka else [])
            if replica.made.kafka and turn == KILLS // 4:
                runs[1].until_streaming()
                replica.made.snapshot("texts").ends()
            for run in runs:
                time.sleep(moments.uniform(0, 0.3))
                kill(run)
    replica.catch_up().ends()
    replica.assert_verified()


def test_reader_never_sees_half_a_transaction(new_replica):
    replica = new_replica()
    replica.sql(
        "CREATE TABLE a (id INT PRIMARY KEY, n INT, pad CHAR(200)); CREATE TABLE b LIKE a;"
        f"INSERT INTO a SELECT n, 0, REPEAT('x', 200) FROM {numbers(20_000)};"
        "INSERT INTO b VALUES (1, 0, '')"
    )
    replica.catch_up().ends()
    run = replica.start()
    move = "BEGIN; UPDATE a SET n = n - 1; UPDATE b SET n = n + 20000; COMMIT;"
    writer = threading.Thread(target=replica.sql, args=[move * 5])
    writer.start()

    def has_all():
        sums = "SELECT (SELECT SUM(n) FROM {0}.a), (SELECT SUM(n) FROM {0}.b)"
        taken, given = replica.select(sums)[0]
        assert taken + given == 0
        return given == 100_000

    run.until("the last transaction", has_all)
    writer.join()


def test_kill_during_ddl(replica):
    """The statement outlives the process, and a second swap would undo it."""
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 2, 3)")
    replica.catch_up().ends()
    swap = "ALTER TABLE t CHANGE a b INT, CHANGE b a INT"
    replica.sql(f"{swap}; INSERT INTO t VALUES (4, 5, 6)")
    waiting = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'ALTER TABLE%{}%'"
    with replica.target.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLES {replica.name}.t READ")
        run = replica.catch_up()
        run.until("the DDL", lambda: replica.select(waiting))
        freeze(run.process)  # it never hears that the statement is done
    wait_for("the DDL's end", lambda: not replica.select(waiting))
    run.kill()
    assert "applying the DDL" not in replica.apply().ends().log
    replica.assert_equal()


def test_outage_of_the_target(binwake, mysql, route, tmp_path, name):
    mysql.script(f"CREATE DATABASE {name}")
    with Target(tmp_path / "target") as target:
        replica = Replica(binwake, mysql, route, target, name)
        replica.sql(UNIQUE)
        replica.catch_up().ends()
        replica.sql("INSERT INTO t VALUES (0, 0)")
        if route:
            replica.made.catch_up().ends()
        run = replica.start()
        run.until("the first row", lambda: replica.select("SELECT id FROM {}.t"))
        target.kill()
        replica.sql("INSERT INTO t VALUES (1, 1)")
        if route:
            replica.made.catch_up().ends()
        run.until_logged("Going on from the stored position")
        target.start()
        run.until("the row", lambda: not replica.differences())
        run.stop()


@pytest.mark.parametrize("is_applied_first", [True, False])
def test_rewound_stream_converges(new_replica, kafka, each_mysql, is_applied_first):
    replica = new_replica(kafka, each_mysql)
    replica.sql(f"{UNIQUE}; CREATE TABLE other LIKE t")
    replica.catch_up().ends()
    start = each_mysql.position()
    fill = f"INSERT INTO {{0}} (id, u) SELECT n, n FROM {numbers(20)};"
    swap = "UPDATE {0} SET u = -u; UPDATE {0} SET u = 21 + u; DELETE FROM {0} WHERE u % 7 = 0;"
    replica.sql((fill + swap).format("t") + (fill + "TRUNCATE other;" + fill).format("other"))
    replica.sql("ALTER TABLE t ADD v INT DEFAULT 3; UPDATE t SET v = 4 WHERE id < 9;")
    replica.sql(swap.format("other") + swap.format("t"))
    (replica if is_applied_first else replica.made).catch_up().ends()
    replica.made.rewind(start).ends()
    replica.sql("INSERT INTO t VALUES (99, 99, 99)")
    replica.catch_up().ends()
    replica.assert_equal()


class Relay:
    """Stands between a connector's topic and apply, and passes on chosen partitions."""

    def __init__(self, replica):
        self.kafka = replica.made.kafka
        self.real = f"{replica.name}.{replica.name}.t"
        # The delimiter gives apply another topic to read, beside the same history.
        self.name = f"{replica.name}-{replica.name}-t"
        self.option = ("--set", "topic.delimiter=-")
        self.passed = dict.fromkeys(range(3), 0)
        self.kafka.create(self.name, 3)

    def pass_on(self, *partitions):
        producer = Producer({"bootstrap.servers": self.kafka.address})
        records = self.kafka.read(self.real)
        for partition in partitions:
            own = [record for record in records if record.partition == partition]
            for record in own[self.passed[partition] :]:
                producer.produce(
                    self.name, record.value, record.key, partition, headers=record.headers
                )
            self.passed[partition] = len(own)
        assert producer.flush(30) == 0


def test_late_partition(new_replica, kafka):
    replica = new_replica(kafka)
    relay = Relay(replica)
    replica.sql(UNIQUE)
    replica.catch_up(*relay.option).ends()
    fill = f"INSERT INTO t SELECT n + {{}}, n + {{}} FROM {numbers(200)};"
    replica.sql(fill.format(0, 0) + "TRUNCATE t;")
    replica.sql(fill.format(300, 300) + "DELETE FROM t;" + fill.format(600, 300))
    replica.made.catch_up().ends()
    for partition in range(3):
        relay.pass_on(partition)
        replica.apply(*relay.option).ends()
    replica.assert_equal()


def test_ddl_waits_for_the_offset_and_for_every_partition(new_replica, kafka):
    replica = new_replica(kafka)
    relay = Relay(replica)
    made = replica.made
    replica.sql(UNIQUE)
    replica.catch_up(*relay.option).ends()
    offsets = f"{made.name}-offset"
    early = kafka.read(offsets)[-1]
    replica.sql(
        f"INSERT INTO t SELECT n, n FROM {numbers(30)}; ALTER TABLE t CHANGE u w INT;"
        "UPDATE t SET w = w + 100"
    )
    made.catch_up().ends()
    final = kafka.read(offsets)[-1]
    producer = Producer({"bootstrap.servers": kafka.address})

    def store(record):
        producer.produce(offsets, record.value, record.key, record.partition)
        assert producer.flush(30) == 0

    store(early)
    relay.pass_on(0, 1)
    run = replica.apply(*relay.option)
    run.until("the earlier rows", lambda: replica.select("SELECT id FROM {}.t"))
    time.sleep(1)
    assert replica.select("SELECT id FROM {}.t WHERE u > 100") == []
    relay.pass_on(2)
    store(final)
    run.ends()
    replica.assert_equal()


def test_lost_and_foreign_records(new_replica, kafka):
    replica = new_replica(kafka, kafka_loss_handling_mode="ignore")
    made, topic = replica.made, f"{replica.name}.{replica.name}.t"
    replica.sql(UNIQUE)
    replica.catch_up().ends()
    start = made.mysql.position()
    replica.sql(f"INSERT INTO t SELECT n, n FROM {numbers(30)}")
    made.catch_up().ends()
    kafka.trim(topic, 2)
    replica.apply().ends(1, "removed the offsets 0 to 1", "--accept-gap")
    replica.apply("--accept-gap").ends()
    assert replica.select("SELECT COUNT(*) FROM {}.t") == [(28,)]
    made.rewind(start).ends()
    replica.catch_up().ends()
    replica.assert_equal()

    # The topic is lost with changes that were not applied, and filled past its old offsets.
    replica.sql("UPDATE t SET u = u + 100;" * 4)
    made.catch_up().ends()
    kafka.delete(topic)
    made.rewind(start).ends()
    replica.catch_up().ends(0, "has lost records")
    replica.assert_equal()

    kafka.write(topic, "key", '{"after": {"id": 1')
    replica.apply().ends(1, f"partition 0 of the topic {topic}", "not the JSON of a change event")


def test_failover(new_replica, kafka, tmp_path):
    with new_server(tmp_path, 1) as first, new_server(tmp_path, 2, "--read-only") as second:
        # Its files then sort before the first's, whose positions say nothing here.
        first.script("FLUSH BINARY LOGS;" * 5)
        replicate(second, first)
        hosts = f"127.0.0.1, 127.0.0.1:{second.port}"
        replica = new_replica(kafka, first, database_hostname=hosts)
        replica.sql(UNIQUE)
        replica.catch_up().ends()

        def work(column):
            replica.sql(
                f"TRUNCATE t; INSERT INTO t (id, u) SELECT n, n FROM {numbers(20)};"
                f"ALTER TABLE t ADD {column} INT DEFAULT 1; UPDATE t SET u = -u, {column} = 2"
            )

        work("a")
        replica.made.catch_up().ends()
        await_replica(second, first)
        first.kill()
        promote(second)
        replica.made.mysql = second
        replica.made.config["database.hostname"] = f"127.0.0.1:{second.port}"
        work("b")
        replica.made.catch_up().ends()
        replica.made.snapshot("t", "--no-wait").ends()
        replica.catch_up().ends()
        replica.assert_verified()
