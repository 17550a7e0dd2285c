"""Apicurio's framings: the settings for each, and a reader that asks the real registry."""

import io
import json
import re
from dataclasses import dataclass
from functools import cache

import fastavro

from lab.registry import APICURIO_AVRO, APICURIO_JSON
from support.avro import bare, inlined

NO_HEADERS = "headers.enabled=false"
CONTENT_IDS = "use-id=contentId"
FRAMINGS = {
    "header": [APICURIO_AVRO],
    "header_content": [APICURIO_AVRO, CONTENT_IDS],
    "long": [APICURIO_AVRO, NO_HEADERS],
    "long_content": [APICURIO_AVRO, NO_HEADERS, CONTENT_IDS],
    "short": [APICURIO_AVRO, NO_HEADERS, "as-confluent=true"],
    "json": [APICURIO_JSON],
}


def settings(registry, key, value):
    return {
        name: text
        for part, framing in [("key", key), ("value", value)]
        for name, text in registry.apicurio(*FRAMINGS[framing]).items()
        if name.startswith(part)
    }


@dataclass
class Part:
    id: int
    value: object
    # The schema and the value, for a comparison.
    text: bytes


@cache
def schema_by_id(registry, kind, number):
    return registry.core_request("GET", f"/ids/{kind}s/{number}")


def read(registry, framing, record, part):
    """`part` is "key" or "value". It fails unless that has exactly this framing."""
    data = getattr(record, part)
    if framing == "json":
        number, payload = re.fullmatch(rb'{"schemaId":(\d+),"payload":(.*)}', data).groups()
        schema = json.dumps(schema_by_id(registry, "globalId", int(number)))
        return Part(int(number), json.loads(payload), schema.encode() + payload)
    kind = "contentId" if framing.endswith("content") else "globalId"
    body = io.BytesIO(data)
    if framing.startswith("header"):
        headers = dict(record.headers)
        assert headers[f"apicurio.{part}.encoding"] == b"BINARY"
        number = int.from_bytes(headers[f"apicurio.{part}.{kind}"])
    else:
        assert body.read(1) == b"\0"
        number = int.from_bytes(body.read(4 if framing == "short" else 8))
    schema = inlined(schema_by_id(registry, kind, number), {})
    value = fastavro.schemaless_reader(body, bare(schema, []))
    assert not body.read()
    text = json.dumps(value, default=bytes.hex, separators=(",", ":"))
    return Part(number, value, (json.dumps(schema, sort_keys=True) + text).encode())
