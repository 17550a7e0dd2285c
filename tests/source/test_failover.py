"""Another server, a restarted one, a reset or purged log, and a change of gtid_mode."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from lab.mysql import PASSWORD
from lab.releases import RELEASE
from support.connector import changes, next_changes
from support.proxy import Proxy
from support.replicas import await_replica, control, new_server, promote, replicate
from support.sql import numbers

pytestmark = pytest.mark.slow

MYSQL_ONLY = pytest.mark.only_if(not RELEASE.is_mariadb)
TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)"


@pytest.fixture
def pair(request, front_end, either, tmp_path):
    """A connector that knows a source and its replica, which cuts its row events smaller."""
    with (
        new_server(tmp_path, 1) as source,
        new_server(tmp_path, 2, "--read-only", "--binlog-row-event-max-size=1024") as replica,
    ):
        replicate(replica, source)
        if front_end == "pipeline":
            made = either(source, request.getfixturevalue("kafka"))
            made.source = f"{source.url},127.0.0.1:{replica.port}/{made.name}"
        else:
            made = either(source, database_hostname=f"127.0.0.1, 127.0.0.1:{replica.port}")
        made.sql(TABLE)
        yield made, source, replica


def insert(made, *ids):
    made.sql("".join(f"INSERT INTO t (id) VALUES ({each});" for each in ids))


def created(*ids):
    return [("c", each) for each in ids]


def events_of(made, run):
    return made.published("t") if made.kafka else made.printed(run, "t")


def await_rows(made, run, count):
    run.until(f"{count} rows", lambda: len(events_of(made, run)) >= count)
    return changes(events_of(made, run))


@pytest.mark.parametrize(
    "front_end", [pytest.param("connector", marks=pytest.mark.short), "pipeline"]
)
def test_replica_that_is_behind_is_waited_for_and_then_promoted(pair):
    made, source, replica = pair
    run = made.stream()
    await_replica(replica, source)
    control(replica, "STOP")
    insert(made, 1)
    made.sql("ALTER TABLE t ADD w INT FIRST")
    insert(made, 2)
    await_rows(made, run, 2)
    source.kill()
    run.until_logged("a replica that is behind")

    source.start()
    control(replica, "START")
    await_replica(replica, source)
    source.kill()
    promote(replica)
    made.mysql = replica
    insert(made, 3, 4)
    assert await_rows(made, run, 4) == created(1, 2, 3, 4)
    run.stop()
    insert(made, 5)
    rest = events_of(made, made.catch_up().ends())[4 if made.kafka else 0 :]
    assert [event["after"] for event in rest] == [{"w": None, "id": 5, "v": None}]
    assert run.log.count("snapshot done") == 1


def test_tail_and_apply_go_on_from_the_next_host_of_their_url(pair, binwake, mysql, name):
    made, source, replica = pair
    mysql.add_user(name, "ALL")
    url = f"{source.url},127.0.0.1:{replica.port}/{name}"
    target = ("--to", f"mysql://{name}:{PASSWORD}@127.0.0.1:{mysql.port}")
    tail = binwake("tail", url).until_streaming()
    apply = binwake("apply", url, *target).until_logged("snapshot done")

    def copied():
        return [number for (number,) in mysql.query(f"SELECT id FROM {name}.t ORDER BY id")]

    insert(made, 1)
    await_replica(replica, source)
    source.kill()
    promote(replica)
    made.mysql = replica
    insert(made, 2)
    assert changes(tail.until_lines(2)) == created(1, 2)
    apply.until("both rows", lambda: copied() == [1, 2])
    apply.stop()
    insert(made, 3)
    binwake("apply", url, *target, "--until-caught-up").ends()
    assert copied() == [1, 2, 3]


def test_definition_is_looked_up_in_the_new_servers_own_log(pair):
    made, source, replica = pair
    made.catch_up().ends()
    await_replica(replica, source)
    unlogged = f"SET sql_log_bin = 0; USE {made.name}; CREATE TABLE a LIKE t; CREATE TABLE b LIKE t"
    source.script(unlogged + "; FLUSH LOCAL BINARY LOGS" * 10)
    replica.script(unlogged)
    # The first lookup notes this ALTER, at a place past the end of the replica's log.
    made.sql("INSERT INTO a (id) VALUES (1); ALTER TABLE b ADD w INT")
    run = made.start()
    run.until("the first table's row", lambda: made.printed(run, "a"))
    await_replica(replica, source)
    source.kill()
    promote(replica)
    made.mysql = replica
    made.sql("INSERT INTO b (id) VALUES (2)")
    run.until("the second table's row", lambda: made.printed(run, "b"))
    run.stop()
    assert changes(made.printed(run, "b")) == created(2)


def test_diverged_server_is_refused_by_its_gtids(pair):
    made, source, replica = pair
    made.catch_up().ends()
    await_replica(replica, source)
    promote(replica)
    insert(made, 1)
    assert next_changes(made) == created(1)
    missing = source.executed_gtids()
    made.mysql = replica
    insert(made, 2, 3)
    only_replica = ["--set", f"database.hostname=127.0.0.1:{replica.port}"]
    which = [] if RELEASE.is_mariadb else [missing.split(":")[0], "will not get them"]
    assert made.catch_up(*only_replica).ends(1, *which, "Do one of these").lines == []

    # With the other one listed second, that is found.
    made.config["database.hostname"] = f"127.0.0.1:{replica.port},127.0.0.1:{source.port}"
    made.mysql = source
    insert(made, 4)
    assert next_changes(made) == created(4)


def test_checkpoint_inside_a_transaction_holds_on_the_replica(pair):
    made, source, replica = pair
    rows = 20_000
    made.config["offset.flush.interval.ms"] = "0"
    made.catch_up().ends()
    made.sql(f"INSERT INTO t SELECT n, REPEAT('x', 100) FROM {numbers(rows)}")
    run = made.start(stdout=subprocess.PIPE)
    with run.process.stdout as pipe:
        first = [json.loads(pipe.readline())["value"]["after"]["id"] for _ in range(rows // 2)]
        run.kill()
    assert "binwake_partly" in made.offset()
    await_replica(replica, source)
    source.kill()

    rest = [number for _, number in next_changes(made)]
    assert rows // 4 < rest[0] <= first[-1] + 1
    assert rest == list(range(rest[0], rows + 1))
    assert "binwake_partly" not in made.offset()


@MYSQL_ONLY
def test_without_gtids_another_server_at_the_address_is_refused(connector, tmp_path):
    with (
        new_server(tmp_path, 1, gtids=False) as first,
        new_server(tmp_path, 2, gtids=False) as second,
        Proxy(first.port) as proxy,
    ):
        made = connector(first, database_port=str(proxy.port))
        made.sql(TABLE)
        second.script(
            f"CREATE DATABASE {made.name}; USE {made.name}; {TABLE}; INSERT INTO t (id) VALUES (1)"
        )
        run = made.start().until_streaming()
        proxy.target_port = second.port
        proxy.close(*proxy.sockets)
        run.ends(1, "another server now answers")
        assert made.catch_up().ends(1, "another server now answers").lines == []
        made.rewind("now").ends(1, "--new-server")


@pytest.mark.parametrize("gtids", [True, False])
def test_log_that_was_reset_and_has_grown_again_is_refused(connector, tmp_path, gtids):
    with new_server(tmp_path, 1, gtids=gtids) as mysql:
        made = connector(mysql)
        made.sql(TABLE)
        made.catch_up().ends()
        mysql.reset_log()
        insert(made, *range(20))
        assert made.catch_up().ends(1, "log was reset").lines == []


@MYSQL_ONLY
def test_reset_log_is_refused_after_a_purge_too(connector, own_mysql):
    made = connector(own_mysql)
    made.sql(TABLE)
    insert(made, 1, 2, 3)
    made.catch_up().ends()
    own_mysql.reset_log()
    insert(made, 10)
    own_mysql.purge()
    insert(made, *range(11, 20))
    assert made.catch_up().ends(1, "log was reset").lines == []


@MYSQL_ONLY
def test_open_xa_transaction_repeats_nothing_on_the_replica(pair):
    made, source, replica = pair
    made.catch_up().ends()
    made.sql("XA START 'x'; INSERT INTO t (id) VALUES (1); XA END 'x'; XA PREPARE 'x'")
    await_replica(replica, source)
    replica.script("CREATE DATABASE its_own")
    insert(made, 2, 3)
    assert next_changes(made) == created(2, 3)
    made.sql("XA COMMIT 'x'")
    await_replica(replica, source)
    source.kill()
    assert next_changes(made) == created(1)


def test_stream_resumes_after_a_crash_of_the_server(connector, own_mysql):
    made = connector(own_mysql)
    made.sql(TABLE)
    run = made.stream()
    for number in (1, 2):
        own_mysql.kill()
        run.until_logged("Trying again in 1000 ms", number)
        own_mysql.start()
        insert(made, number)
        assert await_rows(made, run, number) == created(*range(1, number + 1))


@MYSQL_ONLY
@pytest.mark.parametrize("key", ["includes", "excludes"])
def test_sources_of_a_multi_source_replica(connector, tmp_path, key):
    with (
        new_server(tmp_path, 1) as wanted,
        new_server(tmp_path, 2) as other,
        new_server(tmp_path, 3) as replica,
    ):
        for name, source in (("a", wanted), ("b", other)):
            replicate(replica, source, name)
        (uuid,) = (wanted if key == "includes" else other).query("SELECT @@server_uuid")[0]
        made = connector(wanted, database_port=str(replica.port), **{f"gtid_source_{key}": uuid})
        made.sql(TABLE)
        other.script(f"SET sql_log_bin = 0; CREATE DATABASE {made.name}; USE {made.name}; {TABLE}")
        await_replica(replica, wanted)
        made.catch_up().ends()

        def write(source, sql):
            source.script(f"USE {made.name}; {sql}")
            await_replica(replica, source)

        write(other, "INSERT INTO t (id) VALUES (1); ALTER TABLE t ADD w INT DEFAULT 7")
        write(wanted, "INSERT INTO t (id) VALUES (2)")
        events = made.printed(made.catch_up().ends(), "t")
        assert [event["after"] for event in events] == [{"id": 2, "v": None, "w": 7}]

        write(other, "INSERT INTO t (id) VALUES (3)")
        run = made.catch_up("--set", "gtid.source.filter.dml.events=false").ends()
        assert changes(made.printed(run, "t")) == created(3)

        made.catch_up("--set", f"database.port={wanted.port}").ends()

        # The loss of the other source's transactions is no gap, but they may hold DDL.
        write(other, "INSERT INTO t (id) VALUES (4); ALTER TABLE t MODIFY w INT FIRST")
        replica.purge()
        made.catch_up("--set", "gtid.source.filter.dml.events=false").ends(1, "purged")
        replica.script(
            f"SET gtid_next = '{wanted.executed_gtids().split(':')[0]}:99';"
            f"INSERT INTO {made.name}.t SET id = 5, w = 6"
        )
        events = made.printed(made.catch_up().ends(0, "read again"), "t")
        assert [event["after"] for event in events] == [{"w": 6, "id": 5, "v": None}]


def test_both_source_filters_are_an_error(offline_connector):
    made = offline_connector(gtid_source_includes="a", gtid_source_excludes="b")
    made.start().ends(2, "Keep one")


@contextmanager
def running(made, is_running, seen, count):
    """Adds to `seen` what the connector publishes of the writes inside."""
    run = made.stream() if is_running else None
    yield
    if run:
        await_rows(made, run, count)
    seen += made.printed(run.stop() if run else made.catch_up().ends(), "t")


@MYSQL_ONLY
@pytest.mark.parametrize("is_running", [True, False])
def test_gtid_mode_goes_on_and_off(connector, tmp_path, is_running):
    modes = ["OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"]
    with new_server(tmp_path, 1, gtids=False) as mysql:
        mysql.script("SET GLOBAL enforce_gtid_consistency = ON")
        made = connector(mysql)
        made.sql(TABLE)
        made.catch_up().ends()
        seen, written = [], []
        up, down = modes, modes[::-1]
        for steps in (up, down + up, down):
            with running(made, is_running, seen, len(steps)):
                for mode in steps:
                    number = len(written)
                    made.sql(
                        f"SET GLOBAL gtid_mode = {mode}; ALTER TABLE t ADD c{number} INT FIRST"
                    )
                    made.sql(f"INSERT INTO t (id, c{number}) VALUES ({number}, 7)")
                    written.append(number)
            assert changes(seen) == created(*written)
            assert ("gtids" in made.offset()) == (steps[-1] == "ON")
        for number, event in enumerate(seen):
            assert next(iter(event["after"].items())) == (f"c{number}", 7)


def test_purge_names_the_time_and_the_ways_out(connector, own_mysql):
    made = connector(own_mysql)
    made.sql(TABLE)
    made.catch_up().ends()
    insert(made, 1)
    own_mysql.purge()
    made.catch_up().ends(1, "purged", " ago", "when_needed", "offsets set --to earliest")
    made.command("offsets", "set", "--to", "earliest", "--yes").ends()
    insert(made, 2)
    assert next_changes(made) == created(2)


@pytest.mark.only_if(RELEASE.name != "5.7")
def test_warns_while_the_log_gains_on_a_stalled_connector(connector, own_mysql):
    made = connector(own_mysql)
    made.sql(TABLE)
    made.catch_up().ends()
    own_mysql.script("SET GLOBAL binlog_expire_logs_seconds = 6")
    made.sql("INSERT INTO t VALUES (1, REPEAT('x', 60000)), (2, REPEAT('x', 60000))")
    run = made.start(stdout=subprocess.PIPE)
    with run.process.stdout:
        run.until_logged("Raise the retention")
