"""A broker of its own, on which the user may not write to some topics."""

import pytest

from lab.connect import worker_config
from lab.kafka import Kafka
from lab.serve import path_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    kafka = Kafka(tmp_path_factory.mktemp("guarded"))
    kafka.settings |= {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
    }
    with kafka:
        yield kafka


def test_worker_names_the_missing_right_on_its_config_topic(serve, connector, mysql, broker, name):
    made = connector(mysql, broker)
    broker.deny("ANONYMOUS", "WRITE", f"{name}-config")
    worker = serve(worker_config(broker, name))
    reply = worker.call("PUT", path_of(name, "/config"), made.config)
    assert reply.status == 500
    assert "ACL" in reply.json["message"]


@pytest.mark.parametrize("support", ["disabled", "enabled"])
def test_run_names_the_missing_right_on_a_tables_topic(connector, mysql, broker, name, support):
    made = connector(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    broker.deny("ANONYMOUS", "WRITE", f"{name}.{name}.t")
    made.catch_up("--set", f"exactly.once.source.support={support}").ends(1, "ACL")


def test_truncate_names_the_right_to_read_the_topic(connector, mysql, broker, name):
    made = connector(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    broker.create(f"{name}.{name}.t", 2)
    made.catch_up().ends()
    broker.deny("ANONYMOUS", "READ", f"{name}.{name}.t")
    made.snapshot("t", "--no-wait").ends()
    made.catch_up().ends(0, "cannot compare table", "ACL Read")
    made.sql("TRUNCATE t")
    made.catch_up().ends(1, "TRUNCATE of table", "ACL Read", "ddl.removed.rows=keep")


def test_doctor_names_a_topic_that_the_connector_may_not_read(connector, mysql, broker, name):
    made = connector(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u LIKE t")
    for table in "tu":
        broker.create(f"{name}.{name}.{table}")
    broker.deny("ANONYMOUS", "READ", f"{name}.{name}.t")
    checks = {line["check"]: line for line in made.command("doctor", "--json").ends().lines}
    assert f"may not read {name}.{name}.t, which" in checks["kafka.read_topics"]["finding"]


def test_size_limit_that_may_not_be_read_has_a_way_to_skip(connector, mysql, broker, name):
    made = connector(mysql, broker)
    topic = f"{name}.{name}.t"
    broker.create(topic, settings={"max.message.bytes": "20000"})
    broker.deny("ANONYMOUS", "DESCRIBE_CONFIGS", topic)
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, REPEAT('x', 30000))"
    )
    made.catch_up().ends(1, topic, "set producer.override.max.request.size to the topic's limit")
    made.config["producer.override.max.request.size"] = "20000"
    made.catch_up().ends(1, '{"id":1}')
    made.command("offsets", "skip", "--yes").ends()
    made.sql("INSERT INTO t VALUES (2, '')")
    made.catch_up().ends()
    assert [event["after"]["id"] for event in made.published("t")] == [2]
