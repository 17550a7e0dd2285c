"""Apicurio's own framings, with its real registry."""

import base64
import json

import pytest

from lab.process import wait_for
from lab.registry import APICURIO_AVRO, CORE_API
from lab.serve import path_of, request
from support import apicurio
from support.chains import chain, unwrap

pytest_plugins = ["support.replica_fixtures"]
pytestmark = pytest.mark.slow

SECRET = "ada@secret.example"
TABLE = (
    "CREATE TABLE t (id INT PRIMARY KEY, mail TEXT NOT NULL) PARTITION BY RANGE (id)"
    " (PARTITION a VALUES LESS THAN (2), PARTITION b VALUES LESS THAN MAXVALUE);"
    f"INSERT INTO t VALUES (0, '{SECRET}'), (2, 'b'), (3, 'c')"
)
DROP_FIRST_ROW = "ALTER TABLE t TRUNCATE PARTITION a"


@pytest.fixture
def make(connector, mysql, kafka, registry):
    def with_rows(key, value=None):
        made = connector(mysql, kafka, include_schema_changes="false")
        made.config |= apicurio.settings(registry, key, value or key)
        made.sql(TABLE)
        return made

    return with_rows


def topic_of(made):
    return f"{made.name}.{made.name}.t"


def records(made):
    return made.kafka.read(topic_of(made))


def publish(made, sql):
    """Returns the new records."""
    count = len(records(made))
    made.sql(sql)
    made.catch_up().ends()
    return records(made)[count:]


def verify(made):
    return made.command("verify", made.mysql.url)


@pytest.mark.parametrize("framing", ["header", "long_content", "json"])
def test_deletes_name_their_schemas_and_verify_reads_them(make, registry, kafka, name, framing):
    def read(record, part):
        return apicurio.read(registry, framing, record, part).value

    made = make(framing)
    made.catch_up().ends()
    made.config["column.mask.with.3.chars"] = rf"{name}\.t\.mail"
    deleted, tombstone = publish(made, DROP_FIRST_ROW)
    assert read(deleted, "key") == read(tombstone, "key") == {"id": 0}
    # The registered schema allows no null in place of the hidden column.
    assert [read(deleted, "value")[field] for field in ("op", "before")] == ["d", None]
    assert tombstone.value is None
    assert not any(header.startswith("apicurio.value") for header, _ in tombstone.headers)

    del made.config["column.mask.with.3.chars"]
    verify(made).ends()
    made.sql("SET sql_log_bin = 0; DELETE FROM t WHERE id = 2")
    assert "1 extra" in verify(made).ends(1).out
    kept = records(made)[:-1]
    kafka.delete(topic_of(made))
    kafka.create(topic_of(made))
    kafka.write_records(topic_of(made), kept, with_headers=True)
    assert "1 key deleted" in made.command("recover", "--yes", "--snapshot").ends().out
    assert read(records(made)[len(kept)], "value")["before"] == {"id": 2, "mail": "b"}


def test_key_with_the_same_bytes_under_another_schema_gets_no_delete(make):
    made = make("header")
    made.catch_up().ends()
    gone, *live = [record.key for record in records(made)]
    publish(made, f"ALTER TABLE t MODIFY id BIGINT; {DROP_FIRST_ROW}")
    made.sql("ALTER TABLE t REMOVE PARTITIONING; ALTER TABLE t CHANGE id number BIGINT")
    made.catch_up().ends()
    made.snapshot("t", "--no-wait").ends()
    made.catch_up().ends()
    last = {record.key: record.value for record in records(made)}
    assert last[gone] is None
    assert all(last[key] for key in live)
    verify(made).ends()


@pytest.mark.parametrize(("old", "new"), [("long", "header"), ("header", "long"), ("json", None)])
def test_change_of_framing_deletes_no_live_row(make, registry, old, new):
    made = make(old)
    made.catch_up().ends()
    live = {record.key for record in records(made)[1:]}
    if new:
        made.config |= {
            f"{part}.converter.apicurio.registry.headers.enabled": str(new == "header")
            for part in ("key", "value")
        }
    else:
        made.config = {
            key: text for key, text in made.config.items() if "apicurio" not in key + text
        }
    news = publish(made, DROP_FIRST_ROW)
    assert not live & {record.key for record in news}
    assert [record.key for record in news if not record.value] in ([], [records(made)[0].key])


@pytest.mark.parametrize("framing", ["header", "json"])
def test_apply_and_the_sample_read_them(new_replica, kafka, registry, serve, framing):
    replica = new_replica(kafka)
    made = replica.made
    made.config |= apicurio.settings(registry, framing, framing)
    replica.sql(TABLE)
    replica.catch_up().ends()
    replica.sql("UPDATE t SET id = 5 WHERE id = 3; DELETE FROM t WHERE id = 2")
    replica.catch_up().ends()
    replica.assert_equal()

    worker = serve(made.worker | {"rest.sample.enable": "true"})
    worker.add(made.config)
    replica.sql("UPDATE t SET mail = 'e' WHERE id = 5")

    def sampled_keys():
        samples = worker.request("GET", path_of(made.name, "/sample"))["records"]
        return [json.loads(each["key"]) for each in samples if each["topic"] == topic_of(made)]

    worker.await_health(made.name)
    keys = wait_for("a sample", sampled_keys)
    assert {key.get("payload", key)["id"] for key in keys} == {0, 2, 3, 5}


def test_json_has_real_tombstones_and_only_values_that_fit_its_schema(make, name):
    made = make("json")
    made.config |= chain(unwrap(delete_tombstone_handling_mode="tombstone"))
    made.catch_up().ends()
    assert [record.value for record in publish(made, "DELETE FROM t WHERE id = 2")] == [None]
    made.sql("ALTER TABLE t ADD n BIGINT UNSIGNED; UPDATE t SET n = ~0")
    made.catch_up().ends(1, f"column {name}.t.n ", "bigint.unsigned.handling.mode")


def test_latest_version_in_a_group_with_references(make, registry, name):
    def register(artifact, schema, references=()):
        body = {"content": json.dumps(schema), "references": list(references)}
        headers = {
            "Content-Type": "application/create.extended+json",
            "X-Registry-ArtifactId": artifact,
            "X-Registry-ArtifactType": "AVRO",
        }
        path = f"{CORE_API}/groups/{name}/artifacts"
        return request(registry.origin, "POST", path, body, headers)["globalId"]

    made = make("header")
    made.config |= registry.apicurio(APICURIO_AVRO, f"artifact.group-id={name}") | chain(unwrap())
    made.config["value.converter.apicurio.registry.auto-register"] = "false"
    subject = topic_of(made) + "-value"
    made.catch_up().ends(1, f"has no subject {subject}")
    register("part", {"type": "record", "name": "Part", "fields": []})
    fields = [
        {"name": "mail", "type": "string"},
        {"name": "id", "type": "long"},
        {"name": "part", "type": ["null", "Part"], "default": None},
    ]
    reference = {"groupId": name, "artifactId": "part", "version": "1", "name": "Part"}
    number = register(subject, {"type": "record", "name": "Row", "fields": fields}, [reference])
    made.catch_up().ends()
    last = records(made)[-1]
    assert dict(last.headers)["apicurio.value.globalId"] == number.to_bytes(8)
    assert last.value == b"\x02c\x06\x00"
    assert registry.core_request("GET", f"/groups/{name}/artifacts")["count"] == 3


def test_rejected_schema_stops_the_stream_and_loses_nothing(make, registry):
    made = make("header")
    made.catch_up().ends()
    rules = f"/groups/default/artifacts/{topic_of(made)}-value/rules"
    registry.core_request("POST", rules, {"type": "COMPATIBILITY", "config": "BACKWARD"})
    made.sql("ALTER TABLE t ADD n INT NOT NULL; INSERT INTO t VALUES (4, 'd', 1)")
    made.catch_up().ends(1, "refuses to register a schema under", "ncompatible")
    registry.core_request("DELETE", rules)
    made.catch_up().ends()
    assert apicurio.read(registry, "header", records(made)[3], "key").value == {"id": 4}


def test_printed_headers_are_base64(connector, mysql, registry):
    made = connector(mysql, include_schema_changes="false")
    made.config |= apicurio.settings(registry, "header", "json")
    made.sql(TABLE)
    line = made.catch_up().ends().lines[-1]
    number = int.from_bytes(base64.b64decode(line["headers"]["apicurio.key.globalId"]))
    assert apicurio.schema_by_id(registry, "globalId", number)["name"] == "Key"
    assert line["value"]["payload"]["after"] == {"id": 3, "mail": "c"}
