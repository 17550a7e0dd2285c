"""Logging in, checking the server, and staying connected."""

import socket

import pymysql
import pytest

from lab.mysql import GRANTS, PASSWORD
from lab.process import free_port
from lab.releases import RELEASE
from support.connector import changes
from support.proxy import Proxy
from support.sql import numbers

# The other servers make no certificate for themselves.
HAS_TLS = RELEASE.is_mysql_from(8)
PLUGINS = {
    "caching_sha2_password": RELEASE.is_mysql_from(8),
    "mysql_native_password": not RELEASE.is_mysql_from(9),
}


@pytest.mark.parametrize("plugin", [plugin for plugin, is_there in PLUGINS.items() if is_there])
@pytest.mark.parametrize(
    "mode", ["disabled", "preferred", "required"] if HAS_TLS else ["preferred"]
)
def test_first_login_works(connector, mysql, name, plugin, mode):
    mysql.add_user(name, GRANTS, plugin)
    made = connector(mysql, database_user=name, database_ssl_mode=mode)
    made.start().until_streaming()
    if HAS_TLS:
        links = mysql.query(
            "SELECT DISTINCT connection_type FROM performance_schema.threads"
            f" WHERE processlist_user = '{name}'"
        )
        assert links == [("TCP/IP" if mode == "disabled" else "SSL/TLS",)]


def test_unreachable_host_is_named(binwake):
    port = free_port()
    binwake("tail", f"mysql://u:{PASSWORD}@127.0.0.1:{port}").ends(1, f"127.0.0.1:{port}", "is up")


def test_silent_host_times_out_and_yields_to_a_stop(connector, mysql):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        made = connector(mysql, database_port=str(silent.getsockname()[1]))
        run = made.start()
        with silent.accept()[0]:
            run.stop()
        made.start("--set", "connect.timeout.ms=500").ends(1, "cannot connect to MySQL")


def test_wrong_password_is_not_shown(connector, mysql):
    run = connector(mysql, database_password="not-this-one").start()
    assert "not-this-one" not in run.ends(1, "refused the login of user cdc").log


def test_unknown_user_is_named_whichever_plugin_the_server_gives_it(connector, mysql):
    made = connector(mysql)
    for number in range(20):
        run = made.start("--set", f"database.user=nobody{number}")
        run.ends(1, f"refused the login of user nobody{number}", "Check the user name")


@pytest.mark.parametrize("grant", ["SELECT", "REPLICATION SLAVE", "REPLICATION CLIENT"])
def test_missing_grant_is_named(connector, mysql, name, grant):
    mysql.add_user(name, ", ".join(each for each in GRANTS.split(", ") if each != grant))
    run = connector(mysql, database_user=name).start()
    assert run.ends(1, f"GRANT {grant} ON *.* TO '{name}'@'%'").lines == []


@pytest.mark.only_if(RELEASE.is_mysql_from(8))
def test_earliest_works_on_a_server_restored_from_a_dump(binwake, own_mysql, name):
    own_mysql.script(
        f"SET sql_log_bin = 0; CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT);"
        "SET GLOBAL gtid_purged = '+11111111-1111-1111-1111-111111111111:1-9';"
        f"SET sql_log_bin = 1; INSERT INTO {name}.t VALUES (1)"
    )
    assert changes(binwake.tail(own_mysql, name, "earliest").ends().lines) == [("c", 1)]


def test_wrong_server_settings_are_reported_together(binwake, mysql):
    mysql.script("SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image = MINIMAL")
    try:
        binwake("tail", mysql.url).ends(1, "binlog_format is MIXED", "binlog_row_image is MINIMAL")
    finally:
        mysql.script("SET GLOBAL binlog_format = ROW, GLOBAL binlog_row_image = FULL")


def streaming_through(proxy, connector, mysql, mode="disabled"):
    made = connector(
        mysql, database_port=str(proxy.port), database_ssl_mode=mode, include_schema_changes="false"
    )
    made.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
    return made, made.start().until_streaming()


def test_connection_cut_inside_a_transaction_repeats_nothing(connector, each_mysql):
    with Proxy(each_mysql.port) as proxy:
        made, run = streaming_through(proxy, connector, each_mysql)
        cuts = [b"row 900;", b"row 500;"]
        proxy.tamper = lambda data: None if cuts and cuts[-1] in data and cuts.pop() else data
        rows = f"SELECT n, REPEAT(CONCAT('row ', n, ';'), 99) FROM {numbers(1000)}"
        made.sql(f"INSERT INTO t {rows}; INSERT INTO t VALUES (1001, '')")
        run.until_lines(1001)
        assert changes(made.printed(run.stop(), "t")) == [("c", n) for n in range(1, 1002)]
        assert cuts == []
        assert "lost the connection" in run.log


def test_reconnects_back_off_up_to_their_limit(connector, mysql):
    with Proxy(mysql.port) as proxy:
        made = connector(mysql, database_port=str(proxy.port), errors_max_retries="3")
        made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
        run = made.start().until_streaming()
        proxy.tamper = lambda _: None
        pauses = (f"Trying again in {pause} ms" for pause in (100, 200, 400))
        run.ends(1, *pauses, "Gave up after 3 retries (errors.max.retries)")


@pytest.mark.slow
def test_frozen_connections_are_noticed_and_quiet_ones_kept(binwake, mysql, name):
    mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT)")
    with Proxy(mysql.port) as proxy:
        url = f"mysql://cdc:{PASSWORD}@127.0.0.1:{proxy.port}/{name}?ssl-mode="
        quiet = binwake("tail", f"{mysql.url}/{name}").until_streaming()
        runs = [binwake("tail", url + mode) for mode in ("disabled", "preferred")]
        for run in runs:
            run.until_streaming()
        proxy.freeze()
        mysql.script(f"INSERT INTO {name}.t VALUES (1)")
        for run in (*runs, quiet):
            assert changes(run.until_lines(1)) == [("c", 1)]
        assert "lost the connection" not in quiet.log


@pytest.mark.sanitizers
def test_damaged_event_stops_the_stream(connector, mysql):
    with Proxy(mysql.port) as proxy:
        made, run = streaming_through(proxy, connector, mysql)
        proxy.tamper = lambda data: data.replace(b"intact", b"broken")
        made.sql("INSERT INTO t VALUES (1, 'intact')")
        assert run.ends(1, "checksum", "mysql-bin.").lines == []
    assert made.printed(made.catch_up("--set", f"database.port={mysql.port}").ends(), "t")


def test_server_restart_is_survived_and_a_purged_log_is_refused(connector, own_mysql):
    made = connector(own_mysql, include_schema_changes="false")
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    run = made.stream()
    own_mysql.stop()
    own_mysql.start()
    made.sql("INSERT INTO t VALUES (1)")
    run.until_lines(1)
    run.stop()

    made.sql("INSERT INTO t VALUES (2); FLUSH BINARY LOGS")
    missed = own_mysql.executed_gtids().split("-")[-1]

    own_mysql.purge()
    # MariaDB does not tell which.
    which = [] if RELEASE.is_mariadb else [f":{missed}-{missed}"]
    made.catch_up().ends(1, "purged the transactions", *which, "new snapshot")


def test_second_reader_with_the_same_id_ends_the_first(connector, mysql, tmp_path):
    made = connector(mysql)
    first = made.stream()
    made.stream("--state-dir", tmp_path / "other")
    first.ends(1, "same database.server.id")


def test_position_that_starts_no_transaction_is_refused(binwake, mysql, name):
    file, start = mysql.position().split(":")
    mysql.script(
        f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT); INSERT INTO {name}.t VALUES (1)"
    )
    events = mysql.query(f"SHOW BINLOG EVENTS IN '{file}' FROM {start}")
    rows = next(event[1] for event in events if event[2].startswith("Write_rows"))
    binwake.tail(mysql, name, f"{file}:{rows}").ends(1, "middle of a transaction")
    binwake.tail(mysql, name, f"{file}:{rows + 1}").ends(1, "cannot")
    binwake.tail(mysql, name, f"{file}:99999999999").ends(1, "has only")
    binwake.tail(mysql, name, "mysql-bin.999999:4").ends(1, "does not have that file")
    foreign = "11111111-1111-1111-1111-111111111111:1-5"
    binwake.tail(mysql, name, foreign).ends(1, f"does not have the transactions {foreign}")


def test_call_with_several_results_leaves_the_connection_usable(connector, mysql, name):
    made = connector(mysql, database_user=name, database_initial_statements=f"CALL {name}.p()")
    mysql.add_user(name, f"{GRANTS}, EXECUTE")
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1);\nDELIMITER //\n"
        "CREATE PROCEDURE p() BEGIN SELECT 1; SELECT 2; END //\n"
        "CREATE PROCEDURE fails() BEGIN SELECT 1; SELECT * FROM absent; END //"
    )
    assert changes(made.printed(made.catch_up().ends(), "t")) == [("r", 1)]
    made.catch_up("--set", f"database.initial.statements=CALL {name}.fails()").ends(1, "absent")


def test_account_at_its_limit_of_connections_is_waited_for(connector, mysql, name):
    made = connector(mysql, database_user=name)
    mysql.add_user(name, GRANTS)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    run = made.start().until_streaming()
    limit = f"SET sql_log_bin = 0; ALTER USER {name} WITH MAX_USER_CONNECTIONS"
    sessions = mysql.query(f"SELECT id FROM information_schema.processlist WHERE user = '{name}'")
    mysql.script(f"{limit} 1")
    # The server counts only the connections that are made under a limit.
    with pymysql.connect(host="127.0.0.1", port=mysql.port, user=name, password=PASSWORD):
        mysql.kill_sessions(number for (number,) in sessions)
        run.until_logged("max_user_connections")
    mysql.script(f"{limit} 0")
    made.sql("INSERT INTO t VALUES (1)")
    run.until("the row", lambda: made.printed(run, "t"))
