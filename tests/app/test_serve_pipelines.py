"""Pipelines under `serve`: from the API, and from a folder."""

import hashlib
import json
import re
import signal

import pytest

from lab.binwake import ROOT
from lab.connect import worker_config
from lab.mysql import PASSWORD, USER
from lab.process import free_port, freeze, wait_for
from lab.serve import call, path_of
from support.connector import changes
from support.serving import MASK

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a')"
YAML = {"Content-Type": "application/yaml"}
SALT = "pinch-of-salt"


def printed(worker, name):
    lines = [json.loads(line) for line in worker.out.read_bytes().split(b"\n")[:-1]]
    return [line["value"] for line in lines if line["topic"].startswith(f"{name}.")]


def await_changes(read, *expected):
    wait_for(f"{expected}", lambda: len(read()) >= len(expected))
    assert changes(read()) == list(expected)


def await_entry(worker, name, holds=lambda _: True):
    def find():
        entry = worker.request("GET", "/pipelines").get(name)
        return entry if entry and holds(entry) else None

    return wait_for(f"pipeline {name}", find)


def test_run_and_serve_take_turns_on_one_state(pipeline, mysql, kafka, serve):
    made = pipeline(mysql, kafka, in_file=True)
    made.sql(TABLE)
    path = path_of(made.name)
    run = made.stream()
    run.until("an offset", made.has_stored_its_snapshot)
    worker = serve({"rest.sample.enable": "true"})
    reply = call(worker.url, "POST", "/pipelines", made.write_file().read_bytes(), YAML)
    assert (reply.status, reply.headers["Location"]) == (201, f"/pipelines/{made.name}")
    assert "binwake run is running" in worker.await_task(made.name, "FAILED")["trace"]

    run.stop()
    made.sql("INSERT INTO t VALUES (2, 'b')")
    worker.request("POST", f"{path}/restart")
    await_changes(lambda: made.published("t"), ("r", 1), ("c", 2))
    made.catch_up().ends(1, f"binwake serve at {worker.id}", "Stop it there")
    assert len(worker.request("GET", f"{path}/sample")["records"]) == 2
    assert worker.request("GET", f"{path}/doctor")["checks"]

    point = mysql.position()
    made.sql("INSERT INTO t VALUES (3, 'c')")
    wait_for("the row", lambda: len(made.published("t")) == 3)
    made.command("rewind", "--to", point, "--yes").ends(1, f"Under serve, PUT {path}/stop")
    worker.request("PUT", f"{path}/stop")
    worker.await_health(made.name, "stopped")
    assert worker.request("POST", f"{path}/rewind", {"to": point})["is_done"]
    worker.request("DELETE", f"/pipelines/{made.name}")
    assert worker.request("GET", "/pipelines") == {}
    made.catch_up().ends()
    assert changes(made.published("t")) == [("r", 1), ("c", 2), ("c", 3), ("c", 3)]


def test_a_replica_is_kept_and_its_routes_work_or_refuse(pipeline, mysql, serve):
    made = pipeline(mysql, in_file=True)
    copy = f"{made.name}_c"
    mysql.script(f"CREATE DATABASE {copy}")
    mysql.add_user(copy, "ALL")
    to = f"mysql://{copy}:{PASSWORD}@127.0.0.1:{mysql.port}/{copy}"
    made.options |= {"to": to, "state-database": f"{copy}_state"}
    made.sql(TABLE)
    made.catch_up().ends()
    assert f", in {copy}_state.apply_positions" in made.command("offsets", "show").ends().out
    made.sql("INSERT INTO t VALUES (2, 'b')")

    def await_copy():
        rows = mysql.query(f"SELECT * FROM {made.name}.t")
        wait_for("the replica", lambda: mysql.query(f"SELECT * FROM {copy}.t") == rows)

    worker = serve({"rest.sample.enable": "true"})
    worker.request("PUT", "/pipelines/copy", {"source": made.source} | made.options)
    await_copy()
    worker.await_health("copy")
    assert worker.vitals("copy")["destination"] == "replica"
    assert "file" in worker.offset("copy")
    assert worker.request("GET", "/connectors/copy/history")["tables"] == [f"{made.name}.t"]
    assert worker.request("GET", "/connectors/copy/binlog")["current"]
    checks = worker.request("GET", "/connectors/copy/doctor")["checks"]
    assert any("target." in json.dumps(each) for each in checks)
    for method, route, body in [
        ("GET", "sample", None),
        ("POST", "rewind", {"to": "earliest"}),
        ("DELETE", "offsets", None),
        ("PATCH", "offsets", {"offsets": [{}]}),
    ]:
        worker.refuses(400, method, f"/connectors/copy/{route}", body, "keeps a replica")

    worker.request("PUT", "/connectors/copy/pause")
    worker.await_health("copy", "paused")
    mysql.script(f"UPDATE {copy}.t SET v = 'spoilt'")
    worker.request("PUT", "/connectors/copy/resume")
    worker.request("POST", "/connectors/copy/snapshot", {"tables": [f"{made.name}.t"]})
    await_copy()


def test_secrets_are_masked_and_kept_for_the_same_address(pipeline, mysql, serve):
    made = pipeline(mysql)
    made.sql(TABLE)
    path = f"/pipelines/{made.name}"
    keys = {"source": made.source, "mask": ["t.v=hash"], "mask-salt": SALT, "snapshot-threads": 2}
    worker = serve({})
    worker.request("PUT", path, keys)
    shown = worker.request("GET", path)
    assert shown == keys | {"source": made.source.replace(PASSWORD, MASK), "mask-salt": MASK}
    for route in ("/pipelines", "/connectors?expand=info", path_of(made.name, "/tasks")):
        assert SALT not in worker.call("GET", route).text

    moved = shown["source"].replace(f":{mysql.port}", f":{free_port()}")
    for change, phrase in [
        ({"source": moved}, "source keeps a stored secret"),
        ({"source": shown["source"] + "?ssl-mode=disabled"}, "source keeps a stored secret"),
        ({"source": moved.replace(MASK, "own")}, "mask-salt keeps a stored secret"),
        ({"to": f"kafka://127.0.0.1:{free_port()}"}, "mask-salt keeps a stored secret"),
    ]:
        worker.refuses(400, "PUT", path, shown | change, phrase)
    worker.refuses(400, "PUT", "/pipelines/new", shown | {"name": "new"}, "no stored secret")
    worker.refuses(400, "PATCH", path_of(made.name, "/config"), {}, "PUT /pipelines/")
    worker.refuses(409, "POST", "/pipelines", keys, "is taken")

    await_changes(lambda: printed(worker, made.name), ("r", 1))
    worker.request("PUT", path, shown | {"snapshot-threads": 1})
    worker.stop()
    worker.start()
    made.sql("INSERT INTO t VALUES (2, 'b')")
    wait_for("the row", lambda: ("c", 2) in changes(printed(worker, made.name)))
    hashed = hashlib.sha256(f"{SALT}b".encode()).hexdigest()
    assert printed(worker, made.name)[-1]["after"] == {"id": 2, "v": hashed}


def test_the_workers_secrets_go_only_where_its_file_says(
    pipeline, mysql, serve, tmp_path, monkeypatch
):
    made = pipeline(mysql)
    made.sql(TABLE)
    for variable in ("LISTED", "UNLISTED", "MYSQL_PWD", "KAFKA_PASSWORD", "BINWAKE_MASK_SALT"):
        monkeypatch.setenv(variable, PASSWORD)
    secret = tmp_path / "allowed/secret"
    secret.parent.mkdir()
    secret.write_text(PASSWORD)
    server, other = f"127.0.0.1:{mysql.port}", f"127.0.0.1:{free_port()}"
    worker = serve(
        {
            "rest.allowed.variables": "LISTED",
            "rest.allowed.paths": str(secret.parent),
            "rest.allowed.servers": server,
        }
    )

    def source(login, address=server):
        return {"source": f"mysql://{login}@{address}/{made.name}"}

    good, kafka = source(f"{USER}:${{LISTED}}"), {"to": f"kafka://{other}"}
    for keys, phrase in [
        (source("u:${UNLISTED}"), "rest.allowed.variables"),
        (source(f"u:${{file:{secret.parent}/../secret}}"), "rest.allowed.paths"),
        (good | {"to": f"mysql://u:p@{other}?ssl-ca={tmp_path}/ca"}, "rest.allowed.paths"),
        (good | {"defaults-file": f"{tmp_path}/my.cnf"}, "rest.allowed.paths"),
        (source("u:${LISTED}", other), "rest.allowed.servers"),
        (source(f"u:${{file:{secret}}}", f"{server},{other}"), "rest.allowed.servers"),
        (source("u", other) | {"defaults-file": str(secret)}, "rest.allowed.servers"),
        (good | {"to": f"kafka://u:${{LISTED}}@{other}"}, "rest.allowed.servers"),
        (good | {"to": f"kafka://{other}?token-file={secret}"}, "rest.allowed.servers"),
        (good | {"to": f"mysql://u:${{LISTED}}@{other}"}, "rest.allowed.servers"),
        (good | kafka | {"avro": f"http://u:${{LISTED}}@{other}"}, "rest.allowed.servers"),
        (good | kafka | {"mask-salt": "${LISTED}"}, "rest.allowed.servers"),
        (source("${LISTED}:p"), "could be shown"),
        (good | {"name": "${LISTED}"}, "could be shown"),
        (good | {"table": ["${LISTED}"]}, "could be shown"),
        (source(USER), "source cannot be used"),
        (good | {"to": f"kafka://u@{other}"}, "Put it in the URL"),
        (good | {"mask": "t.v=hash"}, "Put one in the key mask-salt"),
    ]:
        worker.refuses(400, "POST", "/pipelines", keys, phrase)

    keys = good | {"mask": ["t.v=hash"], "mask-salt": f"${{file:{secret}}}"}
    assert worker.request("POST", "/pipelines", keys) == keys
    await_changes(lambda: printed(worker, made.name), ("r", 1))
    stored = (worker.folder / "state/connectors.stdout.db").read_bytes()
    assert b"${LISTED}" in stored
    assert PASSWORD.encode() not in stored


def test_a_bodys_mistakes_are_named(serve):
    worker = serve({})
    source = f"source: mysql://u:p@127.0.0.1:{free_port()}/shop\n"
    for text, headers, status, phrase in [
        (source + "\nmsak: t.v\n", YAML, 400, "body:3: there is no key msak. The nearest is mask"),
        (source + "snapshot-threads: 0\n", YAML, 400, "body:2: snapshot-threads is"),
        (source + "state-dir: x\n", YAML, 400, "body:2: state-dir is for binwake run"),
        (source + "name: other\n", YAML, 400, "/pipelines/other"),
        (source + "to: ftp://127.0.0.1\n", YAML, 400, "body:2: to"),
        ("name: shop\n", YAML, 400, "has no source"),
        (source.strip() + "name: shop", YAML, 400, "--data-binary"),
        (source, {"Content-Type": "text/plain"}, 415, "application/yaml"),
    ]:
        reply = call(worker.url, "PUT", "/pipelines/shop", text.encode(), headers)
        assert (reply.status, phrase in reply.json["message"]) == (status, True), reply.text
    worker.refuses(404, "GET", "/pipelines/shop", None, "no pipeline shop")
    reply = call(worker.url, "GET", "/pipelines/shop/status")
    assert (reply.status, "/connectors/NAME/status" in reply.text) == (404, True)


def test_a_folders_files_are_followed(pipeline, mysql, serve, tmp_path):
    made = pipeline(mysql)
    made.sql(TABLE)
    folder = tmp_path / "pipelines"
    folder.mkdir()
    (folder / "password").write_text(PASSWORD)
    text = f"source: {made.source.replace(PASSWORD, '${file:password}')}\nuntil-caught-up: true\n"
    file = folder / "first.yaml"
    file.write_text(text)
    (folder / "broken.yaml").write_text("name: x\nsuorce: y\n")
    worker = serve({}, "--pipelines", str(folder))

    def read():
        return printed(worker, made.name)

    await_changes(read, ("r", 1))
    assert "broken.yaml:2: there is no key suorce" in worker.await_task("broken", "FAILED")["trace"]
    for method, path in [
        ("PUT", "/pipelines/"),
        ("DELETE", "/pipelines/"),
        ("DELETE", "/connectors/"),
    ]:
        worker.refuses(409, method, path + made.name, {}, str(file))

    file.write_text(text + "skip-colum: t.v\n")
    await_entry(worker, made.name, lambda each: "first.yaml:3" in (each["file_problem"] or ""))
    made.sql("INSERT INTO t VALUES (2, 'b')")
    await_changes(read, ("r", 1), ("c", 2))

    twin = folder / "a-twin.yaml"
    twin.write_text(text + "skip-column: t.v\n")
    entry = await_entry(worker, made.name, lambda each: "same name" in each["file_problem"])
    assert entry["file"] == str(file)
    twin.unlink()
    file.unlink()
    wait_for("its end", lambda: made.name not in worker.own_connectors())
    made.sql("INSERT INTO t VALUES (3, 'c')")
    file.write_text(text + "skip-column: t.v\n")
    await_changes(read, ("r", 1), ("c", 2), ("c", 3))
    assert read()[-1]["after"] == {"id": 3}

    worker.request("PUT", path_of(made.name, "/pause"))
    file.write_text(text + "skip-column: t.v\nsnapshot-rate: 5\n")
    await_entry(worker, made.name, lambda each: each["pipeline"].get("snapshot-rate") == 5)
    worker.await_task(made.name, "PAUSED")
    assert b"mysql:" not in (worker.folder / "state/connectors.stdout.db").read_bytes()

    worker.stop()
    twin.write_text(text)
    worker.start()
    worker.request("PUT", path_of(made.name, "/resume"))
    assert "same name" in worker.await_task(made.name, "FAILED")["trace"]


@pytest.mark.slow
def test_a_pipeline_that_moves_fences_its_old_worker(pipeline, mysql, kafka, serve, binwake):
    made = pipeline(mysql, kafka, in_file=True)
    made.sql(TABLE)
    file = str(made.write_file())
    workers = [serve(worker_config(kafka, made.name), file)]
    workers[0].refuses(400, "POST", "/pipelines", {"source": made.source}, "cannot print")
    await_changes(lambda: made.published("t"), ("r", 1))
    wait_for("its offset", made.has_stored_its_snapshot)
    made.catch_up().ends(1, f"cluster {made.name} is running")

    workers.append(serve(worker_config(kafka, made.name), file))
    wait_for("both", lambda: len(workers[0].request("GET", "/overview")["workers"]) == 2)
    old = wait_for("its worker", lambda: next((w for w in workers if w.own_connectors()), None))
    freeze(old.process)
    made.sql("INSERT INTO t VALUES (2, 'b')")
    await_changes(lambda: made.published("t"), ("r", 1), ("c", 2))
    old.process.send_signal(signal.SIGCONT)
    made.sql("INSERT INTO t VALUES (3, 'c')")
    await_changes(lambda: made.published("t"), ("r", 1), ("c", 2), ("c", 3))
    assert not any(b"mysql:" in (each.value or b"") for each in kafka.read(f"{made.name}-config"))


@pytest.mark.slow
@pytest.mark.parametrize("worker_file", ["worker.properties", "cluster.properties"])
def test_the_examples_work_as_shown(binwake, mysql, kafka, name, worker_file):
    mysql.script(f"CREATE DATABASE {name}")
    mysql.script(
        f"CREATE TABLE {name}.customers (id INT PRIMARY KEY, email TEXT);"
        f"INSERT INTO {name}.customers VALUES (1, 'a@example.com')"
    )
    own = {"127.0.0.1:9092": kafka.address, "3306": str(mysql.port), "change-me": PASSWORD}
    own |= {"connect-": f"{name}-", "db1": f"{name}_db1", "shop": name}

    def example(file, **more):
        words = own | more
        text = (ROOT / "examples" / file).read_text()
        path = binwake.folder / file
        path.write_text(re.sub("|".join(words), lambda found: words[found[0]], text))
        return path

    worker, connector = example(worker_file), example("connector.json")
    binwake("doctor", worker, connector).ends()
    binwake("run", worker, connector, "--until-caught-up").ends()
    stream = example("pipeline.yaml", **{"name: shop": f"name: {name}_p"})
    login = {"DB_PASSWORD": PASSWORD}
    binwake("run", stream, "--until-caught-up", env=login).ends()

    url = f"http://127.0.0.1:{free_port()}"
    served = binwake("serve", worker, stream, "--set", f"listeners={url}", env=login)

    def is_well(path):
        try:
            return call(url, "GET", path).status == 200
        except OSError:
            return False

    served.until("the worker", lambda: is_well("/health"))
    assert call(url, "POST", "/connectors", connector.read_bytes()).status == 201
    mysql.script(f"INSERT INTO {name}.customers VALUES (2, 'b@example.com')")
    for topic in (f"{name}_db1.{name}.customers", f"{name}_p.{name}.customers"):
        served.until(topic, lambda t=topic: len(kafka.read(t)) == 2)
    assert not any(b"@example" in each.value for each in kafka.read(topic))
    served.stop()
