"""The broker and the folder that the trials of one part of the benchmark share."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.engines import BROKER_JVM, TUNED, Settings, Trial
from lab.kafka import Kafka
from lab.mysql import MySql

DEBEZIUM = "Debezium"
OURS = "binwake"


@dataclass(frozen=True)
class Stage:
    kafka: Kafka
    folder: Path
    runs: int
    programs: Sequence[str]

    @contextmanager
    def mysql(self) -> Iterator[MySql]:
        """A new server, so that each dataset has the log to itself."""
        folder = Path(tempfile.mkdtemp(prefix="mysql", dir=self.folder))
        options = ["--innodb-buffer-pool-size=1G", "--innodb-redo-log-capacity=1G"]
        with MySql(folder, options) as server:
            yield server
        shutil.rmtree(folder)

    def trial(
        self,
        mysql: MySql,
        settings: Settings = TUNED,
        tables: Sequence[str] = ("orders",),
        prefix: str = "",
    ) -> Trial:
        return Trial(mysql, self.kafka, self.folder, settings, tables, prefix)


@contextmanager
def open_stage(runs: int, with_debezium: bool) -> Iterator[Stage]:
    with (
        tempfile.TemporaryDirectory(prefix="binwake-bench-", dir="/var/tmp") as name,
        Kafka(Path(name) / "kafka", BROKER_JVM) as kafka,
    ):
        yield Stage(kafka, Path(name), runs, [DEBEZIUM, OURS] if with_debezium else [OURS])
