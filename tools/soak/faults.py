"""What is done to the servers and the connectors."""

import random
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import pymysql

from lab.kafka import Kafka
from lab.mysql import USER, MySql
from lab.process import Server
from lab.serve import path_of
from soak.load import DATABASE
from soak.subject import Subject


class Faults:
    def __init__(self, mysql: MySql, kafka: Kafka, subjects: Sequence[Subject], seed: int) -> None:
        self.mysql = mysql
        self.kafka = kafka
        self.subjects = subjects
        self.random = random.Random(seed)

    def __iter__(self) -> Iterator[tuple[str, Callable[[], None]]]:
        """Round after round of them all, so that early and late have the same mix."""
        kinds: dict[str, Callable[[], None]] = {
            "MySQL killed": lambda: self.kill(self.mysql),
            "MySQL stalled": lambda: self.stall(self.mysql),
            "connections killed": self.kill_connections,
            "broker killed": lambda: self.kill(self.kafka),
            "broker stalled": lambda: self.stall(self.kafka),
            "connectors restarted": self.restart,
            "connectors paused": self.pause,
            "snapshots asked for": self.snapshot,
        }
        while True:
            yield from self.random.sample(list(kinds.items()), len(kinds))

    def kill(self, server: Server) -> None:
        server.kill()
        server.start()

    def stall(self, server: Server) -> None:
        assert server.process is not None
        server.process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(self.random.uniform(3, 15))
        finally:
            server.process.send_signal(signal.SIGCONT)

    def kill_connections(self) -> None:
        listing = f"SELECT id FROM information_schema.processlist WHERE user = '{USER}'"
        for (number,) in self.mysql.query(listing):
            # It may have closed meanwhile.
            with suppress(pymysql.OperationalError):
                self.mysql.query(f"KILL {number}")

    def restart(self) -> None:
        for subject in self.subjects:
            subject.request("POST", path_of(subject.restarted, "/restart?includeTasks=true"))

    def pause(self) -> None:
        for subject in self.subjects:
            subject.request("PUT", path_of(subject.restarted, "/pause"))
            subject.await_state(subject.restarted, "PAUSED")
        time.sleep(self.random.uniform(1, 5))
        for subject in self.subjects:
            subject.request("PUT", path_of(subject.restarted, "/resume"))

    def snapshot(self) -> None:
        for subject in self.subjects:
            subject.request(
                "POST", path_of(subject.steady, "/snapshot"), {"tables": [f"{DATABASE}.stock"]}
            )
