"""The configs that real Debezium and binwake both run. `@` stands for the topic prefix."""

from lab.connect import JSON_CONVERTER
from support.chains import DEBEZIUM, KAFKA, STRING, chain, only, outbox, step, topics, unwrap

ITEMS = topics(".*items")
ROWS = only("RecordIsTombstone", negate=True)
NO_SNAPSHOT = {"snapshot.mode": "no_data"}
ONLY_ITEMS = {"table.include.list": r"shop\.items", "include.schema.changes": "false"}
ONLY_OUTBOX = {"table.include.list": r"shop\.outbox"}
EVERY_TYPE = {"database.include.list": "typed", **NO_SNAPSHOT}
KEEP_NULLS = {
    "value.converter": JSON_CONVERTER,
    "value.converter.replace.null.with.default": "false",
}
# What Kafka's transforms do unasked.
AS_DEFAULT = {"replace_null_with_default": "true"}
NO_SCHEMAS = {"value.converter": JSON_CONVERTER, "value.converter.schemas.enable": "false"}


def value(name, when=None, **settings):
    return step(f"{KAFKA}{name}$Value", when, **settings)


def key(name, when=None, **settings):
    return step(f"{KAFKA}{name}$Key", when, **settings)


def rewrite(**settings):
    return unwrap(delete_tombstone_handling_mode="rewrite", **settings)


def timestamp(field, target, **settings):
    return value("TimestampConverter", field=field, target_type=target, **settings)


def zone(name, **settings):
    return step(DEBEZIUM + "TimezoneConverter", converted_timezone=name, **settings)


UNWRAPPING = {
    "unwrap": {"skipped.operations": "none", **chain(unwrap())},
    "unwrap_drop": {
        **NO_SCHEMAS,
        **chain(
            unwrap(delete_tombstone_handling_mode="drop"),
            step(KAFKA + "RegexRouter", regex=r"([^.]+)\.shop\.(?<t>.*)", replacement="$1-${t}"),
        ),
    },
    "unwrap_rewrite": {
        "provide.transaction.metadata": "true",
        **NO_SNAPSHOT,
        **chain(
            rewrite(
                add_fields="op,table,source.ts_ms:at,pos,snapshot,total_order,source.nothing",
                add_headers="op,db,source.row,transaction.id,query",
                add_headers_prefix="",
            )
        ),
    },
    "unwrap_both": {
        **KEEP_NULLS,
        **chain(
            unwrap(
                delete_tombstone_handling_mode="rewrite-with-tombstone",
                replace_null_with_default="false",
                add_headers="op",
                add_fields="op",
                add_fields_prefix="x_",
            )
        ),
    },
    "unwrap_route": {
        **ONLY_ITEMS,
        **chain(
            unwrap(delete_tombstone_handling_mode="delete-to-tombstone", route_by_field="kind"),
            step(KAFKA + "RegexRouter", regex="(.*)", replacement="@.$1"),
        ),
    },
    "unwrap_changed": {
        **ONLY_ITEMS,
        **chain(
            step(
                DEBEZIUM + "ExtractChangedRecordState",
                header_changed_name="changed",
                header_unchanged_name="same",
            ),
            unwrap(drop_fields_header_name="same"),
        ),
    },
    "unwrap_types": {
        **EVERY_TYPE,
        "bigint.unsigned.handling.mode": "precise",
        "value.converter": JSON_CONVERTER,
        "value.converter.decimal.format": "NUMERIC",
        **chain(unwrap()),
    },
}

ROUTING = {
    "logical": chain(
        step(
            DEBEZIUM + "ByLogicalTableRouter",
            topic_regex=r"(.*)orders_\d",
            topic_replacement="$1orders",
        )
    ),
    "logical_keys": chain(
        step(
            DEBEZIUM + "ToLogicalTopicRouter",
            topic_regex=r"(.*)\.orders_\d",
            topic_replacement="$1.all-orders",
            key_field_regex=r".*_(\d)",
            key_field_replacement="shard$1",
            schema_name_adjustment_mode="avro",
        ),
        step(
            DEBEZIUM + "ByLogicalTableRouter",
            topic_regex=r"(.*)\.(items|keyless)",
            topic_replacement="$1.rest",
            key_enforce_uniqueness="false",
        ),
    ),
    "filters": {
        "provide.transaction.metadata": "true",
        "header.converter": STRING,
        **chain(
            step(KAFKA + "Filter", only("HasHeaderKey", name="__debezium.oldkey")),
            step(KAFKA + "Filter", topics(".*keyless")),
            step(
                KAFKA + "RegexRouter", only("RecordIsTombstone"), regex=".*", replacement="@.gone"
            ),
            step(KAFKA + "InsertHeader", ROWS, header="app", value_literal="shop"),
            step(KAFKA + "InsertHeader", header="number", value_literal="1.50"),
        ),
    },
}

OUTBOX = {
    "outbox": {**ONLY_OUTBOX, **chain(outbox(route_topic_replacement="@.${routedByValue}"))},
    "outbox_expanded": {
        **ONLY_OUTBOX,
        "key.converter": STRING,
        **chain(
            outbox(
                route_topic_replacement="@.${routedByValue}",
                table_expand_json_payload="true",
                route_tombstone_on_empty_payload="true",
                table_field_event_timestamp="at",
                table_fields_additional_placement="type:header:kind,version:header,part:partition",
            )
        ),
    },
    "outbox_envelope": {
        **ONLY_OUTBOX,
        **chain(
            outbox(
                route_by_field="aggregatetype",
                route_topic_regex="(?<all>.).*",
                route_topic_replacement="@.${all}",
                table_field_event_key="id",
                table_field_event_id="version",
                table_expand_json_payload="true",
                table_json_payload_null_behavior="optional_bytes",
                table_json_payload_empty_array_behavior="optional_string",
                table_fields_additional_placement="type:envelope:kind,nothing:envelope",
                table_field_additional_missing="ignore",
            )
        ),
        **NO_SCHEMAS,
    },
    "outbox_bytes": {
        **ONLY_OUTBOX,
        "value.converter": "io.debezium.converters.BinaryDataConverter",
        "value.converter.delegate.converter.type": JSON_CONVERTER,
        "value.converter.delegate.converter.type.schemas.enable": "false",
        **chain(
            outbox(route_topic_replacement="@.${routedByValue}", table_field_event_payload="body")
        ),
    },
}

FIELDS = {
    "keys": {
        "key.converter": STRING,
        **chain(
            rewrite(),
            step(KAFKA + "ValueToKey", ITEMS, fields="id,kind,price"),
            key("ExtractField", topics(r".*orders_\d"), field="id"),
            value("ReplaceField", exclude="note,photo", renames="name:title,ddl:sql"),
            value("InsertField", static_field="app!", static_value="shop", topic_field="topic"),
            value("InsertField", ITEMS, partition_field="partition", timestamp_field="at?"),
            value("SetSchemaMetadata", ITEMS, schema_name="com.shop.Item", schema_version="7"),
        ),
    },
    "masks": {
        **ONLY_ITEMS,
        **KEEP_NULLS,
        "header.converter": JSON_CONVERTER,
        **chain(
            unwrap(replace_null_with_default="false", delete_tombstone_handling_mode="drop"),
            value("MaskField", fields="name,stock,weight", replace_null_with_default="false"),
            value("HeaderFrom", fields="kind,place", headers="k,p", operation="copy", **AS_DEFAULT),
            value("MaskField", fields="digits,made", replacement="17", **AS_DEFAULT),
            value("HeaderFrom", fields="note,price", headers="n,c", operation="move", **AS_DEFAULT),
            key("ReplaceField", include="id", renames="id:item"),
            key("InsertField", static_field="app", static_value="shop"),
        ),
    },
    "casts": {
        **ONLY_ITEMS,
        "time.precision.mode": "connect",
        **chain(
            rewrite(),
            value(
                "HeaderFrom",
                fields="price,made,day,photo,place",
                headers="a,b,c,d,e",
                operation="copy",
            ),
            value(
                "Cast",
                spec="id:string,stock:int8,price:float64,weight:int32,digits:int64,sold:boolean,"
                "photo:string,day:int64,made:string,exact:float64,name:boolean",
            ),
            value("Cast", spec="price:string,sold:float32,digits:int16"),
            key("ExtractField", field="id"),
            key("Cast", spec="int64"),
        ),
    },
    "times": {
        **ONLY_ITEMS,
        **chain(
            rewrite(),
            timestamp("made", "string", format="EEE, d MMM yy hh:mm:ss.SSS a 'o''clock' XXX"),
            timestamp("exact", "Timestamp", unix_precision="microseconds"),
            timestamp("exact", "Time"),
            timestamp("seen", "Date", format="yyyy-MM-dd'T'HH:mm:ssX"),
            timestamp("seen", "string", format="yyyyMMdd D EEEE MMMM z Z"),
            timestamp("said", "unix", format="dd MMM yyyy hh:mm:ss a Z", unix_precision="seconds"),
        ),
    },
    "flatten": {
        **NO_SNAPSHOT,
        "provide.transaction.metadata": "true",
        **chain(value("Flatten", delimiter="_"), key("Flatten")),
    },
    "bytes": {
        **ONLY_ITEMS,
        "value.converter": "org.apache.kafka.connect.converters.ByteArrayConverter",
        **chain(value("ExtractField", field="after.photo", field_syntax_version="V2")),
    },
    "zones": {"database.include.list": "shop", **chain(zone("Europe/Berlin"))},
    "zones_listed": {
        **ONLY_ITEMS,
        **NO_SNAPSHOT,
        **chain(
            zone("+05:30", include_list="source:items:after.made,items:source.ts_ms"),
            zone("America/New_York", exclude_list="topic:@.shop.items:made"),
        ),
    },
}

COLUMNS = {
    "columns": {
        "column.mask.with.4.chars": r"shop\.items\.(kind|size)",
        "column.mask.hash.SHA-256.with.salt.pepper": r"shop\.items\.(name|note),.*\.aggregateid",
        "column.mask.hash.v2.MD5.with.salt.pepper": r"shop\.items\.digits,shop\.outbox\.payload",
        "column.truncate.to.3.chars": r"shop\.items\.(said|photo|seen),shop\.outbox\.(body|type)",
        "column.propagate.source.type": r"shop\.items\.(price|made)",
        "field.name.adjustment.mode": "avro",
        "schema.name.adjustment.mode": "avro",
        "converters": "flags",
        "flags.type": "io.debezium.connector.binlog.converters.TinyIntOneToBooleanConverter",
    },
    "columns_unicode": {
        "field.name.adjustment.mode": "avro_unicode",
        "schema.name.adjustment.mode": "avro_unicode",
        "converters": "flags",
        "flags.type": "io.debezium.connector.binlog.converters.TinyIntOneToBooleanConverter",
        "flags.selector": r"shop\.items\.level",
        "flags.length.checker": "false",
    },
    "columns_described": {
        **EVERY_TYPE,
        "datatype.propagate.source.type": ".*",
        "include.schema.comments": "true",
    },
}

JSON_VARIANTS = UNWRAPPING | ROUTING | OUTBOX | FIELDS | COLUMNS

NAMES = {"field.name.adjustment.mode": "avro", "schema.name.adjustment.mode": "avro"}
AVRO_VARIANTS = {
    "avro": {**NAMES, "provide.transaction.metadata": "true", "skipped.operations": "none"},
    "avro_types": {**EVERY_TYPE, "bigint.unsigned.handling.mode": "precise"},
    "avro_connect": {
        **EVERY_TYPE,
        "time.precision.mode": "connect",
        "include.schema.comments": "true",
        **chain(unwrap(), key("ExtractField", topics(".*typed.*"), field="id")),
    },
    "avro_fields": {
        **ONLY_ITEMS,
        **chain(
            value("ExtractField", field="after"), step(KAFKA + "ValueToKey", ROWS, fields="id")
        ),
    },
}

EVERY_KIND = {**AVRO_VARIANTS["avro"], "heartbeat.interval.ms": "60000"}
REWRITTEN = {**ONLY_ITEMS, **chain(rewrite(add_headers="op"))}
# Each has the framing of its keys, that of its values, and its other settings.
APICURIO_VARIANTS = {
    "apicurio_headers": ("header", "header", EVERY_KIND),
    "apicurio_json": ("json", "json", EVERY_KIND),
    "apicurio_prefixes": ("short", "long", REWRITTEN),
    "apicurio_content": ("header_content", "long_content", AVRO_VARIANTS["avro_fields"]),
    "apicurio_json_row": (
        "header",
        "json",
        {**REWRITTEN, "value.converter.decimal.format": "NUMERIC"},
    ),
}
