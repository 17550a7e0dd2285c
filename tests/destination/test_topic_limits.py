"""What a topic refuses: a record over its size limit, and one with no key if it is compacted."""

import re

import pytest

from support.connector import changes
from support.consumer import in_order, replay_topics, selected
from support.sql import numbers

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, note TEXT, v LONGBLOB);"


def noise(kib):
    """SQL for bytes that do not compress."""
    return f"(SELECT GROUP_CONCAT(RANDOM_BYTES(1024) SEPARATOR '') FROM {numbers(kib)})"


def insert(made, key, value):
    made.sql(f"SET group_concat_max_len = 1 << 24; INSERT INTO t VALUES ({key}, '', {value})")


def topic_of(made, table="t"):
    return f"{made.name}.{made.name}.{table}"


def follow_command(made, log):
    """Does what the message's kafka-configs.sh would."""
    topic, settings = re.search(r"--alter --topic (\S+) --add-config ([^`]+)`", log).groups()
    made.kafka.change_settings(topic, dict(each.split("=") for each in settings.split(",")))


def ids(made):
    return [key for _, key in changes(made.published("t"))]


def test_advice_for_a_large_row_works_as_written(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka)
    made.sql(TABLE)
    insert(made, 1, noise(1000))
    log = made.catch_up().ends(1, '{"id":1}', f"table {name}.t", f"{name}.t.v", "1048576 bytes").log
    assert "producer.override" not in log
    follow_command(made, log)
    made.options["max-record-bytes"] = re.search(r"--max-record-bytes to (\d+)", log)[1]
    made.catch_up().ends()
    made.sql("UPDATE t SET note = 'both images'")
    made.catch_up().ends()
    insert(made, 2, noise(4000))
    insert(made, 3, "''")
    assert "errors.tolerance" not in made.catch_up().ends(1, '{"id":2}', "offsets skip").log
    made.command("offsets", "skip", "--yes").ends()
    made.catch_up().ends()
    assert changes(made.published("t")) == [("r", 1), ("u", 1), ("c", 3)]


def test_limit_is_known_for_a_late_one_of_many_topics(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    others = [f"a{number}" for number in range(20)]
    made.sql(TABLE + "".join(f"CREATE TABLE {each} (id INT PRIMARY KEY);" for each in others))
    made.sql("".join(f"INSERT INTO {each} VALUES (1);" for each in others))
    kafka.create(topic_of(made), settings={"max.message.bytes": "20000"})
    made.catch_up().ends()
    made.sql("".join(f"INSERT INTO {each} VALUES (2);" for each in others))
    insert(made, 1, noise(30))
    made.catch_up().ends(1, f'the row {{"id":1}} of table {name}.t', "20000 bytes")


@pytest.mark.parametrize("exactly_once", [False, True], ids=["at_least_once", "exactly_once"])
def test_row_over_the_topics_limit_is_named_and_skipped(
    connector, mysql, kafka, name, exactly_once
):
    made = connector(mysql, kafka, producer_override_compression_type="lz4")
    if exactly_once:
        made.worker["exactly.once.source.support"] = "enabled"
    kafka.create(topic_of(made), settings={"max.message.bytes": "20000"})
    made.sql(TABLE)
    insert(made, 1, noise(30))
    made.catch_up().ends(1, '{"id":1}', f"table {name}.t", "20000 bytes")
    made.command("offsets", "skip", "--yes").ends()
    made.catch_up().ends()

    # Many small rows are over the limit together, and a large one is not once it is compressed.
    made.sql(f"INSERT INTO t SELECT n + 1, '', RANDOM_BYTES(500) FROM {numbers(99)}")
    insert(made, 101, "REPEAT('x', 100000)")
    insert(made, 102, noise(30))
    insert(made, 103, "''")
    made.catch_up().ends(1, f'the row {{"id":102}} of table {name}.t', "20000 bytes")
    made.command("offsets", "skip", "--yes").ends()
    made.catch_up().ends()
    insert(made, 104, noise(30))
    insert(made, 105, "''")
    made.catch_up("--set", "errors.tolerance=all").ends()
    insert(made, 106, noise(30))
    follow_command(made, made.catch_up().ends(1, '{"id":106}').log)
    made.catch_up().ends()
    assert ids(made) == [*range(2, 102), 103, 105, 106]


def test_only_a_table_with_unique_keys_gets_a_compacted_topic(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka, partitions=3, key=f"{name}.grouped=n")
    columns = {
        "keyed": "id INT PRIMARY KEY, n INT",
        "grouped": "id INT PRIMARY KEY, n INT",
        "keyless": "id INT, n INT",
    }
    for table, definition in columns.items():
        made.sql(f"CREATE TABLE {table} ({definition}); INSERT INTO {table} VALUES (1, 1), (2, 2)")
    assert "tables.truncate" not in made.command("doctor", "--json").ends().out
    made.catch_up().ends()
    assert [
        (kafka.topic_settings(topic)["cleanup.policy"], kafka.topics()[topic])
        for topic in (topic_of(made, table) for table in columns)
    ] == [("compact", 3), ("delete", 3), ("delete", 1)]

    for table in columns:
        made.sql(f"TRUNCATE {table}; INSERT INTO {table} VALUES (3, 3)")
    made.catch_up().ends()
    assert replay_topics(made, columns) == {table: [{"id": 3, "n": 3}] for table in columns}

    made.sql("ALTER TABLE keyless ADD PRIMARY KEY (id); INSERT INTO keyless VALUES (4, 4)")
    follow_command(made, made.catch_up().ends(0, "is not compacted").log)
    assert kafka.topic_settings(topic_of(made, "keyless"))["cleanup.policy"] == "compact"


@pytest.mark.parametrize("way", ["key", "policy"])
def test_table_that_loses_its_key_stops_until_it_is_answered(pipeline, mysql, kafka, name, way):
    made = pipeline(mysql, kafka, partitions=2)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    made.catch_up().ends()
    made.sql("INSERT INTO t VALUES (2); ALTER TABLE t DROP PRIMARY KEY; INSERT INTO t VALUES (3)")
    log = made.catch_up().ends(1, f"table {name}.t has no key", "--key").log
    if way == "key":
        made.options["key"] = f"{name}.t=id"
        made.options["republish-table"] = re.search(r"--republish-table ([\w.]+)", log)[1]
    else:
        follow_command(made, log)
    made.catch_up().ends()
    assert set(ids(made)) == {1, 2, 3}
    assert in_order(replay_topics(made, ["t"])["t"]) == selected(made, "t")

    made.sql("TRUNCATE t; INSERT INTO t VALUES (4)")
    if way == "policy":
        assert "skipped.operations" not in made.catch_up().ends(1, "--removed-rows").log
        made.options["removed-rows"] = "keep"
    made.catch_up().ends()
    assert 4 in ids(made)
