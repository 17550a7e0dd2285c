"""The broker and the folder that the trials of one part of the benchmark share."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.engines import BROKER_JVM, TUNED, Settings, Trial
from lab.binwake import BINWAKE
from lab.kafka import Kafka
from lab.mysql import MySql

DEBEZIUM = "Debezium"
OURS = "binwake"
BASELINE = "Baseline"


@dataclass(frozen=True)
class Stage:
    kafka: Kafka
    folder: Path
    runs: int
    programs: Sequence[str]
    # The path of binwake, and that of another build to compare with.
    binaries: Mapping[str, str]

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
        program: str | None = None,
    ) -> Trial:
        binary = self.binaries.get(program or OURS, BINWAKE)
        return Trial(mysql, self.kafka, self.folder, settings, tables, prefix, binary)


@contextmanager
def open_stage(runs: int, with_debezium: bool, baseline: str = "") -> Iterator[Stage]:
    binaries = ({BASELINE: baseline} if baseline else {}) | {OURS: BINWAKE}
    programs = [DEBEZIUM, *binaries] if with_debezium else list(binaries)
    with (
        tempfile.TemporaryDirectory(prefix="binwake-bench-", dir="/var/tmp") as name,
        Kafka(Path(name) / "kafka", BROKER_JVM) as kafka,
    ):
        yield Stage(kafka, Path(name), runs, programs, binaries)
