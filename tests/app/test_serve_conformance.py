"""`serve` beside real Kafka Connect: the same calls, and each taking over from the other."""

import json
import re
import signal

import pytest
from kafka_connect import KafkaConnect
from openapi_spec_validator import validate

from lab.binwake import ROOT
from lab.connect import CONNECTOR_CLASS, Connect
from lab.process import freeze, wait_for, write_properties
from lab.serve import call
from support.connector import changes
from support.serving import MASK, description

TABLE = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)"


def shape(value, key=""):
    """Types in the place of values, but for states. A list has each shape of its items once."""
    if key in ("config", "offset"):
        return type(value).__name__
    # Connect has null for these at times.
    if key in ("version", "value") and (value is None or isinstance(value, str)):
        return "str or null"
    if isinstance(value, dict):
        return {name: shape(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return sorted({json.dumps(shape(each), sort_keys=True) for each in value})
    return value if key in ("state", "error_code", "status") else type(value).__name__


class Script:
    def __init__(self, url, config):
        self.url, self.config = url, config
        self.name = config["name"]
        self.path = f"/connectors/{self.name}"
        self.seen = []

    def __call__(self, method, path, body=None, view=shape, headers=None):
        def answer():
            reply = call(self.url, method, path, body, headers)
            # Connect asks for patience while it rebalances.
            return None if reply.status >= 409 and "rebalanc" in reply.text else reply

        reply = wait_for(f"{method} {path}", answer)
        self.seen.append((method, path, reply.status, view(reply.json)))
        return reply.json

    def settles(self, connector, *tasks):
        def settled():
            reply = call(self.url, "GET", f"{self.path}/status")
            states = [each["state"] for each in reply.json.get("tasks", [])]
            state = reply.json.get("connector", {}).get("state")
            return reply if (state, states) == (connector, list(tasks)) else None

        reply = wait_for(f"{connector} {tasks}", settled)
        self.seen.append(("GET", "status", reply.status, shape(reply.json)))

    def ask_about_nothing(self):
        for path in ("/", "/health", "/connectors", "/connectors?expand=status", "/nothing"):
            self("GET", path)
        self("DELETE", "/connectors")
        for rest in ("", "/config", "/status", "/tasks", "/tasks/0/status", "/topics", "/offsets"):
            self("GET", self.path + rest)
        for rest in ("/pause", "/resume", "/stop", "/topics/reset"):
            self("PUT", self.path + rest)
        for rest in ("/restart", "/restart?includeTasks=true", "/tasks/0/restart"):
            self("POST", self.path + rest)
        self("DELETE", self.path)
        self("DELETE", f"{self.path}/offsets")
        self("PATCH", f"{self.path}/config", {"a": "b"})
        self("PATCH", f"{self.path}/offsets", {"offsets": []})

    def make_mistakes(self):
        self("POST", "/connectors", b"{}", headers={"Content-Type": "text/plain"})
        self("POST", "/connectors", {"name": self.name, "config": {}})
        self("POST", "/connectors", {"name": "another", "config": self.config})
        for fault in (
            {"connector.class": "Nothing"},
            {"snapshot.mode": "sometimes"},
            {"database.password": "wrong"},
            {"database.dbname": None},
        ):
            self("POST", "/connectors", {"name": self.name, "config": self.config | fault})

    def create(self):
        def without_tasks(info):
            # Connect has yet to make the task.
            return shape(info | {"tasks": []})

        self("POST", "/connectors", {"name": self.name, "config": self.config}, without_tasks)
        self("POST", "/connectors", {"name": self.name, "config": self.config})
        self.settles("RUNNING", "RUNNING")

        def has_streamed():
            offsets = call(self.url, "GET", f"{self.path}/offsets").json["offsets"]
            return offsets and "snapshot" not in offsets[0]["offset"]

        def lists_its_table():
            topics = call(self.url, "GET", f"{self.path}/topics").json[self.name]["topics"]
            return f"{self.name}.{self.name}.t" in topics

        wait_for("an offset", has_streamed)
        wait_for("its topics", lists_its_table)
        for rest in ("", "/config", "/tasks", "/tasks/0/status", "/tasks/1/status", "/offsets"):
            self("GET", self.path + rest)
        self("GET", f"{self.path}/topics", view=lambda reply: sorted(reply[self.name]["topics"]))
        self("GET", "/connectors")
        self("GET", "/connectors?expand=status&expand=info")

    def change(self):
        self("PUT", f"{self.path}/config", self.config | {"name": "another"})
        self("PUT", f"{self.path}/config", self.config)
        self("PATCH", f"{self.path}/config", {"topic.prefix": None})
        self("PATCH", f"{self.path}/config", {"max.batch.size": 100})
        self("GET", f"{self.path}/config", view=lambda config: config["max.batch.size"])
        for rest in (
            "/tasks/1/restart",
            "/tasks/0/restart",
            "/restart",
            "/restart?includeTasks=true",
        ):
            self.settles("RUNNING", "RUNNING")
            self("POST", self.path + rest)
        self.settles("RUNNING", "RUNNING")
        self("PUT", f"{self.path}/pause")
        self.settles("PAUSED", "PAUSED")
        self("PUT", f"{self.path}/resume")
        self.settles("RUNNING", "RUNNING")

    def move_offsets(self):
        path = f"{self.path}/offsets"
        offsets = self("GET", path)
        self("PATCH", path, offsets)
        self("DELETE", path)
        self("PUT", f"{self.path}/stop")
        self.settles("STOPPED")
        for rest in ("", "/tasks", "/tasks/0/status"):
            self("GET", self.path + rest)
        self("PATCH", path, {})
        self("PATCH", path, offsets)
        self("GET", path)
        self("DELETE", path)
        self("DELETE", path)
        self("GET", path)
        self("PUT", f"{self.path}/topics/reset")
        self("DELETE", self.path)

    def create_stopped(self):
        body = {"name": self.name, "config": self.config, "initial_state": "STOPPED"}
        self("POST", "/connectors", body)
        self.settles("STOPPED")
        self("DELETE", self.path)
        self("GET", self.path)

    def validate(self):
        def of_name(definitions):
            return shape(next(each for each in definitions if each["name"] == "database.user"))

        def faults(reply):
            values = [each["value"] for each in reply["configs"] if each["value"]]
            faulty = sorted(each["name"] for each in values if each["errors"])
            return sorted(reply), reply["name"], reply["error_count"], faulty, of_name(values)

        plugin = f"/connector-plugins/{CONNECTOR_CLASS}/config"
        self("GET", "/connector-plugins")
        self("GET", "/connector-plugins?connectorsOnly=false", view=lambda each: shape(each[0]))
        self("GET", "/connector-plugins/Nothing/config")
        self("GET", plugin, view=of_name)
        self("PUT", f"{plugin}/validate", {"connector.class": "Another"})
        for fault in ({}, {"database.password": "wrong"}, {"decimal.handling.mode": "round"}):
            self("PUT", f"{plugin}/validate", self.config | fault, faults)

    def set_loggers(self):
        self("GET", "/admin/loggers", view=type)
        self("GET", "/admin/loggers/root")
        self("GET", "/admin/loggers/nothing")
        self("PUT", "/admin/loggers/io.debezium", {})
        self("PUT", "/admin/loggers/io.debezium", {"level": "loud"})
        self("PUT", "/admin/loggers/io.debezium", {"level": "warn"})
        self("PUT", "/admin/loggers/io.debezium?scope=cluster", {"level": "WARN"})
        self("GET", "/admin/loggers/io.debezium")

    def play(self):
        self.ask_about_nothing()
        self.make_mistakes()
        self.create()
        self.change()
        self.move_offsets()
        self.create_stopped()
        self.validate()
        self.set_loggers()
        return self.seen


@pytest.mark.slow
def test_same_calls_get_the_same_answers(connector, mysql, kafka, connect, serve):
    made = connector(mysql, kafka)
    made.sql(TABLE)
    theirs = Script(connect.url, made.config).play()
    kafka.delete(f"{made.name}-history")
    ours = Script(serve(made.worker).url, made.config).play()
    assert len(ours) == len(theirs) > 90
    differences = [f"{a}\n{b}" for a, b in zip(theirs, ours, strict=True) if a != b]
    assert not differences, "\n".join(differences)


@pytest.mark.sanitizers
def test_a_client_from_pypi_works(connector, mysql, kafka, serve):
    made = connector(mysql, kafka)
    made.sql(TABLE)
    worker = serve(made.worker | {"rest.auth.password.ada": "open sesame"})
    worker.headers = {"Authorization": "Basic YWRhOm9wZW4gc2VzYW1l"}
    client, name = KafkaConnect(worker.url, auth="ada:open sesame"), made.name

    assert client.get_cluster_info()["kafka_cluster_id"]
    assert made.config["connector.class"] in [
        each["class"] for each in client.list_connector_plugins()
    ]
    assert client.validate_connector_config(CONNECTOR_CLASS, made.config)["error_count"] == 0
    assert client.create_connector({"name": name, "config": made.config})["name"] == name
    worker.await_health(name)
    assert client.list_connectors() == [name]
    client.update_connector(name, client.get_connector_config(name) | {"max.batch.size": "7"})
    assert client.get_connector(name)["config"]["max.batch.size"] == "7"
    client.pause_all_connectors()
    worker.await_task(name, "PAUSED")
    paused = wait_for("the pause", lambda: client.list_connectors(expand="status", state="PAUSED"))
    assert list(paused) == [name]
    client.resume_connector(name)
    worker.await_task(name, "RUNNING")
    client.restart_connector(name, include_tasks=True)
    client.restart_connector_task(name, 0)
    made.sql("INSERT INTO t VALUES (2)")
    wait_for("the row", lambda: len(made.published("t")) == 2)
    assert len(client.list_connector_tasks(name)) == 1
    wait_for("the task", lambda: client.get_connector_task_status(name, 0)["state"] == "RUNNING")
    topic = f"{name}.{name}.t"
    wait_for("its topic", lambda: topic in client.list_connector_topics(name)[name]["topics"])
    client.delete_connector(name)
    assert client.list_connectors() == []


def test_the_description_has_just_the_routes():
    validate(description())
    files = [*ROOT.glob("src/app/api/*.cc"), *ROOT.glob("src/runtime/monitor/*.cc")]
    source = "".join(path.read_text() for path in files)
    routes = set(re.findall(r'add\("([A-Z]+)", "([^"]+)"', source))
    described = {
        (method.upper(), path)
        for path, operations in description()["paths"].items()
        for method in operations
        if method != "parameters"
    }
    assert routes == described


@pytest.fixture
def on_connect(connector, mysql, kafka, tmp_path):
    """A Connect cluster of its own, which runs the connector and has a sink's config."""
    made = connector(mysql, kafka)
    made.sql(TABLE)
    with Connect(tmp_path / "connect", made.worker) as connect:
        connect.add(made.config)
        wait_for("the snapshot", lambda: made.published("t"))
        made.sql("INSERT INTO t VALUES (2)")
        wait_for("the stream", lambda: len(made.published("t")) == 2)
        yield made, connect


@pytest.mark.slow
def test_takes_over_a_cluster_and_gives_it_back(on_connect, kafka, serve, binwake, tmp_path):
    made, connect = on_connect
    name = made.name
    paused = made.config | {"name": "paused", "topic.prefix": "paused", "database.server.id": "77"}
    connect.request(
        "POST", "/connectors", {"name": "paused", "config": paused, "initial_state": "PAUSED"}
    )
    file = write_properties(tmp_path / "early.properties", serve.make(made.worker).config)
    binwake("serve", file).ends(1, "has 1 worker of Kafka Connect", "Stop them")
    connect.stop()
    sink = {"connector.class": "a.JdbcSink", "topics": "t", "connection.password": "sunk-s3cret"}
    kafka.write(f"{name}-config", "connector-sink", json.dumps({"properties": sink}))

    worker = serve(made.worker)
    made.sql("ALTER TABLE t ADD v INT; INSERT INTO t VALUES (3, 3)")
    wait_for("binwake's row", lambda: changes(made.published("t"))[-1] == ("c", 3))
    assert set(changes(made.published("t"))) == {("r", 1), ("c", 2), ("c", 3)}
    worker.await_task("paused", "PAUSED")
    assert worker.request("GET", "/connectors") == sorted([name, "paused", "sink"])
    assert worker.status("sink")["connector"]["trace"].startswith("unsupported")
    assert worker.request("GET", "/connectors/sink/config")["connection.password"] == MASK
    worker.refuses(400, "PUT", "/connectors/sink/pause", None, "leaves it as it is")
    worker.request("PATCH", f"/connectors/{name}/config", {"skipped.operations": "u"})
    for topic in ("config", "status"):
        about_sink = [each for each in kafka.read(f"{name}-{topic}") if b"sink" in each.key]
        assert len(about_sink) == (topic == "config")

    worker.request("DELETE", "/connectors/sink")
    worker.stop()
    connect.start()
    made.sql("UPDATE t SET v = 4 WHERE id = 3; INSERT INTO t VALUES (4, 4)")
    wait_for("Debezium's row", lambda: changes(made.published("t"))[-1] == ("c", 4))
    assert changes(made.published("t"))[-2:] == [("c", 3), ("c", 4)]
    assert made.published("t")[-1]["after"] == {"id": 4, "v": 4}

    def state_on_connect():
        status = connect.request("GET", "/connectors/paused/status")["connector"]
        is_there = connect.url.endswith(status["worker_id"]) and status["state"] != "UNASSIGNED"
        return status["state"] if is_there else None

    assert wait_for("the paused connector", state_on_connect) == "PAUSED"


@pytest.mark.slow
def test_makes_way_when_connect_comes_back(on_connect, serve):
    made, connect = on_connect
    connect.stop()
    worker = serve(made.worker)
    worker.await_health(made.name)
    connect.start()
    wait_for("the worker to leave off", lambda: not worker.own_connectors())
    assert "Kafka Connect has workers" in worker.call("GET", "/health").json["message"]
    # Unseen by the worker, the emptied group goes, as it does at the broker's periodic clean-up.
    group = made.worker["group.id"]
    freeze(worker.process)
    try:
        connect.stop()
        admin = made.kafka.admin

        def is_deleted():
            error = admin.delete_consumer_groups([group])[group].exception()
            return error is None or error.args[0].name() == "GROUP_ID_NOT_FOUND"

        wait_for("the group's deletion", is_deleted)
    finally:
        worker.process.send_signal(signal.SIGCONT)
    made.sql("INSERT INTO t VALUES (3)")
    wait_for("the row", lambda: changes(made.published("t"))[-1] == ("c", 3))
