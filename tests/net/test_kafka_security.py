"""A broker of its own, with TLS and SASL, that can also be paused and restarted."""

import json
import signal

import pytest

from lab.kafka import Kafka
from lab.mysql import PASSWORD
from lab.process import free_port, freeze
from support.certificates import Authority
from support.connector import changes
from support.pipeline import Pipeline

pytestmark = pytest.mark.slow

PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"
MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"), "ours")


@pytest.fixture(scope="module")
def broker(tmp_path_factory, authority):
    kafka = Kafka(tmp_path_factory.mktemp("secured"))
    kafka.ports = {protocol: free_port() for protocol in ("SSL", "SASL_PLAINTEXT", "SASL_SSL")}
    for protocol, port in kafka.ports.items():
        kafka.settings["listeners"] += f",{protocol}://127.0.0.1:{port}"
        for mechanism in MECHANISMS:
            module = f'{PLAIN} required user_app="{PASSWORD}";'
            key = f"listener.name.{protocol}.{mechanism}.sasl.jaas.config".lower()
            kafka.settings[key] = module if mechanism == "PLAIN" else f"{SCRAM} required;"
    kafka.settings |= {
        "listener.security.protocol.map": ",".join(
            ["CONTROLLER:PLAINTEXT", *(f"{each}:{each}" for each in ["PLAINTEXT", *kafka.ports])]
        ),
        "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(authority.issue("broker", "IP:127.0.0.1")),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": str(authority.certificate),
        "listener.name.ssl.ssl.client.auth": "required",
    }
    for mechanism in MECHANISMS[1:]:
        kafka.format_options += ["--add-scram", f"{mechanism}=[name=app,password={PASSWORD}]"]
    with kafka:
        yield kafka


@pytest.fixture
def secured(connector, mysql, broker, authority):
    def make(protocol, mechanism="PLAIN", password=PASSWORD, **settings):
        made = connector(mysql, broker)
        made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
        address = f"127.0.0.1:{broker.ports[protocol]}"
        module = PLAIN if mechanism == "PLAIN" else SCRAM
        client = {
            "security.protocol": protocol,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(authority.certificate),
            "sasl.mechanism": mechanism,
            "sasl.jaas.config": f'{module} required username="app" password="{password}";',
        } | {key.replace("_", "."): str(value) for key, value in settings.items()}
        made.worker["bootstrap.servers"] = address
        made.config["schema.history.internal.kafka.bootstrap.servers"] = address
        for key, value in client.items():
            made.worker |= {key: value, f"producer.{key}": value}
            for role in ("producer", "consumer"):
                made.config[f"schema.history.internal.{role}.{key}"] = value
        return made

    return make


def assert_works(made):
    made.catch_up("--strict").ends()
    made.sql("INSERT INTO t VALUES (2)")
    made.catch_up().ends()
    assert changes(made.published("t")) == [("r", 1), ("c", 2)]


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [("SASL_PLAINTEXT", "PLAIN"), ("SASL_SSL", "SCRAM-SHA-256"), ("SASL_SSL", "SCRAM-SHA-512")],
)
def test_sasl(secured, protocol, mechanism):
    assert_works(secured(protocol, mechanism))


def test_client_certificate_in_a_file(secured, authority):
    assert_works(secured("SSL", ssl_keystore_location=authority.issue("file", "DNS:app")))


@pytest.mark.parametrize("kind", ["JKS", "PKCS12", "old"])
def test_javas_stores(secured, authority, kind):
    key_password = "the-keys-own" if kind == "JKS" else PASSWORD
    made = secured(
        "SSL",
        ssl_truststore_location=authority.trust_store("JKS" if kind == "JKS" else "PKCS12"),
        ssl_truststore_password=PASSWORD,
        ssl_keystore_location=authority.key_store(kind, key_password),
        ssl_keystore_password=PASSWORD,
        ssl_key_password=key_password,
    )
    assert_works(made)
    for store in ("truststore", "keystore"):
        wrong = made.start("--set", f"ssl.{store}.password=not-this-one")
        assert "not-this-one" not in wrong.ends(2, f"ssl.{store}.location", "its password").log


def test_host_name_is_verified_unless_that_is_turned_off(secured, broker):
    made = secured("SASL_SSL")
    by_name = ("--set", f"bootstrap.servers=localhost:{broker.ports['SASL_SSL']}")
    made.catch_up(*by_name).ends(1, "TLS with Kafka")
    for prefix in ("", "producer."):
        by_name += ("--set", f"{prefix}ssl.endpoint.identification.algorithm=")
    made.catch_up(*by_name).ends()


def test_password_is_read_again_from_its_provider(secured, broker, authority, tmp_path):
    entry = f'{SCRAM} required username="turning" password="${{dir:{tmp_path}:password}}";'
    made = secured("SASL_SSL", "SCRAM-SHA-512", sasl_jaas_config=entry)
    made.worker |= {
        "config.providers": "dir",
        "config.providers.dir.class": "DirectoryConfigProvider",
    }
    broker.set_scram_password("turning", "first")
    (tmp_path / "password").write_text("first")
    login = f"turning:${{file:{tmp_path}/password}}@127.0.0.1:{broker.ports['SASL_SSL']}"
    options = {"name": f"{made.name}_file", "to": f"kafka://{login}?ssl-ca={authority.certificate}"}
    run = made.stream()
    of_file = Pipeline(made.binwake, made.mysql, broker, made.name, options, in_file=True).stream()
    broker.set_scram_password("turning", "second")
    broker.stop()
    broker.start()
    made.sql("INSERT INTO t VALUES (2); CREATE TABLE u (id INT); INSERT INTO t VALUES (3)")
    run.until_logged("invalid credentials")
    of_file.until_logged("invalid credentials")
    (tmp_path / "password").write_text("second")
    run.until("the rows", lambda: len(made.published("t")) == 3)
    of_file.until("the rows", lambda: len(broker.read(f"{options['name']}.{made.name}.t")) == 3)
    run.stop()
    of_file.stop()


def test_pipelines_url_has_tls_and_sasl(pipeline, mysql, broker, authority):
    made = pipeline(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    at = {protocol: f"127.0.0.1:{port}" for protocol, port in broker.ports.items()}
    trust, store = f"ssl-ca={authority.certificate}", authority.issue("url", "DNS:app")
    by_name = f"kafka://app@localhost:{broker.ports['SASL_SSL']}?{trust}"
    urls = [
        f"kafka://app@{at['SASL_SSL']}?{trust}",
        f"kafka://app:{PASSWORD}@{at['SASL_PLAINTEXT']}?sasl-mechanism=plain",
        f"kafkas://{at['SSL']}?{trust}&ssl-cert={store}&ssl-key={store}",
        f"{by_name}&ssl-mode=verify_ca&sasl-mechanism=scram-sha-256",
    ]

    def catch_up(url, password=PASSWORD):
        made.options["to"] = url
        return made.catch_up(env={"KAFKA_PASSWORD": password})

    for number, url in enumerate(urls):
        made.sql(f"INSERT INTO t VALUES ({number})")
        catch_up(url).ends()
    assert changes(made.published("t")) == [("r", 0), ("c", 1), ("c", 2), ("c", 3)]
    (made.binwake.folder / "password").write_text(f"{PASSWORD}\n")
    of_file = urls[0].replace("app@", f"app:${{file:{made.binwake.folder}/password}}@")
    made.binwake("run", made.source, "--to", of_file, "--until-caught-up").ends()
    catch_up(by_name).ends(1, "TLS with Kafka")
    catch_up(f"kafkas://app@{at['SASL_SSL']}").ends(1, "TLS with Kafka")
    refused = catch_up(urls[0], "not-this-one").ends(1, "refused the login").log
    assert "not-this-one" not in refused


def test_strimzis_resources(connector, mysql, broker, authority, tmp_path):
    made = connector(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    for path, text in {
        "cluster-ca/ca.crt": authority.certificate.read_text(),
        "cluster-ca/old.crt": authority.make("old")[0].read_text(),
        "kafka-user/password": PASSWORD,
        "mysql/password": PASSWORD,
    }.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    address = f"127.0.0.1:{broker.ports['SASL_SSL']}"
    config = made.config | {
        "database.password": "${secrets:prod/mysql:password}",
        "schema.history.internal.kafka.bootstrap.servers": address,
    }
    (tmp_path / "connect.yaml").write_text(f"""\
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnect
spec:
  bootstrapServers: {address}
  tls:
    trustedCertificates:
      - {{secretName: cluster-ca, pattern: "*.crt"}}
  authentication:
    type: scram-sha-512
    username: app
    passwordSecret: {{secretName: kafka-user, password: password}}
  config:
    offset.storage.replication.factor: -1
    config.providers: secrets
    config.providers.secrets.class: io.strimzi.kafka.KubernetesSecretConfigProvider
---
kind: KafkaConnector
spec:
  config: {json.dumps(config)}
""")
    arguments = ("run", tmp_path / "connect.yaml", "--until-caught-up", "--strict")
    made.binwake(*arguments).ends(2, "secrets.directory")
    made.binwake(*arguments, "--set", f"secrets.directory={tmp_path}").ends()
    assert changes(made.published("t")) == [("r", 1)]


def test_client_certificate_in_the_config(secured, authority):
    authority.issue("inline", "DNS:app")
    key, chain = ((authority.folder / name).read_text() for name in ("inline.key", "inline.pem"))
    made = secured(
        "SSL",
        ssl_keystore_key=key.replace("\n", " "),
        ssl_keystore_certificate_chain=chain.replace("\n", " "),
    )
    assert_works(made)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_refused_login(secured, mechanism):
    run = secured("SASL_SSL", mechanism, password="not-this-one").start()
    assert "not-this-one" not in run.ends(1, "refused the login", "sasl.jaas.config").log


def test_broker_of_another_authority_is_refused(secured, tmp_path):
    other = Authority(tmp_path, "other")
    secured("SASL_SSL", ssl_truststore_location=other.certificate).start().ends(1, "TLS with Kafka")


def test_outage_is_waited_out(connector, mysql, broker):
    made = connector(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    run = made.stream()
    broker.stop()
    made.sql("INSERT INTO t VALUES (2); CREATE TABLE u (id INT); INSERT INTO u VALUES (1)")
    made.sql("INSERT INTO t VALUES (3)")
    run.until_logged("waiting for Kafka")
    broker.start()
    run.until("the checkpoint", lambda: made.offset()["gtids"] == mysql.executed_gtids())
    run.stop()
    assert changes(made.published("t")) == [("r", 1), ("c", 2), ("c", 3)]
    assert changes(made.published("u")) == [("c", 1)]


def test_delivery_timeout_keeps_the_checkpoint_behind(connector, mysql, broker):
    made = connector(mysql, broker)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    made.catch_up().ends()
    made.config["producer.override.delivery.timeout.ms"] = "5000"
    first = made.offset()
    run = made.stream()
    # Until it has opened the topic, it would wait for the broker and send nothing.
    made.sql("DELETE FROM t")
    run.until("a checkpoint", lambda: made.offset()["pos"] != first["pos"])
    before = made.offset()
    freeze(broker.process)
    try:
        made.sql("INSERT INTO t VALUES (2)")
        run.ends(1, "timed out", "sent again")
    finally:
        broker.process.send_signal(signal.SIGCONT)
    assert made.offset()["pos"] == before["pos"]
    made.catch_up().ends()
    assert changes(made.published("t"))[-1] == ("c", 2)


def test_url_without_the_brokers_tls_or_login_is_told_what_to_add(
    binwake, mysql, broker, authority
):
    at = {protocol: f"127.0.0.1:{port}" for protocol, port in broker.ports.items()}
    trust = f"?ssl-ca={authority.certificate}"
    advice = {
        f"kafka://{at['SASL_SSL']}": "needs TLS. Write kafkas://",
        f"kafka://{at['SASL_PLAINTEXT']}": "Write kafka://USER@HOST:PORT",
        f"kafkas://{at['SASL_SSL']}{trust}": "Write kafkas://USER@HOST:PORT",
        f"kafkas://{at['SASL_SSL']}": "Check the host, ssl-ca",
        f"kafka://app:wrong@{at['SASL_PLAINTEXT']}": "Check the user and the password",
    }
    runs = {
        url: binwake("run", mysql.url, "--to", url, "--name", f"p{number}")
        for number, url in enumerate(advice)
    }
    for url, run in runs.items():
        log = run.ends(1, advice[url]).log
        assert "security.protocol" not in log
        assert "ssl.ca.location" not in log
