"""Fails unless long-lived workers keep flat, and lose nothing, under load and faults."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from lab.cache import old_kafka_libs
from lab.kafka import Kafka
from lab.mysql import MySql
from soak.faults import Faults
from soak.load import create_tables, writing
from soak.subject import Subject
from soak.verdict import HEAD, judge

SAMPLES_PER_FAULT = 10
SAMPLE_SECONDS = 0.5


def catch_up(mysql: MySql, subjects: Sequence[Subject]) -> None:
    gtids = mysql.executed_gtids()
    for subject in subjects:
        for connector in (subject.steady, subject.restarted):
            subject.await_position(connector, gtids)


def endure(faults: Faults, minutes: float) -> int:
    """Samples between the faults, once the connectors have caught up. Returns their count."""
    start, count = time.monotonic(), 0
    for name, fault in faults:
        if time.monotonic() - start > 60 * minutes:
            break
        count += 1
        fault()
        # So that the position to reach lies behind the fault.
        time.sleep(1)
        catch_up(faults.mysql, faults.subjects)
        for _ in range(SAMPLES_PER_FAULT):
            time.sleep(SAMPLE_SECONDS)
            for subject in faults.subjects:
                subject.sample()
        held = (
            "{:.1f} MiB, {} descriptors, {} threads".format(*each.samples[-1])
            for each in faults.subjects
        )
        print(f"{time.monotonic() - start:5.0f} s  {name:21} {'; '.join(held)}", flush=True)
    return count


def soak(folder: Path, minutes: float, seed: int) -> list[str]:
    # A killed Kafka 4.4 may leave a transaction open for good (KAFKA-20734).
    libs = old_kafka_libs()
    with MySql(folder / "mysql") as mysql, Kafka(folder / "kafka", libs=libs) as kafka:
        create_tables(mysql)
        with (
            Subject(folder, mysql, kafka, is_exact=False) as alone,
            Subject(folder, mysql, kafka, is_exact=True) as exact,
        ):
            subjects = [alone, exact]
            with writing(mysql):
                count = endure(Faults(mysql, kafka, subjects, seed), minutes)
            catch_up(mysql, subjects)
            verdicts = [judge(subject) for subject in subjects]
    print(f"\n{count} faults in {minutes:g} minutes, with seed {seed}\n\n{HEAD}")
    print("\n".join(line for line, _ in verdicts))
    return [fault for _, faults in verdicts for fault in faults]


def main() -> int:
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1, help="of the faults' order and lengths")
    options = parser.parse_args()
    if options.minutes <= 0:
        parser.error("--minutes has to be above 0")
    folder = Path(tempfile.mkdtemp(prefix="binwake-soak-"))
    print(f"The logs are under {folder}, which stays if the soak fails", flush=True)
    faults = soak(folder, options.minutes, options.seed)
    for fault in faults:
        print(f"FAILED: {fault}")
    if not faults:
        shutil.rmtree(folder)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
