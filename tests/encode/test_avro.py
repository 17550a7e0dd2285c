"""Avro with a real schema registry."""

import base64
import copy
import json
import re
import time

import pytest

from lab.connect import Connect, worker_config
from lab.mysql import PASSWORD
from lab.process import free_port, wait_for
from support.avro import decode, id_of, schema_of
from support.certificates import Authority
from support.chains import KAFKA, chain, step, unwrap
from support.debezium import Debezium
from support.registry_front import Front
from support.sql import script

pytest_plugins = ["support.replica_fixtures"]
pytestmark = pytest.mark.slow

LOGIN = "Basic " + base64.b64encode(f"app:{PASSWORD}".encode()).decode()
ROW = {
    "type": "record",
    "name": "Row",
    "fields": [
        {"name": "extra", "type": "string", "default": "none"},
        {"name": "v", "type": ["null", "string"], "default": None},
        {"name": "id", "type": "long"},
    ],
}


@pytest.fixture
def make(connector, mysql, kafka, registry):
    def with_row(**settings):
        made = connector(mysql, kafka, include_schema_changes="false")
        made.config |= registry.confluent(**settings)
        made.sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9)); INSERT INTO t VALUES (1, 'a')")
        return made

    return with_row


def topic_of(made):
    return f"{made.name}.{made.name}.t"


def records(made):
    return made.kafka.read(topic_of(made))


def rows(made, registry):
    return [decode(registry, record.value)["after"] for record in records(made)]


def versions(registry, subject):
    return registry.request("GET", f"/subjects/{subject}/versions")


def register(registry, subject, schema):
    body = {"schema": json.dumps(schema, indent=1)}
    return registry.request("POST", f"/subjects/{subject}/versions", body)["id"]


@pytest.mark.parametrize("transforms", [{}, chain(unwrap())])
def test_cascaded_delete_keeps_the_schemas_compatible(make, registry, name, transforms):
    made = make()
    made.config |= transforms
    made.sql(
        "CREATE TABLE c (id INT PRIMARY KEY, t INT, n INT NOT NULL, s CHAR(3) DEFAULT 'new',"
        " FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE); INSERT INTO c VALUES (5, 1, 6, 'a')"
    )
    made.catch_up().ends()
    topic = f"{name}.{name}.c"
    registry.request("PUT", f"/config/{topic}-value", {"compatibility": "BACKWARD"})
    made.sql("DELETE FROM t; INSERT INTO c VALUES (6, NULL, 7, 'b')")
    made.sql("ALTER TABLE c ADD w INT; UPDATE c SET w = 1")
    made.catch_up().ends()
    read, delete, *_ = made.kafka.read(topic)
    assert (delete.key, dict(delete.headers)["__binwake.derived"]) == (read.key, b"cascade")
    if not transforms:
        assert decode(registry, delete.value)["before"] == {"id": 5, "t": 1, "n": None, "s": None}
    assert len(versions(registry, f"{topic}-value")) == (2 if transforms else 3)


def test_rejected_schema_stops_the_stream_and_loses_nothing(make, registry):
    made = make()
    made.config["errors.tolerance"] = "all"
    made.catch_up().ends()
    subject = topic_of(made) + "-value"
    registry.request("PUT", f"/config/{subject}", {"compatibility": "BACKWARD"})
    made.sql("ALTER TABLE t ADD w INT; INSERT INTO t VALUES (2, 'b', 1)")
    made.sql("ALTER TABLE t MODIFY w TEXT; INSERT INTO t VALUES (3, 'c', 'x')")
    made.catch_up().ends(1, f"refuses to register a schema under {subject}", "ncompatible")
    assert [row["id"] for row in rows(made, registry)] == [1, 2]
    registry.request("PUT", f"/config/{subject}", {"compatibility": "NONE"})
    made.catch_up().ends()
    assert [row.get("w") for row in rows(made, registry)] == [None, 1, "x"]
    assert len(versions(registry, subject)) == 3


def test_registry_that_is_down_is_waited_for(make, registry):
    with Front(registry) as front:
        front.is_down = True
        made = make(schema_registry_url=f"http://127.0.0.1:{free_port()},{front.url}")
        made.start().until_logged("status 503").stop()
        run = made.start().until_logged("waiting for the schema registry")
        front.is_down = False
        run.until("the row", lambda: records(made))
        run.stop()
    assert rows(made, registry) == [{"id": 1, "v": "a"}]


def test_login_and_tls(make, registry, tmp_path):
    authority = Authority(tmp_path, "authority")
    with Front(registry, LOGIN, authority) as front:
        made = make(
            schema_registry_url=front.url,
            schema_registry_ssl_keystore_location=str(authority.issue("app", "DNS:app")),
        )
        made.catch_up().ends(1, "is not trusted")
        for part in ("key", "value"):
            store = f"{part}.converter.schema.registry.ssl.truststore"
            made.config[f"{store}.location"] = str(authority.trust_store("jks"))
            made.config[f"{store}.password"] = PASSWORD
        made.catch_up().ends(1, "does not allow this user")
        made.config |= {
            "key.converter.schema.registry.url": front.url.replace("//", f"//app:{PASSWORD}@"),
            "value.converter.basic.auth.credentials.source": "USER_INFO",
            "value.converter.basic.auth.user.info": f"app:{PASSWORD}",
        }
        made.catch_up("--strict").ends()
    assert rows(made, registry) == [{"id": 1, "v": "a"}]


def test_bearer_login_and_inline_stores(make, registry, tmp_path):
    authority = Authority(tmp_path, "authority")
    identity = authority.issue("app", "DNS:app").read_text()
    key, chain = (
        re.search(f"-----BEGIN {kind}.*-----END {kind}-----", identity, re.DOTALL)[0]
        for kind in ("PRIVATE KEY", "CERTIFICATE")
    )
    with Front(registry, f"Bearer {PASSWORD}", authority) as front:
        made = make(
            schema_registry_url=front.url,
            schema_registry_ssl_truststore_certificates=authority.certificate.read_text(),
            schema_registry_ssl_keystore_key=key.replace("\n", " "),
            schema_registry_ssl_keystore_certificate_chain=chain,
            bearer_auth_token=PASSWORD,
            bearer_auth_logical_cluster="lsrc-1",
            schema_registry_bearer_auth_identity_pool_id="pool-2",
        )
        assert ".bearer.auth" not in made.catch_up("--strict").ends().log
        assert front.last_headers["target-sr-cluster"] == "lsrc-1"
        assert front.last_headers["Confluent-Identity-Pool-Id"] == "pool-2"
    assert rows(made, registry) == [{"id": 1, "v": "a"}]


def test_url_of_something_else_is_named(make, registry):
    made = make(schema_registry_url=f"{registry.origin}/nothing")
    made.catch_up().ends(1, "does not answer as a schema registry")


def test_subject_strategies(make, registry):
    package = "io.confluent.kafka.serializers.subject."
    made = make(
        key_subject_name_strategy=package + "RecordNameStrategy",
        value_subject_name_strategy=package + "TopicRecordNameStrategy",
    )
    made.catch_up().ends()
    topic = topic_of(made)
    subjects = {each for each in registry.request("GET", "/subjects") if made.name in each}
    assert subjects == {f"{topic}.Key", f"{topic}-{topic}.Envelope"}


def test_equivalent_schema_keeps_its_id_and_nothing_is_registered_unasked(make, registry):
    made = make()
    made.config |= chain(unwrap()) | {"value.converter.auto.register.schemas": "false"}
    log = made.catch_up().ends(1, "may not register one").log
    ours = json.loads(log.partition("register this: ")[2].splitlines()[0])
    respelled = dict(reversed(ours.items())) | {"doc": "A row"}
    respelled["name"] = f"{respelled.pop('namespace')}.{ours['name']}"
    subject = topic_of(made) + "-value"
    number = register(registry, subject, respelled)
    register(registry, subject, ROW)
    made.catch_up("--set", "value.converter.auto.register.schemas=true").ends()
    assert [id_of(record.value) for record in records(made)] == [number]
    assert len(versions(registry, subject)) == 2


def test_latest_version_is_written_by_name(make, registry):
    made = make()
    made.config |= chain(unwrap()) | {
        "value.converter.auto.register.schemas": "false",
        "value.converter.use.latest.version": "true",
    }
    subject = topic_of(made) + "-value"
    made.catch_up().ends(1, f"has no subject {subject}")
    narrow = copy.deepcopy(ROW)
    del narrow["fields"][1]
    register(registry, subject, narrow)
    made.catch_up().ends(1, "it lacks the field v")
    register(registry, subject, ROW)
    made.catch_up().ends()
    (record,) = records(made)
    assert decode(registry, record.value) == {"extra": "none", "v": "a", "id": 1}
    assert schema_of(registry, record.value)["name"] == "Row"


@pytest.mark.parametrize(
    ("column", "wrong", "right"),
    [
        (
            "DATETIME(6)",
            {"type": "long", "logicalType": "timestamp-millis"},
            {"logicalType": "timestamp-micros"},
        ),
        (
            "DECIMAL(12,2)",
            {"type": "bytes", "logicalType": "decimal", "scale": 2, "precision": 4},
            {"precision": 12},
        ),
    ],
)
def test_latest_version_needs_the_same_unit_and_room(make, registry, column, wrong, right):
    made = make()
    made.sql(f"UPDATE t SET v = NULL; ALTER TABLE t MODIFY v {column}")
    made.config |= chain(unwrap()) | {
        "value.converter.auto.register.schemas": "false",
        "value.converter.use.latest.version": "true",
    }
    for status, kind in [(1, wrong), (0, wrong | right)]:
        schema = copy.deepcopy(ROW)
        schema["fields"][1]["type"] = ["null", kind]
        register(registry, topic_of(made) + "-value", schema)
        made.catch_up().ends(status, *["the field v has another type"] * status)
    assert len(records(made)) == 1


def test_float_default_that_avro_has_respelled_is_the_same_schema(make, registry):
    made = make()
    made.sql("ALTER TABLE t ADD f FLOAT NOT NULL DEFAULT 0.1")
    made.config |= chain(unwrap()) | {"value.converter.auto.register.schemas": "false"}
    log = made.catch_up().ends(1, "may not register one").log
    ours = log.partition("register this: ")[2].splitlines()[0]
    assert ":0.1" in ours
    subject = topic_of(made) + "-value"
    register(registry, subject, json.loads(ours.replace(":0.1", ":0.2")))
    made.catch_up().ends(1, "may not register one")
    respelled = json.loads(ours.replace(":0.1", ":0.10000000149011612"))
    registry.request("PUT", f"/config/{subject}", {"compatibility": "NONE"})
    number = register(registry, subject, respelled)
    made.catch_up().ends()
    assert [id_of(record.value) for record in records(made)] == [number]


def test_confluent_writes_bare_bytes_with_no_length(make):
    made = make()
    made.sql("DROP TABLE t; CREATE TABLE t (id BINARY(16) PRIMARY KEY, v BLOB NOT NULL)")
    made.sql("INSERT INTO t VALUES ('0123456789abcdef', REPEAT('v', 300))")
    made.config |= chain(
        unwrap(),
        step(f"{KAFKA}ExtractField$Key", field="id"),
        step(f"{KAFKA}ExtractField$Value", field="v"),
    )
    made.catch_up().ends()
    (record,) = records(made)
    assert (record.key[5:], record.value[5:]) == (b"0123456789abcdef", b"v" * 300)


def test_read_timeout_decides_when_a_slow_registry_is_given_up(make, registry):
    with Front(registry) as front:
        front.amend = lambda _: time.sleep(0.4)
        made = make(schema_registry_url=front.url, http_read_timeout_ms="100")
        log = made.catch_up().ends(0, "waiting for the schema registry").log
    assert "http.read.timeout.ms" not in log
    assert rows(made, registry) == [{"id": 1, "v": "a"}]


def test_half_a_surrogate_pair_stops_the_stream(make, registry):
    made = make()
    made.sql("ALTER TABLE t MODIFY v VARCHAR(9) CHARSET ucs2; UPDATE t SET v = x'D55C0061'")
    made.catch_up().ends()
    made.sql("UPDATE t SET v = x'D55CD8000061'")
    made.catch_up().ends(1, "the field v holds half of a surrogate pair")
    assert rows(made, registry) == [{"id": 1, "v": "한a"}]


def test_name_that_avro_forbids_says_what_to_set(make, registry):
    made = make()
    made.sql("ALTER TABLE t CHANGE v `a b` TEXT")
    made.catch_up().ends(1, '"a b"', "field.name.adjustment.mode=avro")
    made.catch_up("--set", "field.name.adjustment.mode=avro").ends()
    assert rows(made, registry) == [{"id": 1, "a_b": "a"}]


def test_apply_reads_avro(new_replica, kafka, registry):
    replica = new_replica(
        kafka,
        field_name_adjustment_mode="avro",
        bigint_unsigned_handling_mode="precise",
        boolean_handling_mode="integer",
    )
    replica.made.config |= registry.confluent(ignore_default_for_nullables="true")
    replica.sql(f"{script('types_schema')}SET @base = 0;\n{script('types_rows')}")
    replica.catch_up().ends()
    replica.sql("ALTER TABLE integers CHANGE i `an int` BIGINT")
    replica.sql("UPDATE integers SET id = id + 50, `an int` = 5; DELETE FROM texts LIMIT 1")
    replica.catch_up().ends()
    replica.assert_equal()


def test_compare_and_takeover_beside_debezium(connector, mysql, kafka, registry, tmp_path, name):
    def subjects():
        names = [each for each in registry.request("GET", "/subjects") if name in each]
        return {each: versions(registry, each) for each in names}

    with Connect(tmp_path / "connect", worker_config(kafka, name), has_avro=True) as connect:
        made = connector(mysql, kafka, topic_creation_default_partitions="3")
        made.config |= registry.apicurio_as_confluent() | {
            "topic.creation.default.replication.factor": "1"
        }
        made.sql("CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(5,2) DEFAULT 1, b BLOB)")
        theirs = Debezium(made, connect)
        theirs.start()
        made.sql("INSERT INTO t VALUES (1, 1.5, 'a'), (2, NULL, NULL); DELETE FROM t WHERE id = 2")
        made.sql("ALTER TABLE t ADD w FLOAT; UPDATE t SET w = 0.1")
        wait_for("Debezium's records", lambda: len(records(made)) == 5)
        theirs.stop()
        before = subjects()
        (line,) = made.command("compare", "--json").ends().lines
        assert (line["equal"], len(line["departures"])) == (4, 1)
        lossy = ("--set", "value.converter.ignore.default.for.nullables=false")
        (line,) = made.command("compare", "--json", *lossy).ends().lines
        assert (line["equal"], line["departures"]) == (6, {})
        other = made.command("compare", "--set", "decimal.handling.mode=string", *lossy).ends(1)
        assert "4 differ" in other.out

        made.sql("UPDATE t SET w = 0.2")
        made.catch_up().ends()
    *_, debeziums, ours = [r for r in records(made) if decode(registry, r.key) == {"id": 1}]
    assert (ours.key, id_of(ours.value)) == (debeziums.key, id_of(debeziums.value))
    assert decode(registry, ours.value)["after"]["w"] == pytest.approx(0.2)
    assert subjects() == before


def test_workers_register_and_write_what_the_stream_does(make, registry):
    made = make()
    made.sql("ALTER TABLE t ADD day DATE NOT NULL DEFAULT '2030-01-01', ADD filling TEXT")
    made.catch_up().ends()
    days = {id: "0000-00-00" if id == 700 else "2030-01-02" for id in range(2, 2000)}
    values = ",".join(f"({id}, 'v', '{day}', REPEAT('x', 500))" for id, day in days.items())
    made.sql(f"SET sql_mode = ''; INSERT INTO t VALUES {values}")
    made.catch_up(env={"BINWAKE_WORKERS": "3"}).ends()
    published = records(made)
    assert [row["id"] for row in rows(made, registry)] == [1, *days]
    first, second = id_of(published[0].value), id_of(published[-1].value)
    assert [id_of(record.value) for record in published] == [first] * 699 + [second] * 1300
    assert len(versions(registry, topic_of(made) + "-value")) == 2
