"""What transforms and masks do beyond giving Debezium's records: refusals, errors and secrets."""

import base64
import json

import pytest

from support.chains import DEBEZIUM, KAFKA, STRING, chain, outbox, step, topics, unwrap

SECRET = "4111-1111"


def values(run, ending=".t"):
    return [line["value"] for line in run.lines if line["topic"].endswith(ending)]


def small_outbox(**settings):
    fields = {"table_field_event_key": "id", "table_field_event_payload": "v"}
    return outbox(route_by_field="v", **fields, **settings)


@pytest.fixture
def make(connector, mysql):
    def with_table(settings, kafka=None):
        made = connector(mysql, kafka, include_schema_changes="false")
        made.config |= settings
        made.sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(300))")
        return made

    return with_table


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        (chain(step(DEBEZIUM + "Filter", language="jsr223.groovy")), "runs a script"),
        (chain(step(DEBEZIUM + "ContentBasedRouter")), "route.by.field"),
        (chain(step("com.shop.MyMaskField")), f"nearest by name is {KAFKA}MaskField$Key"),
        (chain(step(KAFKA + "Cast")), "Cast$Key or $Value"),
        (chain(step(KAFKA + "ReplaceField$Value", exlude="v")), "The nearest is exclude"),
        (chain(step(KAFKA + "RegexRouter", regex="(a", replacement="b")), "not a regular expr"),
        (chain(step(KAFKA + "RegexRouter", regex="(a)", replacement="$2")), "names none of"),
        (chain(step(KAFKA + "Cast$Value", spec="v:text")), 'has "v:text"'),
        (chain(step(DEBEZIUM + "TimezoneConverter", converted_timezone="../x")), "Asia/Seoul"),
        (
            chain(step(KAFKA + "TimestampConverter$Value", target_type="string", format="ww")),
            "does not have the letter w",
        ),
        (chain(unwrap(predicate="p")), "which predicates does not list"),
        ({"transforms": "unwrap"}, "transforms.unwrap.type is missing"),
        ({"converters": "c", "c.type": "com.shop.Dates"}, "time.precision.mode"),
        ({"column.mask.with.some.chars": "a"}, "is none of"),
        ({"value.converter": "io.confluent.connect.protobuf.ProtobufConverter"}, "Protobuf"),
        ({"value.converter": "io.confluent.connect.json.JsonSchemaConverter"}, "JSON Schema"),
        ({"key.converter": "com.amazonaws.services.schemaregistry.AWSKafkaAvroConverter"}, "Glue"),
        (
            {
                "value.converter": "io.apicurio.registry.utils.converter.AvroConverter",
                "value.converter.apicurio.registry.id-handler": "com.shop.Ids",
            },
            "has only DefaultIdHandler",
        ),
    ],
)
def test_refused_at_start(offline_connector, settings, phrase):
    offline_connector(**settings).catch_up().ends(2, phrase)


@pytest.mark.sanitizers
def test_row_that_a_transform_cannot_take_stops_until_it_is_skipped(make):
    made = make(chain(unwrap(), step(KAFKA + "Cast$Value", spec="v:int32")))
    made.catch_up().ends()
    made.sql(f"INSERT INTO t VALUES (1, '1'); INSERT INTO t VALUES (2, '{SECRET}'), (3, '3')")
    run = made.catch_up().ends(1, "Cast cannot turn a string in the field v into int32")
    assert values(run) == [{"id": 1, "v": 1}]
    assert SECRET not in run.log
    assert values(made.catch_up("--set", "errors.tolerance=all").ends()) == [{"id": 3, "v": 3}]


def test_skip_covers_only_the_field_that_cast_stopped_at(make):
    made = make(chain(unwrap(), step(KAFKA + "Cast$Value", spec="v:int32")))
    made.catch_up().ends()
    made.sql("ALTER TABLE t ADD w TEXT; INSERT INTO t VALUES (1, 'a', 'b'), (2, '2', '2')")
    made.catch_up().ends(1, "in the field v into int32")
    made.command("offsets", "skip", "--yes").ends()
    made.catch_up("--set", "transforms.t1.spec=w:int32").ends(1, "in the field w into int32")
    assert values(made.catch_up().ends(0, "1 so far")) == [{"id": 2, "v": 2, "w": "2"}]


def test_transform_that_meets_a_schema_change_asks_for_a_predicate(make):
    made = make(chain(step(KAFKA + "ExtractField$Key", field="id")))
    made.config["include.schema.changes"] = "true"
    made.sql("INSERT INTO t VALUES (1, 'a')")
    made.catch_up().ends(1, "there is no field id", "transforms.t0.predicate")
    run = made.catch_up("--set", "errors.tolerance=all").ends(0, "leaves records out")
    assert [line["key"] for line in run.lines] == [1]


def test_unknown_field_to_add_is_left_out_with_a_warning(make):
    made = make(chain(unwrap(add_fields="op,tabel")))
    made.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    run = made.catch_up().ends()
    assert values(run)[0] == {"id": 1, "v": "a", "__op": "r"}
    assert run.log.count("finds no field tabel") == 1


def test_masked_value_and_salt_are_in_no_message(make, kafka):
    made = make({"column.mask.hash.v2.SHA-256.with.salt.pepper": r".*\.v"}, kafka)
    made.config |= {"message.key.columns": r".*\.t:v", "producer.max.request.size": "2000"}
    made.sql("ALTER TABLE t ADD big TEXT")
    made.sql(f"INSERT INTO t VALUES (1, '{SECRET}', REPEAT('x', 3000))")
    log = made.catch_up().ends(1).log
    assert SECRET not in log
    assert not any(SECRET.encode() in each.value for each in kafka.read(f"{made.name}-history"))
    log = made.catch_up("--set", "column.mask.hash.SHA-7.with.salt.pepper=x").ends(2, "SHA-7").log
    assert "pepper" not in log


def test_mask_wins_over_a_propagated_type(make):
    made = make({"column.propagate.source.type": ".*", "column.mask.with.3.chars": r".*\.v"})
    made.sql(f"INSERT INTO t VALUES (1, '{SECRET}')")
    assert [each["after"]["v"] for each in values(made.catch_up().ends())] == ["***"]


def test_hiding_transform_that_is_not_listed_is_refused(offline_connector):
    made = offline_connector(transforms_hide_type=KAFKA + "MaskField$Value")
    made.catch_up().ends(2, "transforms.hide")


@pytest.mark.parametrize(
    "settings",
    [
        {"column.mask.hash.SHA-256.pepper": "a"},
        {"column.mask.hash.SHA-256.withsalt.pepper": "a"},
        {"column.hash.SHA-256.with.salt.pepper": "a"},
    ],
)
def test_mistake_around_a_salt_does_not_show_it(offline_connector, settings):
    assert "pepper" not in offline_connector(**settings).catch_up().ends(2, "<salt>").log


def test_masked_key_is_not_in_logged_notifications(make):
    hashed = {"column.mask.hash.v2.SHA-256.with.salt.x": r".*\.k"}
    made = make(hashed | {"notification.enabled.channels": "log"})
    made.sql(f"CREATE TABLE u (k CHAR(9) PRIMARY KEY); INSERT INTO u VALUES ('{SECRET}')")
    made.catch_up().ends()
    run = made.stream()
    made.command("snapshot", "--table", f"{made.name}.u").ends()
    run.until_logged("maximum_key").stop()
    assert SECRET not in run.log


def test_skip_passes_one_row_whose_key_is_hidden(make):
    mask = step(KAFKA + "MaskField$Value", fields="id")
    made = make(chain(unwrap(), mask, step(KAFKA + "Cast$Value", spec="v:int32")))
    made.sql("INSERT INTO t VALUES (1, 'x'), (2, 'x'), (3, '3')")
    for _ in range(2):
        made.catch_up().ends(1, "a snapshot's row #")
        made.command("offsets", "skip", "--yes").ends()
    assert values(made.catch_up().ends(0, "2 so far")) == [{"id": 0, "v": 3}]


def test_failing_tombstone_leaves_the_rows_other_records(make):
    rewrite = unwrap(delete_tombstone_handling_mode="rewrite-with-tombstone")
    made = make(chain(rewrite, step(KAFKA + "ValueToKey", fields="v")))
    made.catch_up().ends()
    made.sql("INSERT INTO t VALUES (1, 'a'); UPDATE t SET id = 2; DELETE FROM t")
    assert len(values(made.catch_up().ends(1, "RecordIsTombstone"))) == 1
    rest = values(made.catch_up("--set", "errors.tolerance=all").ends())
    assert [(each["id"], each["__deleted"]) for each in rest] == [
        (1, "true"),
        (2, "false"),
        (2, "true"),
    ]


def test_row_cannot_route_itself_into_the_history(make, kafka, name):
    made = make(chain(unwrap(route_by_field="v")), kafka)
    made.sql(f"INSERT INTO t VALUES (1, '{name}-history')")
    made.catch_up().ends(1, "holds the connector's own state")


def test_outbox_partition_that_is_missing_stops_the_stream(make, kafka, name):
    made = make(chain(small_outbox(table_fields_additional_placement="id:partition")), kafka)
    made.sql(f"INSERT INTO t VALUES (0, '{name}'), (7, '{name}')")
    made.catch_up().ends(1, f"partition 7 of the topic outbox.event.{name}, whose last is 0")


def test_recover_leaves_an_outbox_alone_when_another_topic_is_lost(make, kafka, name):
    router, _ = small_outbox()
    made = make(chain((router, topics(r".*\.t"))), kafka)
    made.sql(
        f"INSERT INTO t VALUES (1, '{name}'); CREATE TABLE u LIKE t; INSERT INTO u VALUES (1, '')"
    )
    made.catch_up().ends()
    kafka.delete(f"{name}.{name}.u")
    kafka.create(f"{name}.{name}.u")
    made.command("recover", "--yes").ends()
    made.catch_up().ends()
    assert len(kafka.read(f"{name}.{name}.u")) == len(kafka.read(f"outbox.event.{name}")) == 1


def test_truncation_keeps_characters_whole(make):
    made = make({"column.truncate.to.2.chars": r".*\.v"})
    made.sql("INSERT INTO t VALUES (1, 'a😀'), (2, '😀a'), (3, '\"\\n\\t')")
    assert [each["after"]["v"] for each in values(made.catch_up().ends())] == ["a", "😀", '"\n']


def test_old_delete_settings_count(make):
    made = make(chain(unwrap(delete_handling_mode="rewrite", drop_tombstones="false")))
    made.catch_up().ends(0, "Debezium 3.7 ignores it")
    made.sql("INSERT INTO t VALUES (1, 'a'); DELETE FROM t")
    row = {"id": 1, "v": "a"}
    expected = [row | {"__deleted": "false"}, row | {"__deleted": "true"}, None]
    assert values(made.catch_up().ends()) == expected


def test_more_routes_than_plans_are_kept(make):
    made = make(chain(unwrap(route_by_field="v")))
    rows = [(number, f"to{number % 1500}") for number in range(3000)]
    made.sql("INSERT INTO t VALUES " + ",".join(map(repr, rows)))
    lines = made.catch_up().ends().lines
    assert [(line["value"]["id"], line["topic"]) for line in lines] == rows
    made.sql("INSERT INTO t VALUES (-1, 'no topic')")
    made.catch_up().ends(1, 'send a record to "no topic"')


@pytest.mark.parametrize(
    ("payload", "is_expanded"),
    [
        ('{"a": [{"b": {"x": 1}}, {"b": {"x": 2, "y": 3}, "c": "d"}]}', True),
        ('{"a": [1, "b"]}', False),
        ('{"a": 18446744073709551616}', False),
        ("[1]", False),
        ('{"a":' * 5000 + "1" + "}" * 5000, False),
    ],
    ids=["merged", "mixed", "huge", "array", "deep"],
)
def test_expanded_payload_loses_nothing(make, payload, is_expanded):
    fields = {"table_field_event_key": "id", "route_by_field": "v"}
    made = make(chain(outbox(table_expand_json_payload="true", **fields)))
    made.sql(f"ALTER TABLE t ADD payload TEXT; INSERT INTO t VALUES (1, 't', '{payload}')")
    (value,) = values(made.catch_up().ends())
    merged = {"a": [{"b": {"x": 1, "y": None}, "c": None}, {"b": {"x": 2, "y": 3}, "c": "d"}]}
    assert value == (merged if is_expanded else payload)


def test_outbox_time_that_kafka_refuses_says_what_to_set(make, kafka, name):
    made = make(chain(small_outbox(table_field_event_timestamp="at")), kafka)
    made.sql(f"ALTER TABLE t ADD at DATETIME; INSERT INTO t VALUES (1, '{name}', '2999-01-01')")
    made.catch_up().ends(1, f"outbox.event.{name} refuses a record's time", "after.max.ms")


def test_stdout_stays_json_under_other_converters(make):
    made = make(chain(unwrap(), step(KAFKA + "ExtractField$Value", field="b")))
    made.config["key.converter"] = STRING
    made.config["value.converter"] = "org.apache.kafka.connect.converters.ByteArrayConverter"
    made.sql("ALTER TABLE t ADD b BLOB; INSERT INTO t VALUES (1, '', x'00FF')")
    (line,) = made.catch_up().ends().lines
    assert (line["key"], base64.b64decode(line["value"])) == ("Struct{id=1}", b"\0\xff")


def test_recover_reads_the_table_behind_a_routed_topic(make, kafka, name):
    router = step(KAFKA + "RegexRouter", topics(r".*\.t"), regex=".*", replacement=f"{name}-all")
    made = make(chain(unwrap(), router), kafka)
    made.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    made.catch_up().ends()
    kafka.delete(f"{name}-all")
    kafka.create(f"{name}-all")
    made.catch_up().ends(1, "binwake recover")
    made.command("recover", "--yes").ends()
    made.catch_up().ends()
    assert [json.loads(each.value)["id"] for each in kafka.read(f"{name}-all")] == [1, 2]
    made.command("compare").ends(2, "takes no transforms")
