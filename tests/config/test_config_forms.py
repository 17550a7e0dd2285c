"""Providers, variables, YAML and old names give the connector that a plain file gives."""

import json
import re
import subprocess

import pytest

from lab.binwake import ROOT
from lab.connect import CONNECTOR_CLASS
from lab.kafka import java
from lab.mysql import GRANTS, PASSWORD
from lab.process import write_properties
from support.connector import changes, next_changes

PROVIDERS = {
    "file": "org.apache.kafka.common.config.provider.FileConfigProvider",
    "dir": "org.apache.kafka.common.config.provider.DirectoryConfigProvider",
    "env": "org.apache.kafka.common.config.provider.EnvVarConfigProvider",
    "kube": "io.strimzi.kafka.KubernetesSecretConfigProvider",
    "aws": "com.amazonaws.kafka.config.providers.SecretsManagerConfigProvider",
    "ssm": "com.amazonaws.kafka.config.providers.SsmParamStoreConfigProvider",
    "vault": "com.example.VaultConfigProvider",
}


def with_providers(made, tmp_path):
    made.worker = {f"config.providers.{alias}.class": name for alias, name in PROVIDERS.items()}
    made.worker |= {"config.providers": ", ".join(PROVIDERS), "secrets.directory": str(tmp_path)}
    (tmp_path / "db").mkdir()
    (tmp_path / "db" / "password").write_text(PASSWORD)
    (tmp_path / "db.properties").write_text(f"head={PASSWORD[:3]}\r\ntail : {PASSWORD[3:]}\r\n")
    (tmp_path / "prod_db").write_text(json.dumps({"password": PASSWORD}))
    (tmp_path / "_prod_password").write_text(PASSWORD)
    return made


@pytest.fixture
def made(connector, mysql, tmp_path):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    return with_providers(made, tmp_path)


@pytest.mark.parametrize(
    "placeholder",
    [
        "${file:@/db.properties:head}${file:@/db.properties:tail}",
        "${dir:@/db:password}",
        "${env:SECRET}",
        "${kube:prod/db:password}",
        "${aws:prod/db:password?ttl=300}",
        "${ssm::/prod/password}",
    ],
)
def test_providers(made, tmp_path, placeholder):
    made.config["database.password"] = placeholder.replace("@", str(tmp_path))
    run = made.catch_up("--strict", env={"SECRET": PASSWORD}).ends()
    assert changes(made.printed(run, "t")) == [("r", 1)]


@pytest.mark.parametrize(
    ("placeholder", "setting", "phrase"),
    [
        ("${other:a:b}", "", "config.providers does not list"),
        ("${file:@/none:a}", "", "No such file"),
        ("${file:@/db.properties:a}", "", "has no key a"),
        ("${env:UNSET}", "", "UNSET is not set"),
        ("${vault:a:b}", "", "Java class"),
        ("${SECRET}", "", "shell's variable"),
        ("${secret}", "", "shell's variable"),
        ("${kube:db:password}", "secrets.directory=", "DIR/db/password"),
        ("${env:SECRET}", "config.providers.env.param.allowlist.pattern=A.*", "does not match"),
        ("${dir:@/db/..:prod_db}", "config.providers.dir.param.allowed.paths=@/db", "is outside"),
    ],
)
def test_unresolved_placeholder(offline_connector, tmp_path, placeholder, setting, phrase):
    made = with_providers(offline_connector(), tmp_path)
    made.config["database.password"] = placeholder.replace("@", str(tmp_path))
    more = ["--set", setting.replace("@", str(tmp_path))] if setting else []
    made.catch_up(*more, env={"SECRET": PASSWORD}).ends(2, "database.password", phrase)


def test_providers_value_is_never_quoted(offline_connector, tmp_path):
    made = with_providers(offline_connector(), tmp_path)
    for key in ("database.port", "snapshot.mode", "skipped.operations", "table.include.list"):
        made.config[key] = "${env:SECRET}"
    made.catch_up(env={"SECRET": PASSWORD + "("}).ends(2, "4 problems")


def test_provider_is_read_again_at_a_reconnect(made, mysql, tmp_path, name):
    mysql.add_user(name, GRANTS)
    made.config |= {"database.user": name, "database.password": f"${{dir:{tmp_path}/db:password}}"}
    run = made.stream()
    (tmp_path / "db" / "password").write_text("turned")
    mysql.script(f"SET sql_log_bin = 0; ALTER USER {name} IDENTIFIED BY 'turned'")
    sessions = f"SELECT id FROM information_schema.processlist WHERE user = '{name}'"
    mysql.script(f"KILL {mysql.query(sessions + ' AND command LIKE ' + repr('Binlog%'))[0][0]}")
    made.sql("INSERT INTO t VALUES (2)")
    run.until("the row", lambda: len(made.printed(run, "t")) == 2)


@pytest.mark.parametrize("image", ["confluent", "debezium"])
@pytest.mark.parametrize("is_in_a_file", [False, True])
def test_workers_variables(connector, mysql, kafka, tmp_path, image, is_in_a_file):
    made = connector(mysql, kafka)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    bare = "" if image == "debezium" else "CONNECT_"
    variables = {
        f"{bare}BOOTSTRAP_SERVERS": kafka.address,
        f"{bare}OFFSET_STORAGE_TOPIC": f"{made.name}-offset",
        "CONNECT_OFFSET_STORAGE_REPLICATION_FACTOR": "1",
        "CONNECT_OFFSET_STORAGE_PARTITIONS": "2",
        "CONNECT_LOG4J_ROOT_LOGLEVEL": "INFO",
        "CONNECT_SERVICE_HOST": "10.0.0.1",
    }
    files = [write_properties(tmp_path / "connector.properties", made.config)]
    if is_in_a_file:
        lines = (f'export {name}="{value}"\n' for name, value in variables.items())
        (tmp_path / "worker.env").write_text("".join(lines))
        files, variables = [tmp_path / "worker.env", *files], {}
    made.binwake("run", *files, "--until-caught-up", "--strict", env=variables).ends(0, "variables")
    assert changes(made.published("t")) == [("r", 1)]
    assert kafka.topics()[f"{made.name}-offset"] == 2


@pytest.mark.parametrize("order", [1, -1], ids=["worker_first", "connector_first"])
def test_connectors_converters_win_in_any_order(made, kafka, tmp_path, order):
    worker = {
        "bootstrap.servers": kafka.address,
        "key.converter": "StringConverter",
        "key.converter.schemas.enable": "true",
        "value.converter": "JsonConverter",
        "value.converter.decimal.format": "NUMERIC",
        "value.converter.schemas.enable": "true",
        "header.converter": "a.Missing",
    }
    made.config["header.converter"] = "StringConverter"
    made.sql("ALTER TABLE t ADD v DECIMAL(3,1); UPDATE t SET v = 0.1")
    files = [
        write_properties(tmp_path / "worker.properties", worker),
        write_properties(tmp_path / "connector.properties", made.config),
    ][::order]
    # A file that is neither a worker's nor a connector's amends those before it.
    last = write_properties(tmp_path / "last.properties", {"key.converter.schemas.enable": "true"})
    made.binwake("run", *files, last, "--until-caught-up").ends()
    (record,) = kafka.read(f"{made.name}.{made.name}.t")
    assert json.loads(record.key)["payload"] == {"id": 1}
    assert json.loads(record.value)["after"] == {"id": 1, "v": "AQ=="}


def test_another_programs_variable_is_no_worker(made):
    made.binwake.environment["BOOTSTRAP_SERVERS"] = "127.0.0.1:1"
    assert next_changes(made) == [("r", 1)]


def connector_resource(name, config):
    lines = "".join(f"    {key}: {value}\n" for key, value in config.items() if key != "name")
    head = f"apiVersion: kafka.strimzi.io/v1\nkind: KafkaConnector\nmetadata:\n  name: {name}\n"
    return f"{head}spec:\n  class: {CONNECTOR_CLASS}\n  tasksMax: 1\n  config:\n{lines}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_strimzis_connector(made, tmp_path, encoding):
    path = tmp_path / "connectors"
    text = connector_resource(made.name, made.config) + "---\n" + connector_resource("other", {})
    path.write_text(text, encoding=encoding, newline="\r\n")
    made.binwake("run", path).ends(2, f"{made.name}, other", "--set name=")
    run = made.binwake("run", path, "--until-caught-up", "--set", f"name={made.name}").ends()
    assert changes(made.printed(run, "t")) == [("r", 1)]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (f'a: 1\nb: "{PASSWORD}\\q"', "c.yaml:2: this is not valid YAML"),
        ("apiVersion: v1\nkind: Service", "no KafkaConnector"),
        ("[" * 100_000, "not valid YAML"),
        ('{"apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaConnector"},', "not valid YAML"),
        (connector_resource("c", {"table.include.list": "[a, b]"}), "c.yaml:9: table.include.list"),
        (connector_resource("c", {"database.port": "many"}), "c.yaml:9: database.port"),
    ],
    ids=["syntax", "other", "deep", "comma", "list", "value"],
)
def test_malformed_yaml(binwake, tmp_path, text, phrase):
    (tmp_path / "c.yaml").write_text(text)
    run = binwake("run", tmp_path / "c.yaml")
    run.process.wait(5)
    run.ends(2, phrase)


def test_old_names(made, name):
    made.sql("CREATE TABLE u LIKE t; INSERT INTO u VALUES (1)")
    del made.config["database.server.id"]
    made.config["database.server.name"] = made.config.pop("topic.prefix")
    made.config["table.whitelist"] = f"{name}.t"
    run = made.catch_up("--strict").ends(0, "1.9's shape")
    assert made.printed(run, "u") == []
    assert list(made.printed(run, "t")[0]) == [
        "before",
        "after",
        "source",
        "op",
        "ts_ms",
        "transaction",
    ]
    made.catch_up("--set", "column.blacklist=(").ends(2, "--set: column.blacklist cannot be used")


def test_reference_page_is_the_table(binwake):
    assert binwake("keys").ends().out == (ROOT / "docs/keys.md").read_text()


def keys_of(config_class):
    page = subprocess.run(java(config_class), capture_output=True, text=True, check=True).stdout
    return re.findall(r'<h4><a id="([^"]+)"', page)


@pytest.mark.slow
def test_every_key_has_a_class(binwake, connect, tmp_path):
    described = connect.request("GET", f"/connector-plugins/{CONNECTOR_CLASS}/config")
    keys = {each["name"] for each in described if not each["name"].startswith("internal.")}
    keys |= set(keys_of("org.apache.kafka.connect.runtime.distributed.DistributedConfig"))
    keys |= set(keys_of("org.apache.kafka.connect.runtime.SourceConnectorConfig"))
    producer = keys_of("org.apache.kafka.clients.producer.ProducerConfig")
    keys |= {f"producer.override.{key}" for key in producer}
    assert len(keys) > 300
    path = write_properties(tmp_path / "all.properties", dict.fromkeys(keys, ""))
    assert re.findall(r"(\S+) is an unknown key", binwake("run", path).ends(2).log) == []
