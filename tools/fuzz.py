"""Runs the libFuzzer targets side by side. Usage: make fuzz [FUZZ_SECONDS=600]"""

import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lab.binwake import ROOT
from lab.cache import cache_dir
from lab.mysql import MySql

SCRIPTS = sorted((ROOT / "tests" / "cases").glob("*.sql"))
SEED_BYTES_MAX = 4096
GTID_EVENTS = (33, 42)


def transactions_of(log: bytes) -> Iterator[bytes]:
    """In the form that events_fuzz takes."""
    group = b""
    place = 4
    while place < len(log):
        kind, size = struct.unpack_from("<xxxxBxxxxI", log, place)
        body = log[place + 19 : place + size - 4][:SEED_BYTES_MAX]
        if kind in GTID_EVENTS:
            yield group
            group = b""
        group += struct.pack("<BH", kind, len(body)) + body
        place += size


def event_seeds() -> list[bytes]:
    typed = [(ROOT / "tests/sql" / f"types_{part}.sql").read_text() for part in ("schema", "rows")]
    with tempfile.TemporaryDirectory() as folder, MySql(Path(folder)) as mysql:
        mysql.script("CREATE DATABASE typed; USE typed; SET @base = 0;\n" + "".join(typed))
        mysql.script("SET GLOBAL binlog_row_metadata = FULL")
        for name in ("partial-json", "compressed-transactions", "tagged-gtids", "xa-rollback"):
            mysql.script((ROOT / "tests/cases" / f"{name}.sql").read_text())
        logs = [path.read_bytes() for path in mysql.data.glob("mysql-bin.0*")]
    return [group for log in logs for group in transactions_of(log)]


def seeds() -> dict[str, list[bytes]]:
    document = bytes.fromhex("0001000e000b0001000c0c00610162")
    return {
        "events_fuzz": event_seeds(),
        "json_fuzz": [struct.pack("<H", len(document)) + document + b"\0\3$.a\2\4\1"],
        "ddl_fuzz": [re.sub(rb"(?<!;)\n(?= |\))", b"", path.read_bytes()) for path in SCRIPTS],
        "avro_fuzz": [
            b'{"type":"record","name":"R","fields":[{"name":"a","type":["null","string"]},'
            b'{"name":"b","type":{"type":"map","values":"double"}}]}\0\2\2x\0'
        ],
        "gtid_fuzz": [b"3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:tag:7,0-1-5"],
        "config_fuzz": [path.read_bytes() for path in (ROOT / "examples").glob("*.*")]
        + [b"mysql://u:p%40@[::1]:3306/d?ssl-mode=required", b"2030-01-02T09:30:00.5+09:00"],
    }


def start(target: str, inputs: list[bytes], seconds: str) -> "subprocess.Popen[bytes]":
    corpus = cache_dir() / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(inputs):
        (corpus / f"seed-{number}").write_bytes(data[:SEED_BYTES_MAX])
    build = ROOT / "build" / "fuzz"
    limits = [f"-max_total_time={seconds}", "-malloc_limit_mb=256", "-timeout=30"]
    with (build / f"{target}.log").open("wb") as log:
        return subprocess.Popen([build / target, *limits, corpus], cwd=build, stderr=log)


def main() -> int:
    running = {target: start(target, inputs, sys.argv[1]) for target, inputs in seeds().items()}
    failed = [target for target, process in running.items() if process.wait() != 0]
    for target in running:
        log = ROOT / "build" / "fuzz" / f"{target}.log"
        last_line = log.read_text(errors="replace").splitlines()[-1]
        print(f"{target}: {f'FAILED, see {log}' if target in failed else last_line}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
