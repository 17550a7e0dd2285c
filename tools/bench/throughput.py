"""Rows a second, for each program and ceiling by turns."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from bench import ceilings
from bench.datasets import Dataset
from bench.engines import Trial
from bench.measure import Result, time_command
from bench.stage import BASELINE, DEBEZIUM, OURS, Stage
from bench.workloads import STREAM, Workload
from lab.mysql import MySql

PRODUCER = "librdkafka alone"
DUMP = "Bare dump"
TAIL = "binwake tail"
BASELINE_TAIL = "Baseline tail"
MYSQLBINLOG = "mysqlbinlog -v"


@dataclass
class Throughput:
    stage: Stage
    # By workload, and then by program.
    results: dict[str, dict[str, list[Result]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list))
    )

    def measure(self, dataset: Dataset, workloads: Sequence[Workload]) -> None:
        with self.stage.mysql() as mysql:
            dataset.prepare(mysql)
            turns = self._plan_turns(mysql, dataset, workloads)
            print(f"Writing {dataset.rows:,} rows", file=sys.stderr)
            start = mysql.position()
            dataset.write(mysql, dataset.rows)
            for workload, program, trial in turns:
                self._take_turn(workload, program, trial, dataset.rows)
            self._read_log(workloads[0].title, mysql, start, dataset.rows)

    def _plan_turns(
        self, mysql: MySql, dataset: Dataset, workloads: Sequence[Workload]
    ) -> list[tuple[Workload, str | None, Trial]]:
        """The first turn is not counted: in it the broker's JVM compiles its hot paths."""
        order: list[tuple[Workload, str | None]] = [(workloads[0], None)]
        for _ in range(self.stage.runs):
            order += [(each, program) for each in workloads for program in self.stage.programs]
        # One set of so many topics is all that the broker has room for.
        prefix = "shared" if len(dataset.tables) > 1 else ""
        turns = []
        for workload, program in order:
            trial = self.stage.trial(mysql, workload.settings, dataset.tables, prefix, program)
            if not workload.is_snapshot:
                trial.start_before_the_workload()
            turns.append((workload, program, trial))
        return turns

    def _take_turn(self, workload: Workload, program: str | None, trial: Trial, rows: int) -> None:
        result = trial.measure(trial.debezium() if program == DEBEZIUM else trial.binwake(), rows)
        if program is not None:
            self._note(workload.title, program, result)
        if program == OURS and workload.has_ceiling and BASELINE not in self.stage.programs:
            sample = self.stage.folder / f"{workload.title}.sample"
            if not sample.exists():
                ceilings.save_sample(trial, rows, sample)
            ceiling = trial.measure(ceilings.producer(trial, sample, rows), rows)
            self._note(workload.title, PRODUCER, ceiling)
        if (workload.title, program) == (STREAM, DEBEZIUM) and OURS not in self.results[STREAM]:
            began = time.monotonic()
            equal = trial.compare()
            print(f"compare: {equal:,} records equal, in {time.monotonic() - began:.0f} s\n")
        trial.discard()

    def _read_log(self, title: str, mysql: MySql, start: str, rows: int) -> None:
        tail = ["tail", f"{mysql.url}/shop", "--from", start, "--until-caught-up"]
        logs = [str(mysql.data / row[0]) for row in mysql.query("SHOW BINARY LOGS")]
        printer = [mysql.tool("mysqlbinlog"), "--no-defaults", "-v", *logs]
        for _ in range(self.stage.runs):
            self._note(title, DUMP, ceilings.run_dump(mysql, start, rows))
            for program, binary in self.stage.binaries.items():
                name = TAIL if program == OURS else BASELINE_TAIL
                self._note(title, name, time_command([binary, *tail], rows))
            if title == STREAM and BASELINE not in self.stage.programs:
                self._note(title, MYSQLBINLOG, time_command(printer, rows))

    def _note(self, title: str, program: str, result: Result) -> None:
        print(f"{title}, {program}: {result}", file=sys.stderr)
        self.results[title][program].append(result)
