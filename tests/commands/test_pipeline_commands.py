"""Each command takes a pipeline as run does: by its file, or by its URLs and flags."""

import json
import shlex

import pytest

from lab.mysql import PASSWORD
from lab.process import free_port
from support.connector import changes

pytest_plugins = ["support.replica_fixtures"]

TABLES = (
    "CREATE TABLE t (id INT PRIMARY KEY, email TEXT, note TEXT);"
    "CREATE TABLE sessions (id INT PRIMARY KEY);"
    "INSERT INTO t VALUES (1, 'a@b', 'n'); INSERT INTO sessions VALUES (1)"
)
CAPTURE = {"mask": "t.email", "skip_column": "t.note", "exclude_table": "sessions"}


def shown(made):
    return json.loads(made.command("offsets", "show", "--json").ends().out)


@pytest.mark.parametrize("in_file", [False, True], ids=["flags", "file"])
def test_commands_on_a_stream(pipeline, binwake, mysql, kafka, name, in_file):
    made = pipeline(mysql, kafka, in_file, **CAPTURE)
    made.sql(TABLES)
    assert f"{name}.t.email" in made.command("doctor").ends().out
    made.catch_up().ends()
    start = mysql.position()
    made.sql("INSERT INTO t VALUES (2, 'c@d', 'n')")
    made.catch_up().ends()
    assert "1 of 1 table equal" in made.command("verify").ends().out
    assert "CREATE TABLE" in made.command("history", "--table", "t").ends().out
    assert "Nothing to do" in made.command("recover", "--dry-run").ends().out
    made.command("offsets", "skip", "--yes").ends(1, "is not stopped at an event")

    end = shown(made)
    assert (end["name"], end["state"]) == (name, "stopped")
    made.command("offsets", "reset", "--yes").ends()
    assert shown(made)["offset"] is None
    made.command("offsets", "undo", "--yes").ends()
    assert shown(made)["offset"] == end["offset"]
    made.rewind(start).ends()
    made.catch_up().ends()
    assert changes(made.published("t")) == [("r", 1), ("c", 2), ("c", 2)]

    made.sql("SET sql_log_bin = 0; INSERT INTO t VALUES (3, 'e@f', 'n')")
    report = made.command("verify", "--json").ends(1).lines
    (repair,) = [line["repair"] for line in report if line["type"] == "table"]
    binwake(*shlex.split(repair)[1:], env={"MYSQL_PWD": PASSWORD}).ends()
    made.catch_up().ends()
    assert made.published("t")[-1]["after"] == {"id": 3, "email": ""}
    binwake("verify", mysql.url, made.write_file(), "--table", "t").ends()


def test_commands_on_a_replica(pipeline, binwake, mysql, target, name):
    made = pipeline(mysql, to=target.writer_url, **CAPTURE)
    file = made.write_file()
    made.sql(TABLES)
    binwake("doctor", file).ends()
    made.command("offsets", "show").ends(1, "is not there")
    for i, start in enumerate(
        [
            lambda: made.catch_up(),
            lambda: binwake("run", file, "--until-caught-up"),
            lambda: made.command("apply", "--until-caught-up"),
            lambda: binwake("apply", file, "--until-caught-up"),
        ]
    ):
        made.sql(f"INSERT INTO t VALUES ({i + 2}, 'c@d', 'n')")
        start().ends(0, "after 1 change" if i else "after 2 changes")
    assert target.query(f"SHOW TABLES FROM {name}") == [("t",)]
    assert target.query(f"SELECT * FROM {name}.t") == [(i, "") for i in range(1, 6)]
    made.command("verify").ends()
    binwake("doctor", file).ends()
    assert "CREATE TABLE" in binwake("history", file).ends().out
    assert (shown(made)["state"], shown(made)["behind_bytes"]) == ("stopped", 0)

    target.script(f"DELETE FROM {name}.t WHERE id = 1")
    binwake("verify", file).ends(1)
    run = made.stream()
    assert shown(made)["state"] == "running"
    binwake("snapshot", file, "--table", "t").ends()
    binwake("verify", mysql.url, file).ends()
    run.stop()


def test_tail_hides_what_run_hides(pipeline, binwake, mysql, name):
    made = pipeline(mysql, **CAPTURE)
    made.sql(TABLES)
    flags = ["--mask", "t.email", "--skip-column", "t.note", "--exclude-table", "sessions"]
    lines = binwake.tail(mysql, name, "snapshot", *flags).ends().lines
    assert [line["after"] for line in lines] == [{"id": 1, "email": ""}]
    mistyped = binwake.tail(mysql, name, "snapshot", "--mask", "t.emial")
    assert mistyped.ends(1, "matches no column").out == ""


def test_refusals_give_a_next_step(binwake, tmp_path):
    source = f"mysql://cdc:{PASSWORD}@127.0.0.1:{free_port()}/shop"
    replica = f"mysql://writer:{PASSWORD}@127.0.0.1:{free_port()}"
    broker = f"kafka://127.0.0.1:{free_port()}"
    stream = tmp_path / "shop.yaml"
    stream.write_text(f"source: {source}\nto: {broker}\n")
    mistaken = tmp_path / "replica.yaml"
    mistaken.write_text(f"source: {source}\nto: {replica}\nrename-table: a=b\n")
    for arguments, phrase in [
        (["rewind", source, replica, "--to", "now"], "binwake snapshot --table"),
        (["offsets", "reset", source, "--to", replica], "cannot be moved"),
        (["rewind", source, "--to", broker], "right after the source's"),
        (["recover", source, "--to", replica], "verify --repair-sql"),
        (["recover", source], "--to kafka://"),
        (["compare", stream], "use binwake verify"),
        (["apply", stream], "Give --to mysql://"),
        (["apply", source, "--to", broker], "use binwake run"),
        (["run", mistaken], "replica.yaml:3: rename-table"),
        (["snapshot", stream, "--to", replica, "--table", "t"], "Leave out --to"),
        (["verify", stream, "--repair-sql"], "not for topics"),
        (["offsets", "show", stream, "--connect", "http://127.0.0.1:1"], "leave it out"),
    ]:
        binwake(*arguments).ends(2, phrase)
