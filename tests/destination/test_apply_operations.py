"""Skips, snapshot requests and metrics, which apply has as run does."""

from support.monitor import Monitor

pytest_plugins = ["support.replica_fixtures"]

TABLES = (
    "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE loose (v INT);"
    "INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO loose VALUES (7), (7)"
)


def command(replica, *arguments):
    source = f"{replica.made.mysql.url}/{replica.name}"
    return replica.binwake(*arguments, source, "--to", replica.target.writer_url)


def ids_on_target(replica):
    return [row[0] for row in replica.select("SELECT id FROM {}.t ORDER BY id")]


def test_skip_passes_one_event_and_a_snapshot_fills_the_gap(new_replica):
    replica = new_replica()
    replica.sql(TABLES)
    command(replica, "offsets", "skip", "--yes").ends(1, "is not there", "--state-database")
    replica.catch_up().ends()
    command(replica, "offsets", "skip", "--yes").ends(1, "is not stopped at an event")
    for number in (3, 6):
        # The event stands in the middle of a transaction, whose other rows have to arrive.
        replica.sql(
            "SET binlog_format = MIXED; BEGIN;"
            f"INSERT INTO t VALUES ({number}, LENGTH(UUID()));"
            f"INSERT INTO t VALUES ({number + 1}, 0);"
            f"INSERT INTO t VALUES ({number + 2}, LENGTH(UUID())); COMMIT"
        )

    run = replica.apply().ends(1, "binwake offsets skip", "--to")
    assert "handling.mode" not in run.log
    assert "verify --repair-sql" in run.log
    assert "--allow-overwrite" not in run.log
    shown = command(replica, "offsets", "skip", "--dry-run").ends().out
    assert "mysql-bin." in shown
    assert "verify --repair-sql" in shown
    replica.apply().ends(1, "binwake offsets skip")
    assert ids_on_target(replica) == [1, 2]
    command(replica, "offsets", "skip", "--yes").ends()
    replica.apply().ends(1, "skipped the event", "binwake offsets skip")
    command(replica, "offsets", "skip", "--yes").ends()
    replica.apply().ends(0, "2 so far")
    assert ids_on_target(replica) == [1, 2, 3, 5, 6, 8]

    table = ("--table", f"{replica.name}.t")
    command(replica, "snapshot", *table).ends(1, "is not running")
    command(replica, "snapshot", *table, "--no-wait").ends()
    replica.apply().ends()
    replica.assert_equal()
    replica.apply().ends(0, "after 0 changes")


def test_running_apply_reads_tables_again_on_request(new_replica):
    replica = new_replica()
    replica.sql(TABLES)
    replica.catch_up().ends()
    monitor = Monitor()
    run = replica.start("--listen", monitor.port).until_logged("listening at")
    monitor.await_state("streaming", 200)
    replica.on_target("DELETE FROM t WHERE id = 1; UPDATE t SET v = 0")

    done = command(replica, "snapshot", "--table", f"{replica.name}.t").ends()
    assert "2 rows" in done.out
    replica.assert_equal()

    replica.sql(
        "CREATE TABLE child (id INT PRIMARY KEY, t INT,"
        " FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)"
    )
    run.until("the new table", lambda: len(replica.select("SHOW TABLES FROM {}")) == 3)
    for table, cause in {"loose": "no key", "*": "verify"}.items():
        command(replica, "snapshot", "--table", f"{replica.name}.{table}").ends(1, cause)
    command(replica, "snapshot", "--table", f"{replica.name}.child").ends()
    run.stop()
    replica.apply().ends(0, "after 0 changes")
    replica.assert_equal()


def test_request_that_is_given_up_reads_nothing(new_replica):
    replica = new_replica()
    replica.sql(TABLES)
    replica.catch_up().ends()
    table = ("--table", f"{replica.name}.t")
    command(replica, "snapshot", *table, "--where", "v = 1").ends(2, "whole tables")
    command(replica, "snapshot", *table, "--no-wait").ends()
    assert "1 request" in command(replica, "snapshot", "--stop").ends().out
    replica.apply().ends(0, "after 0 changes")
    replica.assert_equal()


def test_table_with_no_key_joins_while_it_is_written_to(new_replica):
    replica = new_replica()
    replica.sql(TABLES)
    replica.catch_up("--table", f"{replica.name}.t").ends()
    with replica.made.mysql.connect() as connection, connection.cursor() as cursor:
        run = replica.apply()
        while run.process.poll() is None:
            cursor.execute(f"INSERT INTO {replica.name}.loose VALUES (7)")
    run.ends()
    replica.apply().ends()
    replica.assert_equal()


def test_state_commands_without_a_target_ask_the_pipeline_that_prints(binwake, mysql, name):
    source = f"{mysql.url}/{name}"
    binwake("snapshot", source, "--stop").ends(1, "no usable offset", "Give the same")
    binwake("offsets", "skip", source).ends(1, "give its target with --to")


def test_listen_serves_rows_lag_and_health(replica):
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    replica.catch_up().ends()
    monitor = Monitor()
    run = replica.start("--listen", monitor.port).until_logged("listening at")
    monitor.await_state("streaming", 200)
    replica.sql("INSERT INTO t VALUES (2), (3); DELETE FROM t WHERE id = 1")
    if replica.made.kafka:
        replica.made.catch_up().ends()
    monitor.awaits("rows_total", lambda rows: rows == 3, database=replica.name, table="t")
    run.until("the rows", lambda: ids_on_target(replica) == [2, 3])
    monitor.awaits("lag_seconds", lambda seconds: seconds == 0)
    run.stop()
