"""A worker with two connectors, and what its process holds."""

import itertools
import json
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from lab.connect import JSON_CONVERTER, connector_config, worker_config
from lab.kafka import Kafka
from lab.mysql import MySql
from lab.process import wait_for
from lab.serve import Worker, path_of
from soak.load import DATABASE

_REPLICA_IDS = itertools.count(100)


class Holdings(NamedTuple):
    mib: float
    descriptors: int
    threads: int


class Rows(NamedTuple):
    written: int
    wrong: int
    repeated: int


class Subject(Worker):
    """Exactly once in a cluster of one, or else at least once on its own, with SQLite.

    Only one of its connectors is restarted and paused, since that would hide a leak in the other.
    """

    def __init__(self, folder: Path, mysql: MySql, kafka: Kafka, is_exact: bool) -> None:
        self.name = "exactly_once" if is_exact else "at_least_once"
        self.steady, self.restarted = f"{self.name}_steady", f"{self.name}_restarted"
        self.is_exact = is_exact
        self.mysql = mysql
        self.kafka = kafka
        self.samples: list[Holdings] = []
        config = {"key.converter": JSON_CONVERTER, "value.converter": JSON_CONVERTER}
        if is_exact:
            config = worker_config(kafka, self.name) | {"exactly.once.source.support": "enabled"}
        else:
            config["bootstrap.servers"] = kafka.address
            config["offset.storage.file.filename"] = str(folder / "offsets.dat")
        config |= {f"{part}.converter.schemas.enable": "false" for part in ("key", "value")}
        super().__init__(folder / self.name, config)

    def start(self) -> None:
        super().start()
        for connector in (self.steady, self.restarted):
            config = connector_config(self.mysql, self.kafka, connector, next(_REPLICA_IDS))
            if connector == self.restarted:
                config["column.exclude.list"] = f"{DATABASE}.ledger.pad"
            self.add(config | {"database.include.list": DATABASE})
            self.await_health(connector)

    def await_state(self, connector: str, state: str) -> None:
        path = path_of(connector, "/status")
        wait_for(state, lambda: self.request("GET", path)["connector"]["state"] == state)

    def await_position(self, connector: str, gtids: str) -> None:
        """Waits until the stored offset has come as far as these GTIDs of the one server."""

        def last_number(text: str) -> int:
            return int(text.replace(":", "-").rpartition("-")[2] or 0)

        def is_there() -> bool:
            time.sleep(0.2)
            reply = self.call("GET", path_of(connector, "/offsets"))
            offsets = reply.json["offsets"] if reply.status == 200 else []
            stored = offsets[0]["offset"].get("gtids", "") if offsets else ""
            return last_number(stored) >= last_number(gtids)

        wait_for(f"{connector} to catch up", is_there, 300)

    def sample(self) -> None:
        if self.process is None or self.process.poll() is not None:
            raise RuntimeError(f"{self.name} has ended")
        folder = Path(f"/proc/{self.process.pid}")
        kib = int((folder / "status").read_text().split("VmRSS:")[1].split()[0])
        descriptors, threads = (len(list((folder / each).iterdir())) for each in ("fd", "task"))
        self.samples.append(Holdings(kib / 1024, descriptors, threads))

    def compare_rows(self) -> Rows:
        """Replays the topics, as a read_committed consumer has them, against the tables."""
        written = wrong = repeated = 0
        connectors = (self.steady, self.restarted)
        for connector, table in itertools.product(connectors, ("ledger", "stock")):
            replayed = {}
            changes: Counter[tuple[int, int]] = Counter()
            for record in self.kafka.read(f"{connector}.{DATABASE}.{table}"):
                event = json.loads(record.value or "")
                row = event["after"]
                replayed[row["id"]] = row["amount"]
                changes[row["id"], row["amount"]] += event["op"] != "r"
            stored = dict(self.mysql.query(f"SELECT id, amount FROM {DATABASE}.{table}"))
            written += len(stored)
            wrong += len({key for key, _ in stored.items() ^ replayed.items()})
            repeated += sum(count > 1 for count in changes.values())
        return Rows(written, wrong, repeated)
