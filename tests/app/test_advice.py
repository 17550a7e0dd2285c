"""A message names only the settings of the command that gives it."""

import re

pytest_plugins = ["support.replica_fixtures"]

CONNECTORS_ONLY = re.compile(r"database\.hostname|snapshot\.\w+|column\.\w+|offsets (re)?set")


def test_tail_and_apply_name_their_own_way_past_a_purged_log(binwake, new_replica, own_mysql):
    replica = new_replica(source=own_mysql)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    replica.catch_up().ends()
    before = own_mysql.position()
    replica.sql("INSERT INTO t VALUES (2)")
    own_mysql.purge()

    tail = binwake("tail", own_mysql.url, "--from", before, "--until-caught-up")
    tail.ends(1, "with --from snapshot;", "with --from earliest")
    apply = replica.apply().ends(1, "with another --name and emptied target tables;")
    assert not CONNECTORS_ONLY.search(tail.log + apply.log)
    replica.apply("--name", "again", "--allow-overwrite").ends()
    replica.assert_equal()


def test_tail_names_its_own_way_past_a_statement(binwake, connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    before = mysql.position()
    made.sql("SET binlog_format = STATEMENT; INSERT INTO t VALUES (1)")
    run = binwake("tail", f"{mysql.url}/{made.name}", "--from", before, "--until-caught-up")
    run.ends(1, "Take a new snapshot with --from snapshot")
