"""Configs in the styles that Debezium's tutorial, Strimzi, MSK and Confluent teach."""

import json
from pathlib import Path

import pytest

from lab.connect import worker_config
from lab.mysql import PASSWORD
from lab.process import write_properties

FOLDER = Path(__file__).parent / "examples"
REFUSALS = {
    "confluent-cloud.json": "has to be one of io.debezium.connector.mysql.MySqlConnector",
    "msk-connect.properties": "has awsRoleArn, which is not read. Remove it",
    "redis-history.json": "Use Debezium's history in Kafka or in a file",
}


def as_case(path):
    needs_registry = "@REGISTRY" in path.read_text()
    return pytest.param(path.name, marks=[pytest.mark.slow] if needs_registry else [])


@pytest.mark.parametrize("file", [as_case(path) for path in sorted(FOLDER.iterdir())])
def test_runs_or_says_what_to_do(binwake, mysql, kafka, tmp_path, name, file, request):
    mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT PRIMARY KEY)")
    mysql.script(f"INSERT INTO {name}.t VALUES (1)")
    text = (FOLDER / file).read_text()
    values = {"PORT": mysql.port, "PASSWORD": PASSWORD, "NAME": name, "KAFKA": kafka.address}
    if "@REGISTRY" in text:
        registry = request.getfixturevalue("registry")
        values |= {"REGISTRY": registry.url, "REGISTRY_ORIGIN": registry.origin}
    for word, value in values.items():
        text = text.replace(f"@{word}@", str(value))
    (tmp_path / file).write_text(text)
    (tmp_path / "mysql").mkdir()
    (tmp_path / "mysql/password").write_text(PASSWORD)
    (tmp_path / "shop-db").write_text(json.dumps({"password": PASSWORD}))
    worker = worker_config(kafka, name) | {"secrets.directory": str(tmp_path)}
    files = [write_properties(tmp_path / "worker.properties", worker), tmp_path / file]

    run = binwake("run", *files, "--until-caught-up", "--strict")
    if file in REFUSALS:
        run.ends(2, REFUSALS[file])
    else:
        run.ends()
        assert len(kafka.read(f"{name}.{name}.t")) == 1
