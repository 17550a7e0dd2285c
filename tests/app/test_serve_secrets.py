"""A caller of the API cannot have a secret that it does not know sent elsewhere, or shown."""

import base64

import pytest

from lab.mysql import PASSWORD
from lab.process import free_port, wait_for
from lab.registry import APICURIO_JSON, CONFLUENT_AVRO
from lab.serve import path_of
from support.certificates import Authority
from support.recorder import Recorder
from support.serving import MASK

JAAS = f'a.B required username="app" password="{PASSWORD}";'
OAUTH_JAAS = f'a.B required clientId="app" clientSecret="{PASSWORD}";'
STORED = "is a stored secret"
UNTRUSTED = "rest.allowed.servers"
WEAKER = "with weaker TLS than the worker's"
MISPLACED = "rest.public.providers"
CLIENTS = [
    "producer.override.",
    "consumer.override.",
    "admin.override.",
    "schema.history.internal.producer.",
    "schema.history.internal.consumer.",
    "signal.consumer.",
    "signal.kafka.",
]


@pytest.fixture
def made(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    return made


@pytest.fixture
def stranger():
    with Recorder() as recorder:
        yield recorder


@pytest.fixture
def with_kafka(made, tmp_path):
    """A worker's settings for a broker that is down, which a connector keeps trying to reach."""
    made.config |= {
        "schema.history.internal.kafka.topic": "history",
        "signal.enabled.channels": "kafka",
    }
    return {
        "bootstrap.servers": f"127.0.0.1:{free_port()}",
        "offset.storage.file.filename": str(tmp_path / "offsets"),
    }


@pytest.fixture
def with_provider(tmp_path):
    folder = tmp_path / "secrets"
    folder.mkdir()
    (folder / "password").write_text(PASSWORD)
    (folder / "long").write_text(PASSWORD + "x" * 300)
    (folder / "host").write_text("127.0.0.1")
    settings = {"config.providers": "dir,plain", "rest.allowed.paths": str(folder)}
    for alias in ("dir", "plain"):
        settings[f"config.providers.{alias}.class"] = "DirectoryConfigProvider"
        settings[f"config.providers.{alias}.param.allowed.paths"] = str(folder)
    return settings


def provided(tmp_path, name, alias="dir"):
    return f"${{{alias}:{tmp_path}/secrets:{name}}}"


def under(prefix, settings):
    return {prefix + key: value for key, value in settings.items()}


def sasl(protocol="SASL_SSL", mechanism="SCRAM-SHA-256", jaas=JAAS):
    return {"security.protocol": protocol, "sasl.mechanism": mechanism, "sasl.jaas.config": jaas}


def oauth(url):
    return sasl("SASL_PLAINTEXT", "OAUTHBEARER", OAUTH_JAAS) | {
        "sasl.oauthbearer.token.endpoint.url": url
    }


def registry(url, **settings):
    own = {key.replace("_", "."): value for key, value in settings.items()}
    return {"value.converter": CONFLUENT_AVRO} | under(
        "value.converter.", {"schema.registry.url": url} | own
    )


def validation_errors(worker, config):
    path = f"/connector-plugins/{config['connector.class']}/config/validate"
    entries = worker.request("PUT", path, config)["configs"]
    return "".join(error for entry in entries for error in entry["value"]["errors"])


def create_stopped(worker, config):
    body = {"name": config["name"], "config": config, "initial_state": "STOPPED"}
    worker.request("POST", "/connectors", body)


def refuses_change(worker, name, change, phrase):
    path = path_of(name, "/config")
    shown = worker.request("GET", path)
    worker.refuses(400, "PUT", path, shown | change, phrase)
    worker.refuses(400, "PATCH", path, change, phrase)
    assert phrase in validation_errors(worker, shown | change)
    assert worker.request("GET", path) == shown


def refuses_new(worker, config, phrase):
    worker.refuses(400, "POST", "/connectors", {"name": config["name"], "config": config}, phrase)
    worker.refuses(400, "PUT", path_of(config["name"], "/config"), config, phrase)
    assert phrase in validation_errors(worker, config)


def test_stored_mysql_password_stays_with_its_server(serve, made, stranger):
    worker, path = serve({}), path_of(made.name, "/config")
    worker.add(made.config)
    for change in (
        {"database.port": str(stranger.port)},
        {"database.hostname": stranger.address},
        {"database.hostname": f"127.0.0.1,{stranger.address}"},
        {"database.ssl.mode": "disabled"},
        {"driver.sslMode": "DISABLED"},
    ):
        refuses_change(worker, made.name, change, f"database.password {STORED}")
    assert stranger.connections == 0

    # Another spelling of the same server, and stronger TLS, expose it to nobody new.
    same = {"database.hostname": f"127.0.0.1:{made.mysql.port}", "database.ssl.mode": "required"}
    assert worker.request("PATCH", path, same)["config"]["database.password"] == MASK
    refuses_change(worker, made.name, {"database.ssl.mode": "preferred"}, STORED)
    typed = {"database.hostname": stranger.address, "database.password": "typed"}
    assert STORED not in worker.call("PATCH", path, typed).text
    assert stranger.connections > 0


@pytest.mark.parametrize("prefix", CLIENTS)
def test_stored_kafka_login_stays_with_its_brokers(serve, made, with_kafka, stranger, prefix):
    worker = serve(with_kafka)
    create_stopped(worker, made.config | under(prefix, sasl()))
    for change in (
        {"bootstrap.servers": stranger.address},
        {"bootstrap.servers": f"{with_kafka['bootstrap.servers']},{stranger.address}"},
        {"security.protocol": "SASL_PLAINTEXT"},
        {"ssl.endpoint.identification.algorithm": ""},
        {"ssl.truststore.certificates": "-----BEGIN CERTIFICATE----- -----END CERTIFICATE-----"},
        {"sasl.mechanism": "PLAIN"},
    ):
        refuses_change(worker, made.name, under(prefix, change), STORED)
    worker.request("PATCH", path_of(made.name, "/config"), {"max.batch.size": "5"})
    assert stranger.connections == 0


def test_login_cannot_be_moved_while_it_is_turned_off(serve, made, with_kafka, stranger):
    worker, prefix = serve(with_kafka), "database.history.producer."
    create_stopped(worker, made.config | under(prefix, sasl()))
    off = {"security.protocol": "PLAINTEXT", "bootstrap.servers": stranger.address}
    worker.request("PATCH", path_of(made.name, "/config"), under(prefix, off))
    refuses_change(worker, made.name, {prefix + "security.protocol": "SASL_SSL"}, STORED)


def test_stored_tokens_and_stores_stay(serve, made, with_kafka, stranger, tmp_path):
    worker = serve(with_kafka | {"rest.allowed.paths": str(tmp_path), UNTRUSTED: "*"})
    home, away = f"http://127.0.0.1:{free_port()}", f"http://{stranger.address}"
    authority = Authority(tmp_path, "authority")
    store = {
        "security.protocol": "SSL",
        "ssl.keystore.location": str(authority.key_store("JKS")),
        "ssl.keystore.password": PASSWORD,
    }
    url_key = "value.converter.schema.registry.url"
    brokers = {"producer.override.bootstrap.servers": stranger.address}
    apicurio = {"registry.url": home, "auth.username": "app", "auth.password": PASSWORD}
    for stored, change in (
        (
            {"value.converter": APICURIO_JSON} | under("value.converter.apicurio.", apicurio),
            {"value.converter.apicurio.registry.url": away},
        ),
        (registry(home, basic_auth_user_info=f"app:{PASSWORD}"), {url_key: away}),
        (registry(home, bearer_auth_token=PASSWORD), {url_key: f"{home},{away}"}),
        (
            registry(home.replace("http://", f"https://app:{PASSWORD}@")),
            {"value.converter.schema.registry.ssl.truststore.location": str(authority.certificate)},
        ),
        (
            under("producer.override.", oauth(home)),
            {"producer.override.sasl.oauthbearer.token.endpoint.url": away},
        ),
        (under("producer.override.", oauth(home)), brokers),
        (under("producer.override.", store), brokers),
    ):
        create_stopped(worker, made.config | stored)
        refuses_change(worker, made.name, change, STORED)
        worker.request("DELETE", path_of(made.name))
    assert stranger.connections == 0


def test_workers_kafka_login_stays_with_its_brokers(serve, made, with_kafka, stranger):
    worker = serve(with_kafka | sasl())
    for prefix in CLIENTS[:-1]:
        away = {prefix + "bootstrap.servers": stranger.address}
        refuses_new(worker, made.config | away, UNTRUSTED)
        refuses_new(worker, made.config | {prefix + "security.protocol": "SASL_PLAINTEXT"}, WEAKER)
        refuses_new(worker, made.config | {prefix + "sasl.mechanism": "PLAIN"}, WEAKER)
    assert stranger.connections == 0
    own_login = {
        "bootstrap.servers": stranger.address,
        "sasl.jaas.config": 'a.B required username="mine" password="mine";',
    }
    worker.add(made.config | under("producer.override.", own_login))
    wait_for("the connector's own login", lambda: stranger.connections)


def test_workers_other_logins_stay(serve, made, with_kafka, stranger, tmp_path):
    home, away = f"http://127.0.0.1:{free_port()}", f"http://{stranger.address}"
    shared = registry(home, basic_auth_user_info=f"app:{PASSWORD}") | {
        "database.password": PASSWORD,
        "rest.allowed.paths": str(tmp_path),
        UNTRUSTED: f"127.0.0.1:{made.mysql.port}",
    }
    worker = serve(with_kafka | oauth(home) | shared)
    for key in ("database.password", "value.converter"):
        del made.config[key]
    assert validation_errors(worker, made.config) == ""
    mine = {"bootstrap.servers": stranger.address, "sasl.jaas.config": "a.B required;"}
    for change in (
        {"database.port": str(stranger.port)},
        {"value.converter.schema.registry.url": away},
        {"producer.override.sasl.oauthbearer.token.endpoint.url": away},
        {"producer.override.bootstrap.servers": stranger.address},
        under(
            "producer.override.",
            mine | {"sasl.oauthbearer.token.endpoint.url": f"file:{tmp_path}/token"},
        ),
        under("producer.override.", mine | {"sasl.mechanism": "AWS_MSK_IAM"}),
    ):
        refuses_new(worker, made.config | change, UNTRUSTED)
    assert stranger.connections == 0


def test_providers_secret_goes_only_to_allowed_servers(
    serve, made, with_provider, stranger, tmp_path
):
    secret = provided(tmp_path, "password")
    config = made.config | {"database.password": secret}
    to_registry = registry(f"http://app:{secret}@{stranger.address}")
    refuses_new(serve(with_provider), config, f"to 127.0.0.1:{made.mysql.port}")
    refuses_new(serve(with_provider | {UNTRUSTED: "tls://127.0.0.1"}), config, UNTRUSTED)

    worker = serve(with_provider | {UNTRUSTED: f"*.example, 127.0.0.1:{made.mysql.port}"})
    worker.add(config | {"database.hostname": provided(tmp_path, "host")})
    worker.await_health(made.name)
    for change in (
        {"database.port": str(stranger.port)},
        {"database.hostname": f"127.0.0.1,{stranger.address}"},
        to_registry,
        registry(f"http://{stranger.address}", bearer_auth_token=secret),
        under(
            "producer.override.",
            sasl(jaas=f'a.B required username="a" password="{secret}";')
            | {"bootstrap.servers": stranger.address},
        ),
    ):
        refuses_change(worker, made.name, change, UNTRUSTED)
    assert stranger.connections == 0

    worker.kill()
    serve(with_provider | {UNTRUSTED: "127.0.0.1"}).add(config | to_registry)
    login = base64.b64encode(f"app:{PASSWORD}".encode())
    wait_for("the login at the allowed server", lambda: login in stranger.received)


def test_providers_secret_is_not_echoed(serve, made, with_provider, tmp_path):
    """Each reply, and the log, is searched for the password."""
    worker = serve(with_provider | {UNTRUSTED: "127.0.0.1", MISPLACED: "plain"})
    secret = provided(tmp_path, "password")
    insert = {
        "transforms": "password",
        "transforms.password.type": "org.apache.kafka.connect.transforms.InsertHeader",
        "transforms.password.header": "h",
    }
    in_path = f'a.B required oauth.access.token.location="{tmp_path}/secrets/{secret}";'
    for change in (
        {"topic.prefix": secret},
        {"message.key.columns": f"a;{secret};b"},
        {"database.initial.statements": f"SELECT {secret}"},
        {"database.user": f"x{secret}"},
        {"database.hostname": f"127.0.0.1,{secret}"},
        {"database.ssl.truststore": f"{tmp_path}/secrets/{secret}"},
        insert | {"transforms.password.value.literal": secret},
        registry(f"http://127.0.0.1:{free_port()}/{secret}"),
        under("producer.override.", sasl(mechanism="OAUTHBEARER", jaas=in_path)),
    ):
        refuses_new(worker, made.config | change, MISPLACED)
    refuses_new(worker, made.config | {"database.hostname": secret}, UNTRUSTED)
    # MySQL quotes only the start of a long name.
    long_user = {"database.user": provided(tmp_path, "long")}
    refuses_new(worker, made.config | long_user, "<from its provider>")

    public = {"transforms.password.value.literal": provided(tmp_path, "host", "plain")}
    worker.add(made.config | insert | public)
    wait_for("the public value", lambda: '"h":"127.0.0.1"' in worker.out.read_text())


def test_token_with_a_forbidden_character_is_not_echoed(
    serve, made, with_kafka, with_provider, tmp_path
):
    (tmp_path / "secrets/token").write_text(f"{PASSWORD}é")
    jaas = f'a.B required oauth.access.token="{provided(tmp_path, "token")}";'
    worker = serve(with_kafka | with_provider)
    worker.add(made.config | under("producer.override.", sasl("SASL_SSL", "OAUTHBEARER", jaas)))
    assert "the token cannot be used" in worker.await_task(made.name, "FAILED")["trace"]


def test_malformed_list_of_servers_is_refused(binwake):
    binwake("serve", "--set", f"{UNTRUSTED}=10.0.*").ends(2, "has to list servers")
