"""Makes records comparable: blanks what depends on the run, and applies the listed departures.

Each departure is a line of docs/compatibility.md, and test_values.py has SELECT judge it.
"""

import json
import re
from dataclasses import replace

from lab.releases import RELEASE

PROCESSING_TIMES = rb'("op":"\w"),"ts_ms":\d+(?:,"ts_us":\d+,"ts_ns":\d+)?'
SOURCE_TIMES = rb'"ts_(ms|us|ns)":\d+'
STRING = rb'"(?:[^"\\]|\\.)*"'
TIMESTAMP_DIGITS = {b"ts2": 2, b"ts3": 3, b"ts6": 6, b"now": 3}


def is_snapshot(value):
    return re.search(rb'"snapshot":"(true|first|last)', value)


def is_unlogged(record):
    """Whether it is for a row that DDL has removed or brought. Debezium gives no such record."""
    is_derived = "__binwake.derived" in dict(record.headers)
    return is_derived or b'"snapshot":"incremental"' in (record.value or b"")


def without_run_details(record):
    headers = [(name, None if "runId" in name else text) for name, text in record.headers]
    return replace(record, value=value_without_run_details(record.value), headers=headers)


def value_without_run_details(value):
    if value is None:
        return None
    value = re.sub(rb'"version":"[^"]*","connector"', b'"version":"","connector"', value)
    value = re.sub(PROCESSING_TIMES, rb"\1", value)
    value = re.sub(rb'"ts_ms":\d+,"databaseName"', b'"databaseName"', value)
    if RELEASE.is_mariadb and b'"status":"BEGIN"' in value:
        # Debezium gives the time of the event before it.
        return re.sub(SOURCE_TIMES, b"", value)
    # A snapshot's source time is the time at which it was taken.
    return re.sub(SOURCE_TIMES, rb'"ts_\1":0', value) if is_snapshot(value) else value


def as_java_string(text):
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub(
        "[\U00010000-\U0010ffff]",
        lambda match: json.dumps(match[0])[1:-1].upper().replace("\\U", "\\u"),
        escaped,
    ).encode()


def keyless_last(records):
    """Java puts records that have no key in any partition, so their order is not compared."""
    keyless = sorted((record for record in records if not record.key), key=lambda r: r.value or b"")
    return [record for record in records if record.key] + [replace(r, partition=0) for r in keyless]


def with_departures(record):
    """What binwake is to give for one of Debezium's records."""
    return replace(record, value=value_with_departures(record.value))


def value_with_departures(value):
    if value is None or not is_snapshot(value):
        return value

    def compact_document(match):
        document = json.loads(match[1]).encode()
        compact = re.sub(b"(" + STRING + rb")| ", lambda part: part[1] or b"", document)
        return b'"j":' + as_java_string(compact.decode())

    def full_fraction(match):
        digits = (match[3] or b"").ljust(6, b"0")[: TIMESTAMP_DIGITS[match[1]]]
        return b'"%s":"%s.%sZ"' % (match[1], match[2], digits)

    if not RELEASE.is_mariadb:
        value = re.sub(rb'"j":(' + STRING + b")", compact_document, value)
    return re.sub(rb'"(ts2|ts3|ts6|now)":"([-\dT:]+)(?:\.(\d+))?Z"', full_fraction, value)
