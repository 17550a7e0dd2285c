"""A worker on its own: its state, its connectors' lives, and binwake's own routes."""

import json
import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest

from lab.process import wait_for, write_properties
from lab.serve import path_of
from support.connector import Connector, changes
from support.sql import numbers

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a')"


def printed(worker, made):
    lines = [json.loads(line) for line in worker.out.read_bytes().split(b"\n")[:-1]]
    topic = f"{made.name}.{made.name}.t"
    return changes(line["value"] for line in lines if line["topic"] == topic and line["value"])


def await_printed(worker, made, *expected):
    wait_for(f"{expected}", lambda: len(printed(worker, made)) >= len(expected))
    assert printed(worker, made) == list(expected)


@pytest.fixture
def served(connector, mysql, serve):
    made = connector(mysql)
    made.sql(TABLE)
    worker = serve({"rest.sample.enable": "true"})
    worker.add(made.config)
    worker.await_health(made.name)
    return worker, made, path_of(made.name)


def another(made, suffix, **settings):
    made.mysql.script(f"CREATE DATABASE {made.name}{suffix}")
    other = Connector(made.binwake, made.mysql, None, made.name + suffix, settings)
    other.sql(TABLE)
    return other


@pytest.mark.short
@pytest.mark.sanitizers
def test_connectors_and_their_states_outlast_the_worker(served):
    worker, made, _ = served
    paused = another(made, "_p")
    worker.request(
        "POST",
        "/connectors",
        {"name": paused.name, "config": paused.config, "initial_state": "PAUSED"},
    )
    worker.stop()
    made.sql("INSERT INTO t VALUES (2, 'b')")
    worker.start()
    await_printed(worker, made, ("r", 1), ("c", 2))
    worker.await_task(paused.name, "PAUSED")
    assert printed(worker, paused) == []
    assert (worker.folder / "state/connectors.stdout.db").stat().st_mode & 0o077 == 0


def test_the_state_file_is_one_workers_and_has_a_version(served, binwake):
    worker, made, _ = served
    state = worker.folder / "state"
    arguments = ("serve", "--state-dir", state, "--set", f"listeners={worker.url}")
    binwake(*arguments).ends(1, "cannot listen at", "choose another address")
    binwake(*arguments[:-1], f"listeners={type(worker)(state, {}).url}").ends(
        1, "another binwake serve"
    )
    worker.stop()
    with closing(sqlite3.connect(state / "connectors.stdout.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        rows = dict(database.execute("SELECT key, value FROM records"))
        assert json.loads(rows[f"connector-{made.name}"]) == {"properties": made.config}
        database.execute("PRAGMA user_version = 2")
    binwake(*arguments).ends(1, "format version 2", "run a newer one")


@pytest.mark.sanitizers
def test_a_standalone_workers_file_writes_to_kafka(connector, mysql, kafka, serve, tmp_path):
    made = connector(mysql, kafka)
    made.sql(TABLE)
    offsets = tmp_path / "connect.offsets"
    worker = serve(
        {"bootstrap.servers": kafka.address, "offset.storage.file.filename": str(offsets)}
    )
    worker.add(made.config)
    worker.await_health(made.name)
    assert changes(made.published("t")) == [("r", 1)]
    assert worker.offset(made.name)["file"].encode() in offsets.read_bytes()


def test_one_connectors_failure_touches_no_other(served):
    worker, made, _ = served
    frail = another(made, "_f")
    worker.add(frail.config)
    worker.await_health(frail.name)
    frail.sql("SET binlog_format = STATEMENT; INSERT INTO t VALUES (2, 'as a statement')")
    trace = worker.await_task(frail.name, "FAILED")["trace"]
    assert "cannot go past" in trace
    assert "DELETE .../offsets is offsets reset" in trace
    assert worker.call("GET", path_of(frail.name, "/health")).status == 503
    assert worker.request("GET", "/health/ready")["status"] == "degraded"
    made.sql("INSERT INTO t VALUES (2, 'b')")
    await_printed(worker, made, ("r", 1), ("c", 2))

    twin = made.config | {"name": "twin", "topic.prefix": "twin"}
    worker.refuses(400, "PUT", "/connectors/twin/config", twin, made.name, "database.server.id")
    worker.request(
        "POST", "/connectors", {"name": "twin", "config": twin, "initial_state": "STOPPED"}
    )
    worker.refuses(400, "PUT", "/connectors/twin/resume", None, "database.server.id")

    for each in (made, frail):
        worker.request("POST", path_of(each.name, "/restart?includeTasks=true&onlyFailed=true"))
    wait_for("a second try", lambda: worker.logged.count(f"[{frail.name}] connected to") == 2)
    worker.request(
        "PATCH", path_of(frail.name, "/config"), {"event.processing.failure.handling.mode": "warn"}
    )
    wait_for("the skip", lambda: (worker.vitals(frail.name)["vitals"] or {}).get("skips") == 1)
    assert worker.logged.count(f"[{made.name}] connected to") == 1


def test_a_worker_on_its_own_does_not_fight_for_a_server_id(served):
    worker, made, _ = served
    run = made.stream()
    assert "database.server.id" in worker.await_task(made.name, "FAILED")["trace"]
    run.stop()


def test_lines_of_several_connectors_stay_whole(connector, mysql, serve):
    first = connector(mysql)
    all_made = [another(first, f"_{number}") for number in range(3)]
    worker = serve({})
    for made in all_made:
        made.sql(f"INSERT INTO t SELECT n + 1, REPEAT('x', 500) FROM {numbers(9999)}")
        worker.request(
            "POST",
            "/connectors",
            {"name": made.name, "config": made.config, "initial_state": "PAUSED"},
        )
    for made in all_made:
        worker.request("PUT", path_of(made.name, "/resume"))
    for made in all_made:
        worker.await_health(made.name)
        assert printed(worker, made) == [("r", n) for n in range(1, 10_001)]


def test_a_pause_is_no_new_start_and_a_restart_is(served):
    worker, made, path = served
    worker.request("PATCH", f"{path}/config", {"snapshot.mode": "always"})
    await_printed(worker, made, ("r", 1), ("r", 1))
    worker.await_own_stream(made.name)
    worker.request("PUT", f"{path}/pause")
    worker.await_task(made.name, "PAUSED")
    made.sql("UPDATE t SET v = 'b'")
    worker.request("PUT", f"{path}/resume")
    worker.await_own_stream(made.name)
    await_printed(worker, made, ("r", 1), ("r", 1), ("u", 1))
    worker.request("POST", f"{path}/restart")
    await_printed(worker, made, ("r", 1), ("r", 1), ("u", 1), ("r", 1))


def test_a_name_may_hold_anything_printable(served):
    worker, made, _ = served
    name = "../a/b é %2F <i>"
    odd = another(made, "_o")
    worker.add(odd.config | {"name": name})
    worker.await_health(name)
    assert worker.request("GET", path_of(name))["name"] == name
    assert {path.parent.name for path in worker.folder.rglob("*.sqlite")} == {"state"}
    for bad in ("a\nb", "x" * 300, ".."):
        body = {"name": bad, "config": odd.config | {"name": bad}}
        worker.refuses(400, "POST", "/connectors", body, "name ")


@pytest.mark.short
@pytest.mark.sanitizers
def test_rewind_previews_and_then_replays(served):
    worker, made, path = served
    point = made.mysql.position()
    made.sql("INSERT INTO t VALUES (2, 'b'); ALTER TABLE t DROP v; INSERT INTO t VALUES (3)")
    end = int(made.mysql.position().split(":")[1])
    wait_for("the offset", lambda: worker.offset(made.name)["pos"] >= end)
    assert worker.request("GET", f"{path}/locate?at={quote(point)}")["point"] == point
    worker.refuses(400, "GET", f"{path}/locate?at=2030-01-02T09:30:00", None, "or add a timezone")
    log = worker.request("GET", f"{path}/binlog")
    assert (
        log["stretches"][-1]["file"] == point.split(":")[0] == log["current"]["point"].split(":")[0]
    )

    preview = worker.request("POST", f"{path}/rewind", {"to": point, "dry_run": True})
    assert (preview["is_done"], preview["is_backward"], preview["transactions"]) == (False, True, 3)
    assert "DROP v" in preview["ddl"][0]["ddl"]
    assert "stopping" not in worker.logged
    assert worker.request("POST", f"{path}/rewind", {"to": preview["to"]["point"]})["is_done"]
    await_printed(worker, made, ("r", 1), ("c", 2), ("c", 3), ("c", 2), ("c", 3))
    records = worker.request("GET", f"{path}/history")["records"]
    assert [each["kind"] for each in records] == ["move", "ddl", "snapshot"]
    assert worker.request("GET", f"{path}/history?table={made.name}.t")["count"] == 2
    assert worker.request("GET", f"{path}/history?table=no.such")["records"] == []


def test_a_move_that_skips_has_to_be_meant(served):
    worker, made, path = served
    worker.request("PUT", f"{path}/pause")
    worker.await_task(made.name, "PAUSED")
    made.sql("INSERT INTO t VALUES (2, 'b')")
    for body, phrase in (
        ({"to": "now"}, "allow_skip"),
        ({"to": "yesterday-ish"}, "no point in the log"),
        ({"to": "2099-01-01T00:00:00Z"}, "in the future"),
        ({"to": "now", "dryrun": True}, "unknown member dryrun"),
        ({"to": "now", "dry_run": "true"}, "true or false"),
        ({}, "needs the point"),
    ):
        worker.refuses(400, "POST", f"{path}/rewind", body, phrase)
    assert (
        worker.request("POST", f"{path}/rewind", {"to": "now", "allow_skip": True})["transactions"]
        == 1
    )
    worker.await_task(made.name, "PAUSED")
    made.sql("INSERT INTO t VALUES (3, 'c')")
    worker.request("PUT", f"{path}/resume")
    await_printed(worker, made, ("r", 1), ("c", 3))


def test_offsets_are_checked_before_they_are_set(served):
    worker, made, path = served
    good = worker.request("GET", f"{path}/locate?at=now")["offset"]
    made.sql("INSERT INTO t VALUES (2, 'b')")
    await_printed(worker, made, ("r", 1), ("c", 2))
    worker.request("PUT", f"{path}/stop")

    def body(offset, server=made.name):
        return {"offsets": [{"partition": {"server": server}, "offset": offset}]}

    for bad, phrase in (
        (body(good, "another"), "this connector's partition"),
        ({"offsets": [{"partition": {"server": made.name}, "ofset": good}]}, "needs an offset"),
        (body({"file": good["file"]}), "pos is missing"),
        (body(good | {"more": {}}), "nested"),
        (body({"file": good["file"], "pos": good["pos"] + 1}), str(good["pos"] + 1)),
        (body({"file": "mysql-bin.999999", "pos": 4}), "999999"),
    ):
        worker.refuses(400, "PATCH", f"{path}/offsets", bad, phrase)
    reply = worker.request("PATCH", f"{path}/offsets", body(good | {"row": 1, "event": 2}))
    assert "Leave both out" in reply["message"]
    worker.request("PUT", f"{path}/resume")
    await_printed(worker, made, ("r", 1), ("c", 2), ("c", 2))


@pytest.mark.sanitizers
def test_snapshot_doctor_and_sample(served):
    worker, made, path = served
    table = f"{made.name}.t"
    made.sql("INSERT INTO t VALUES (2, 'b')")
    for body, phrase in (
        ({}, "needs tables"),
        ({"tables": ["t"]}, "names no database"),
        ({"tables": [f"{made.name}.none"]}, "sees no table"),
        ({"tables": [table], "where": "nothing = 1"}, "where does not work"),
    ):
        worker.refuses(400, "POST", f"{path}/snapshot", body, phrase)
    job = worker.request("POST", f"{path}/snapshot", {"tables": [table], "where": "id = 2"})["id"]
    await_printed(worker, made, ("r", 1), ("c", 2), ("r", 2))
    wait_for("its end", lambda: worker.request("GET", f"{path}/snapshot/{job}")["state"] == "done")
    worker.refuses(404, "GET", f"{path}/snapshot/other", None, "no snapshot")
    latest = worker.request("GET", f"{path}/sample")["records"][0]
    assert json.loads(latest["value"])["after"] == {"id": 2, "v": "b"}

    worker.request("PUT", f"{path}/pause")
    worker.await_task(made.name, "PAUSED")
    job = worker.request("POST", f"{path}/snapshot", {"tables": [table]})["id"]
    assert worker.request("GET", f"{path}/snapshot/{job}")["state"] == "waiting"
    assert worker.request("DELETE", f"{path}/snapshot?table={table}") == {"given_up": 1}
    assert worker.request("GET", f"{path}/snapshot/{job}")["state"] == "stopped"

    made.sql("CREATE TABLE keyless (v INT)")
    checks = worker.request("GET", f"{path}/doctor")["checks"]
    assert {"mysql.login", "state.offset"} <= {
        each["check"] for each in checks if each["verdict"] == "ok"
    }
    assert any("keyless" in each["finding"] and each["fix"] for each in checks)


def test_a_bodys_mistakes_are_named(serve):
    worker = serve({})
    worker.refuses(400, "POST", "/connectors", b'{\n"name": "a",\n}', "up to line 3")
    worker.refuses(400, "POST", "/connectors", [], "start with {")
    worker.refuses(400, "POST", "/connectors", b'{"name": 1e999}', "too large")
    worker.refuses(400, "PUT", "/connectors/a/config", {"config": {}}, 'inside "config"')


def test_refused_key_that_advises_a_move_names_the_route(served):
    worker, made, path = served
    config = made.config | {"gtid.ignore.on.recovery": "true"}
    worker.refuses(400, "PUT", path + "/config", config, "PATCH /connectors/NAME/offsets")


def test_a_requested_snapshot_shows_its_progress(served):
    worker, made, path = served
    made.sql(f"INSERT INTO t SELECT n + 1, '' FROM {numbers(2999)}; ANALYZE TABLE t")
    worker.request("PATCH", f"{path}/config", {"snapshot.max.rows.per.second": 100})
    asked = worker.request("POST", f"{path}/snapshot", {"tables": [f"{made.name}.*"]})
    snapshot = wait_for(
        "its figures", lambda: (worker.vitals(made.name)["vitals"] or {}).get("snapshot")
    )
    assert 2000 < snapshot["estimated_rows"] == asked["estimated_rows"] < 4000


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"connector.class": "MySqlConnector"}, "this is a connector's"),
        ({"listeners": "8083"}, "such as http://127.0.0.1:8083"),
        ({"group.id": "g"}, "bootstrap.servers is missing"),
        ({"bootstrap.servers": "127.0.0.1:1"}, "group.id is missing"),
        ({"bootstrap.servers": "127.0.0.1:1", "group.id": "g"}, "config.storage.topic is missing"),
        ({"rest.allowed.paths": "secrets"}, "whole paths"),
    ],
)
def test_a_workers_mistakes_are_named(binwake, tmp_path, settings, phrase):
    binwake("serve", write_properties(tmp_path / "worker.properties", settings)).ends(2, phrase)
