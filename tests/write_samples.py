"""Saves what today's binary stores, under tests/stored/RELEASE. Run it once for each release that
changes a format: scripts/python tests/write_samples.py"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from lab.kafka import Kafka
from lab.mysql import MySql
from lab.process import wait_for
from lab.serve import path_of
from support.program import Program
from support.replica import Target
from support.samples import APPLY_STATE, PROVIDERS, STORED, Samples, data_topic
from support.serving import Workers


def leave_a_snapshot_half_done(samples, made):
    made.command("snapshot", "--table", "shop.t", "--where", "id > 0", "--no-wait").ends()
    before = samples.kafka.count(data_topic(made))
    run = made.start("--set", "snapshot.max.rows.per.second=1")

    def rows():
        return len(run.lines) + samples.kafka.count(data_topic(made)) - before

    run.until("two rows", lambda: rows() >= 2)
    run.stop()
    assert rows() == 2, "the stop came too late. Remove the new folder, and try again"


def save_connectors(samples, rewind_point):
    in_sqlite, in_files, in_topics = map(samples.connector, ("sqlite", "files", "topics"))
    for made in (in_sqlite, in_files, in_topics):
        made.catch_up().ends()
        made.rewind(rewind_point, "--assume-stopped").ends()
        made.catch_up().ends()
        leave_a_snapshot_half_done(samples, made)
    samples.save_sqlite(in_sqlite.state_file)
    shutil.copyfile(samples.offset_file, samples.folder / samples.offset_file.name)
    shutil.copyfile(samples.history_file, samples.folder / samples.history_file.name)
    for topic in (f"{in_topics.name}-offset", f"{in_topics.name}-history", data_topic(in_topics)):
        samples.save_topic(topic)
    samples.save_sqlite(next(samples.state_folder.glob(f"{in_topics.name}.*.copy.sqlite")))


def save_positions(samples, target):
    made = samples.connector("applied")
    made.catch_up().ends()
    for source in (made, None):
        samples.apply(source, target).ends()
    for topic in (f"{made.name}-offset", f"{made.name}-history", data_topic(made)):
        samples.save_topic(topic)
    lines = []
    with target.connect() as connection:
        for table in ("apply_positions", "apply_history"):
            lines.append(target.query(f"SHOW CREATE TABLE {APPLY_STATE}.{table}")[0][1] + ";")
            for row in target.query(f"SELECT * FROM {APPLY_STATE}.{table}"):
                cells = tuple(each.decode() if isinstance(each, bytes) else each for each in row)
                lines.append(f"INSERT INTO {table} VALUES {connection.escape(cells)};")
    (samples.folder / "apply.sql").write_text("\n".join(lines) + "\n")


def add_connectors(samples, worker, made):
    """One that streams, and one that is stopped."""
    worker.add(samples.served_config(made))
    worker.await_health(made.name)
    stopped = samples.served_config(made) | {"name": "resting", "topic.prefix": "resting"}
    body = {"name": "resting", "config": stopped, "initial_state": "STOPPED"}
    worker.request("POST", "/connectors", body)
    wait_for(
        "a topic", lambda: worker.request("GET", path_of(made.name, "/topics"))[made.name]["topics"]
    )


def save_workers(samples, serve):
    solo = serve(PROVIDERS)
    add_connectors(samples, solo, samples.connector("solo"))
    solo.stop()
    samples.save_sqlite(solo.folder / "state/connectors.stdout.db")

    made = samples.connector("cluster")
    member = serve(samples.cluster_config(made))
    add_connectors(samples, member, made)
    slots = f"{made.name}-binwake-slots"
    reports = wait_for(
        "a report",
        lambda: [each for each in samples.kafka.read(slots) if b'"streaming"' in each.value],
    )
    samples.save_topic(slots, reports[:1])
    member.stop()
    for kind in ("config", "status", "offset", "history"):
        samples.save_topic(f"{made.name}-{kind}")


def write_samples(samples, target, serve):
    mysql = samples.mysql
    mysql.script("""CREATE DATABASE shop; USE shop;
        CREATE TABLE t (id INT PRIMARY KEY, size ENUM('s', 'l'));
        INSERT INTO t VALUES (1, 's'), (2, 'l'), (3, 's'), (4, 'l'), (5, 's')""")
    for kind in ("sqlite", "files", "topics", "applied"):
        samples.connector(kind).catch_up().ends()
    rewind_point = mysql.position()
    mysql.script("USE shop; ALTER TABLE t ADD note VARCHAR(9); INSERT INTO t VALUES (6, 'l', 'ü')")
    save_connectors(samples, rewind_point)
    save_positions(samples, target)
    save_workers(samples, serve)
    (samples.folder / "gtids.txt").write_text(mysql.executed_gtids() + "\n")


def main(scratch):
    with Program(scratch) as binwake:
        folder = STORED / binwake("--version").ends().out.split()[1]
        if folder.exists():
            sys.exit(f"{folder} is there, and later releases must open it. Raise the version first")
        folder.mkdir()
        with (
            MySql(scratch / "mysql") as mysql,
            Target(scratch / "target") as target,
            Kafka(scratch / "kafka") as kafka,
            Workers(scratch) as serve,
        ):
            samples = Samples(folder, binwake, mysql, kafka)
            os.environ |= samples.variables
            write_samples(samples, target, serve)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
