"""debezium.version against those releases themselves, and a takeover from each."""

import re
from contextlib import ExitStack
from dataclasses import replace

import pytest

from lab.connect import Connect, worker_config
from lab.mysql import MySql
from lab.process import wait_for, write_properties
from lab.releases import RELEASE, RELEASES
from support.debezium import Debezium
from support.departures import with_departures
from support.differential import Comparison, run_both
from support.program import Program
from support.sql import script

pytestmark = [pytest.mark.slow, pytest.mark.only_if(RELEASE.name == "8.4")]

VERSIONS = {"1.9": "1.9.8.Final", "2.7": "2.7.4.Final", "3.6": "3.6.1.Final"}
SETTINGS = {
    "provide.transaction.metadata": "true",
    "skipped.operations": "none",
    "database.allowPublicKeyRetrieval": "true",
}
# What they get wrong is a departure, and binwake does not copy it.
FAULTS = {
    " SRID 4326": "",
    "INT(5) ZEROFILL": "INT(5) UNSIGNED ZEROFILL",
    "l BIT,": "l BIT(1),",
    "'a,b', ": "'a-b', ",
    "4, 'a,b')": "4, 'a-b')",
    " ON UPDATE CURRENT_TIMESTAMP(3)": "",
    "UNIQUE KEY by_m (m), ": "",
    "MODIFY name VARCHAR(40)": "MODIFY name VARCHAR(40) NOT NULL",
    "NOT NULL CHARACTER SET latin1": "CHARACTER SET latin1 NOT NULL",
    "CHANGE age years INT": "CHANGE age years INT NOT NULL DEFAULT 3",
    "TRUNCATE TABLE copy;": "",
    "CREATE VIEW names AS SELECT name FROM people;": "",
    "ANALYZE TABLE people;": "",
}


def without_faults(name):
    text = script(name)
    for fault, other in FAULTS.items():
        text = text.replace(fault, other)
    return re.sub(r"INSERT INTO zero_dates.*?;\n", "", text, flags=re.DOTALL)


def with_old_names(config):
    def old(key):
        key = key.replace("schema.history.internal", "database.history")
        return key.replace("topic.prefix", "database.server.name")

    return {old(key): value for key, value in config.items() if key != "skipped.operations"}


def with_oldest_departures(record):
    """1.9 cuts the zeros of every TIMESTAMP, and binwake then does the same."""
    value = with_departures(record).value
    zeros = rb'("(?:ts\d|now)":"[-\dT:]+)(?:\.0+|(\.\d*?)0*)Z'
    return replace(record, value=value and re.sub(zeros, rb"\1\2Z", value))


def without_the_second(record):
    """binwake has the commit's. 1.9 has the statement's start, or for DDL its own clock."""
    if record.value is None:
        return record
    millis = rb"\d+" if b'"ddl":' in record.value else rb"\d+000"
    value = re.sub(rb'"ts_ms":%s,"snapshot":"false"' % millis, b"", record.value)
    return replace(record, value=value)


@pytest.fixture(scope="module")
def comparisons(tmp_path_factory, kafka):
    folder = tmp_path_factory.mktemp("old")
    made = {}
    with ExitStack() as stack:
        # 1.9 cannot read a later one.
        mysql = stack.enter_context(MySql(folder / "mysql", release=RELEASES["8.0"]))
        program = stack.enter_context(Program(folder))
        for number, (version, full) in enumerate(VERSIONS.items()):
            worker = worker_config(kafka, f"old{version}")
            connect = stack.enter_context(Connect(folder / version, worker, debezium=full))
            adjusted = {"2.7": "avro", "3.6": "avro_unicode"}.get(version)
            settings = SETTINGS | ({"schema.name.adjustment.mode": adjusted} if adjusted else {})
            prefix = f"old-{version.replace('.', '_')}"
            each = Comparison(program, mysql, kafka, connect, prefix, number, settings)
            if version == "1.9":
                each.ours, each.theirs = with_old_names(each.ours), with_old_names(each.theirs)
            else:
                each.ours["debezium.version"] = version
            made[version] = each
        run_both(mysql, list(made.values()), without_faults)
        yield mysql, made


@pytest.mark.parametrize("version", VERSIONS)
def test_records_equal_that_releases(comparisons, version):
    allowances = (with_oldest_departures, without_the_second) if version == "1.9" else ()
    comparisons[1][version].assert_equal(*allowances)


def has_let_go(comparison):
    """Connect answers a deletion before the task has stopped."""
    name = comparison.theirs["name"]
    records = comparison.kafka.read(comparison.connect.config["status.storage.topic"])
    latest = {record.key.decode(): record.value or b"" for record in records}
    task = latest[f"status-task-{name}-0"]
    return not latest[f"status-connector-{name}"] and b"RUNNING" not in task


@pytest.mark.parametrize("version", VERSIONS)
def test_takeover_and_handback(comparisons, binwake, tmp_path, version):
    """Debezium then describes the new table as it would have itself."""
    mysql, each = comparisons[0], comparisons[1][version]
    prefix_key = "database.server.name" if version == "1.9" else "topic.prefix"
    config = {key: value for key, value in each.theirs.items() if "transforms" not in key}
    files = [
        write_properties(tmp_path / "worker.properties", each.connect.config),
        write_properties(tmp_path / "connector.properties", config),
    ]
    table = f"done.after_{version.replace('.', '_')}"
    mysql.script(f"CREATE TABLE {table} (id TINYINT PRIMARY KEY); INSERT INTO {table} VALUES (1)")
    wait_for("Connect to let go", lambda: has_let_go(each))
    run = binwake("run", *files, "--until-caught-up", "--set", f"debezium.version={version}")
    assert "snapshot" not in run.ends().log

    mysql.script(f"INSERT INTO {table} VALUES (2)")
    topic = f"{config[prefix_key]}.{table}"
    each.connect.add(config)
    each.await_theirs("row", lambda: len(each.kafka.read(topic)) == 2)
    each.connect.remove(config["name"])
    ours, theirs = (record.value.partition(b'"payload"') for record in each.kafka.read(topic))
    assert ours[0] == theirs[0]
    assert b'"after":{"id":2}' in theirs[2]


def test_compare_knows_the_oldest_times(comparisons, connector, kafka):
    made = connector(comparisons[0], kafka)
    theirs = Debezium(made, comparisons[1]["1.9"].connect)
    made.config = with_old_names(made.config)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    theirs.start()
    made.sql(
        "ALTER TABLE t ADD a INT; ALTER TABLE t ADD b INT; INSERT INTO t VALUES (1, SLEEP(1), 2)"
    )
    theirs.new_rows()
    (report,) = made.command("compare", "--json").ends(0).lines
    assert set(report["departures"]) == {
        "the time of the commit, where 1.9 has the statement's",
        "the time of a schema change, where 1.9 has its own clock's",
    }
