import json
import os
import pty
import select
import subprocess

import pytest

from lab.mysql import PASSWORD, USER
from support.connector import changes
from support.sql import numbers


@pytest.fixture
def table(each_mysql, name):
    each_mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT PRIMARY KEY, v INT)")
    return f"{name}.t"


def test_streams_changes_from_now(binwake, each_mysql, name, table):
    each_mysql.script(f"INSERT INTO {table} VALUES (1, 0)")
    run = binwake("tail", f"{each_mysql.url}/{name}").until_streaming()
    each_mysql.script(
        f"INSERT INTO {table} VALUES (2, 0); UPDATE {table} SET id = 3 WHERE id = 2;"
        f"DELETE FROM {table} WHERE id = 1; TRUNCATE {table}"
    )
    events = run.until_lines(4)
    run.stop()
    assert [(event["op"], event["before"], event["after"]) for event in events] == [
        ("c", None, {"id": 2, "v": 0}),
        ("u", {"id": 2, "v": 0}, {"id": 3, "v": 0}),
        ("d", {"id": 1, "v": 0}, None),
        ("t", None, None),
    ]


def test_starts_from_each_kind_of_point(binwake, each_mysql, name, table):
    each_mysql.script(f"INSERT INTO {table} VALUES (1, 0); FLUSH BINARY LOGS")
    points = [each_mysql.position(), each_mysql.executed_gtids()]
    each_mysql.script(f"INSERT INTO {table} VALUES (2, 0)")

    def read(point):
        return changes(binwake.tail(each_mysql, name, point).ends().lines)

    assert read("earliest") == [("c", 1), ("c", 2)]
    assert read("snapshot") == [("r", 1), ("r", 2)]
    assert read("now") == []
    for point in filter(None, points):
        assert read(point) == [("c", 2)]


def test_old_rows_get_the_columns_of_their_time(binwake, each_mysql, name, table):
    start = each_mysql.position()
    each_mysql.script(
        f"INSERT INTO {table} VALUES (1, 5); ALTER TABLE {table} CHANGE v renamed INT;"
        f"INSERT INTO {table} VALUES (2, 6); DROP TABLE {table};"
        f"CREATE TABLE IF NOT EXISTS {table} (id INT, third INT);"
        f"INSERT INTO {table} VALUES (3, 7);"
        f"CREATE TABLE IF NOT EXISTS {table} (id INT, never INT);"
        f"INSERT INTO {table} VALUES (4, 8);"
        f"DROP TABLE {table}"
    )
    assert [event["after"] for event in binwake.tail(each_mysql, name, start).ends().lines] == [
        {"id": 1, "v": 5},
        {"id": 2, "renamed": 6},
        {"id": 3, "third": 7},
        {"id": 4, "third": 8},
    ]


def test_refuses_to_guess_a_definition(binwake, mysql, name):
    mysql.script(f"SET sql_log_bin = 0; CREATE DATABASE {name}; CREATE TABLE {name}.t (a INT)")
    start = mysql.position()
    mysql.script(f"INSERT INTO {name}.t VALUES (1); ALTER TABLE {name}.t CHANGE a b INT")
    assert binwake.tail(mysql, name, start).ends(1, f"table {name}.t", "not known").lines == []


def test_lookups_of_many_tables_share_a_connection_and_then_close_it(binwake, mysql, name):
    tables = [f"{name}.t{number}" for number in range(40)]
    mysql.script(f"CREATE DATABASE {name};" + "".join(f"CREATE TABLE {t} (a INT);" for t in tables))
    start = mysql.position()
    mysql.script("".join(f"INSERT INTO {table} VALUES (1);" for table in tables))

    def count(sql):
        return int(mysql.query(sql)[0][-1])

    logins = "SHOW GLOBAL STATUS LIKE 'Connections'"
    before = count(logins)
    run = binwake("tail", f"{mysql.url}/{name}", "--from", start)
    run.until_lines(len(tables))
    assert count(logins) - before < len(tables) / 2
    sleepers = f"information_schema.processlist WHERE user = '{USER}' AND command = 'Sleep'"
    run.until("the connection to close", lambda: count(f"SELECT COUNT(*) FROM {sleepers}") == 0)
    run.stop()


def test_table_option_takes_names_as_text(binwake, mysql, name):
    tables = ["a.b", "axb", "q`; DROP", "log_1", "log_2"]
    mysql.script(f"CREATE DATABASE {name}")
    for each in tables:
        quoted = f"{name}.`{each.replace('`', '``')}`"
        mysql.query(f"CREATE TABLE {quoted} (`i``d` INT)")
        mysql.query(f"INSERT INTO {quoted} VALUES (1)")
    options = ["--table", f"{name}.a.b", "--table", "q`; DROP", "--table", f"{name}.log_*"]
    lines = binwake.tail(mysql, name, "snapshot", *options).ends().lines
    assert [line["source"]["table"] for line in lines] == ["a.b", "q`; DROP", "log_1", "log_2"]
    assert lines[0]["after"] == {"i`d": 1}


def test_password_comes_from_the_environment_or_an_option_file(binwake, mysql, tmp_path):
    url = f"mysql://{USER}@127.0.0.1:{mysql.port}"
    binwake("tail", url, "--until-caught-up").ends(1, "refused the login")
    binwake("tail", url, "--until-caught-up", env={"MYSQL_PWD": PASSWORD}).ends(0)
    (tmp_path / ".my.cnf").write_text(f'[client]\r\nuser = {USER}\r\npassword = "{PASSWORD}"\r\n')
    binwake("tail", f"mysql://127.0.0.1:{mysql.port}", "--until-caught-up").ends(0)


def read_terminal_until(terminal, text):
    shown = b""
    while text not in shown:
        assert select.select([terminal], [], [], 30)[0], shown
        shown += os.read(terminal, 4096)
    return shown


def test_terminal_gets_a_prompt_and_progress(binwake, mysql, name):
    mysql.script(
        f"CREATE DATABASE {name};CREATE TABLE {name}.t (id INT);"
        f"INSERT INTO {name}.t SELECT n FROM {numbers(5000)}"
    )
    terminal, device = pty.openpty()
    url = f"mysql://{USER}@127.0.0.1:{mysql.port}/{name}"
    run = binwake(
        *("tail", url, "--from", "snapshot", "--until-caught-up"),
        **{"stdin": device, "stderr": device, "stdout": subprocess.PIPE},
        env={"BINWAKE_WORKERS": "0"},
    )
    read_terminal_until(terminal, b"Password for cdc")
    os.write(terminal, PASSWORD.encode() + b"\n")
    shown = read_terminal_until(terminal, b"snapshot of 1 table begins")
    # With no workers, the full pipe holds the snapshot up for longer than a status line's period.
    select.select([], [], [], 0.5)
    assert len([json.loads(line) for line in run.process.stdout]) == 5000
    shown += read_terminal_until(terminal, b"snapshot done")
    assert b" rows/s, " in shown
    assert PASSWORD.encode() not in shown
    run.ends(0)
    run.process.stdout.close()
    os.close(terminal)
    os.close(device)


def test_password_is_not_in_the_process_list(binwake, mysql):
    run = binwake("tail", mysql.url).until_streaming()
    with open(f"/proc/{run.process.pid}/cmdline") as arguments:
        assert "mysql://cdc:***@127.0.0.1" in arguments.read()


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ([], "a command is needed"),
        (["tale"], '"tale" is not a command'),
        ([f"mysql://u:{PASSWORD}@127.0.0.1"], "mysql://u:***@127.0.0.1"),
        (["tail"], "URL is required"),
        (["tail", f"postgres://u:{PASSWORD}@127.0.0.1"], "has to start with mysql://"),
        (["tail", f"mysql://u:{PASSWORD}@127.0.0.1:port"], "port that is not a number"),
        (["tail", "mysql://u@127.0.0.1:1", f"-p{PASSWORD}"], "there is no option -p"),
        (["tail", "mysql://u@127.0.0.1:1", PASSWORD], "one argument too many"),
        (["tail", "mysql://u@127.0.0.1:1", "--from", "noon"], "no point to start from"),
        (["tail", "mysql://u@127.0.0.1:1", "--table", "t"], "names no database"),
        (["run", f"mysql://u:{PASSWORD}@127.0.0.1"], "Give --name"),
    ],
)
def test_wrong_usage_exits_2(binwake, arguments, phrase):
    binwake(*arguments).ends(2, phrase)
