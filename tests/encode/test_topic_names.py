"""One table's rows never replace another's in a topic."""

import json

import pytest

pytest_plugins = ["support.replica_fixtures"]

FIRST = "CREATE TABLE 患者 (id INT PRIMARY KEY, v INT); INSERT INTO 患者 VALUES (1, 1)"
SECOND = "CREATE TABLE 医者 (id INT PRIMARY KEY, w INT)"


@pytest.mark.parametrize(
    "ddl",
    [
        SECOND,
        "CREATE TABLE t (id INT PRIMARY KEY, w INT); RENAME TABLE t TO 医者",
        "RENAME TABLE 患者 TO 医者",
        f"DROP TABLE 患者; {SECOND}",
    ],
    ids=["created", "renamed", "first_renamed", "first_dropped"],
)
def test_topic_of_an_earlier_run_is_not_shared(connector, mysql, ddl):
    made = connector(mysql)
    made.sql(FIRST)
    assert len(made.printed(made.catch_up().ends(), "__")) == 1
    made.sql(f"{ddl}; INSERT INTO 医者 VALUES (2, 2)")
    for _ in range(2):
        assert made.printed(made.catch_up().ends(1, "would share the topic"), "__") == []
    made.config["table.exclude.list"] = f"{made.name}.患者"
    assert 2 in [event["after"]["id"] for event in made.printed(made.catch_up().ends(), "__")]


def test_pipeline_gives_each_table_its_topic(pipeline, mysql, kafka):
    made = pipeline(mysql, kafka)
    made.sql(FIRST)
    made.catch_up().ends()
    long_names = ["長" * 45 + ending for ending in "ab"]
    for number, table in enumerate(["医者", "a_b", "a$b", *long_names], 2):
        made.sql(f"CREATE TABLE `{table}` LIKE 患者; INSERT INTO `{table}` VALUES (1, {number})")
    made.catch_up().ends()
    for number, table in enumerate(["_u60a3_u8005", "_u533b_u8005", "a_b", "a_u0024b"], 1):
        assert [event["after"] for event in made.published(table)] == [{"id": 1, "v": number}]
    cut = [topic for topic in kafka.topics() if topic.startswith(f"{made.name}.{made.name}._u9577")]
    assert [len(topic) for topic in cut] == [249, 249]
    values = [json.loads(record.value)["after"]["v"] for each in cut for record in kafka.read(each)]
    assert sorted(values) == [5, 6]
    made.sql("TRUNCATE 医者")
    made.catch_up().ends()
    assert made.published("_u533b_u8005")[-1]["op"] == "d"
    made.command("verify").ends()
    made.command("doctor").ends()


def test_apply_reads_escaped_topics(pipeline, mysql, kafka, target):
    made = pipeline(mysql, kafka, in_file=True)
    made.sql(f"{FIRST}; {SECOND}; INSERT INTO 医者 VALUES (1, 2)")
    made.catch_up().ends()
    made.command("apply", "--to", target.writer_url, "--until-caught-up").ends()
    assert target.query(f"SELECT v, w FROM {made.name}.患者, {made.name}.医者") == [(1, 2)]
