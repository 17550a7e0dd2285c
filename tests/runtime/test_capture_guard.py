"""A pipeline is one line, so a mistyped or forgotten flag has to stop it before any row."""

import json

import pytest

from support.connector import changes

pytest_plugins = ["support.replica_fixtures"]

SECRET = "ada@secret.example"
SALT = {"BINWAKE_MASK_SALT": "pepper"}
TABLES = (
    "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(99), v INT); CREATE TABLE u LIKE t;"
    f"INSERT INTO t VALUES (1, '{SECRET}', 1)"
)


@pytest.fixture
def made(pipeline, mysql):
    made = pipeline(mysql)
    made.sql(TABLES)
    return made


def insert(made, number, table="t"):
    made.sql(f"INSERT INTO {table} VALUES ({number}, '{SECRET}', {number})")


def assert_stops(run, *phrases):
    assert run.ends(1, *phrases).out == ""
    assert "column." not in run.log


@pytest.mark.parametrize(
    ("flag", "value", "meant"),
    [
        ("--mask", "t.emial", "t.email"),
        ("--mask", "t.emial=hash", "t.email"),
        ("--skip-column", "T.email", "t.email"),
        ("--key", "t=vv", "t.v"),
        ("--exclude-table", "uu", "u"),
        ("--table", "tt*", "t"),
    ],
)
def test_name_that_matches_nothing_is_refused(made, name, flag, value, meant):
    pending = f"{name}.{value.removesuffix('=hash').replace('=', '.')}"
    assert_stops(
        made.catch_up(flag, value, env=SALT),
        f"{flag} {name}.{value} matches no",
        f"the nearest is {name}.{meant}.",
        f"--pending {pending}",
    )
    made.catch_up(flag, value, "--pending", pending, env=SALT).ends()


def test_comma_does_not_separate_names(made, binwake, name):
    for flag in ("--table", "--exclude-table"):
        for run in (made.catch_up(flag, "t,u"), binwake("tail", made.source, flag, "t,u")):
            assert_stops(run, f"{flag} {name}.t,u matches no table", "repeat the flag")
            assert "--pending" not in run.log
    made.sql("CREATE TABLE `a,b` LIKE u; ALTER TABLE t CHANGE email `c,d` TEXT")
    assert SECRET not in made.catch_up("--exclude-table", "a,b", "--mask", "t.`c,d`").ends().out


def test_typos_stop_tail_and_apply(made, binwake, target, name):
    for command in (["tail", "--from=snapshot"], ["apply", "--to", target.writer_url]):
        command.append("--until-caught-up")
        for flag, value in (("--mask", "t.emial"), ("--exclude-table", "uu")):
            assert_stops(binwake(*command, made.source, flag, value), f"{flag} {name}.{value} ")
    assert target.query(f"SHOW DATABASES LIKE '{name}%'") == []


def test_tail_takes_a_table_that_is_gone(made, binwake, name):
    start = made.mysql.position()
    made.sql("CREATE TABLE gone (id INT); INSERT INTO gone VALUES (1); DROP TABLE gone")
    (event,) = binwake.tail(made.mysql, name, start, "--table", "gone").ends().lines
    assert event["after"] == {"id": 1}


def test_mask_on_a_database_that_is_not_read_is_a_typo(made, name):
    made.sql(f"CREATE DATABASE {name}_dev; CREATE TABLE {name}_dev.t LIKE t")
    assert_stops(made.catch_up("--mask", f"{name}_dev.t.email"), f"the nearest is {name}.t.email")


def test_what_was_dropped_is_no_typo(made):
    flags = ("--exclude-table", "u", "--mask", "t.email")
    made.catch_up(*flags).ends()
    made.sql("DROP TABLE u; ALTER TABLE t DROP email; INSERT INTO t VALUES (2, 2)")
    assert changes(made.printed(made.catch_up(*flags).ends(), "t")) == [("c", 2)]


def test_forgotten_mask_stops_until_it_is_unmasked(made, name):
    column = f"{name}.t.email"
    stop = f"an earlier run hid {column}. Give --mask {column} again, or --unmask {column} to"
    start = made.mysql.position()
    made.catch_up("--mask", "t.email").ends()
    insert(made, 2)
    assert_stops(made.catch_up(), stop)
    report = made.command("doctor", "--mask", "u.email").ends(1).out
    assert stop in report
    assert f"--mask {name}.u.email matches {name}.u.email" in report
    assert SECRET not in made.catch_up("--mask", "t.email").ends().out
    made.rewind(start, "--mask", "t.email").ends()
    assert_stops(made.catch_up("--mask", "u.email"), stop)
    made.command("offsets", "reset", "--yes").ends()
    assert_stops(made.catch_up("--exclude-table", "t"), stop)
    assert SECRET in made.catch_up("--unmask", "t.email").ends().out
    made.catch_up().ends()


def test_masks_are_compared_by_their_columns(made, name):
    made.catch_up("--mask", "*.email").ends()
    assert_stops(made.catch_up("--mask", "t.email"), f"hid {name}.u.email")
    made.catch_up("--skip-column", "t.EMAIL", "--mask", "u.e*").ends()
    insert(made, 2)
    made.sql("ALTER TABLE t CHANGE email mail VARCHAR(99); RENAME TABLE t TO moved")
    insert(made, 3, "moved")
    assert_stops(made.catch_up("--mask", "u.email"), f"Give --skip-column {name}.moved.mail again")
    run = made.catch_up("--mask", "u.email", "--mask", "moved.mail").ends()
    assert changes(made.printed(run, "t") + made.printed(run, "moved"))[:2] == [("c", 2), ("c", 3)]
    assert SECRET not in run.out


def test_forgotten_mask_of_a_column_to_come_stops_too(made, name):
    made.catch_up("--mask", "t.ssn", "--pending", "t.ssn").ends()
    assert_stops(made.catch_up(), f"an earlier run hid {name}.t.ssn")


def test_apply_stops_at_a_forgotten_mask_and_another_salt(made, binwake, target, name):
    def apply(*flags, salt="pepper"):
        arguments = ("apply", made.source, "--to", target.writer_url, "--until-caught-up")
        return binwake(*arguments, *flags, env={"BINWAKE_MASK_SALT": salt})

    apply().ends()
    apply("--mask", "u.email=hash").ends()
    insert(made, 2, "u")
    assert_stops(apply(), f"Give --mask {name}.u.email=hash again")
    assert_stops(apply("--mask", "u.email=hash", salt="other"), "another salt", "another --name")
    target.script(f"DELETE FROM binwake.apply_positions WHERE name = 'direct:{name}'")
    assert_stops(apply("--allow-overwrite"), "an earlier run hid")
    assert target.query(f"SELECT email FROM {name}.u") == []
    apply("--allow-overwrite", "--unmask", "u.email").ends()
    assert target.query(f"SELECT email FROM {name}.u") == [(SECRET,)]


def test_verify_of_a_replica_refuses_another_salt(made, target, name):
    made.options |= {"to": target.writer_url, "mask": "t.email=hash", "name": name}
    made.catch_up(env=SALT).ends()
    made.command("verify", env=SALT).ends()
    other = {"BINWAKE_MASK_SALT": "other"}
    assert_stops(made.command("verify", "--repair-sql", env=other), "another salt")
    del made.options["name"]
    assert_stops(made.command("verify", env=other), "another salt")


def test_new_mask_warns_once_of_clear_values_that_recover_purges(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka)
    made.sql(TABLES)
    topic = f"{name}.{name}.t"
    warning = f"topic {topic} may still have clear values of email,"
    assert "clear values" not in made.catch_up("--mask", "t.v").ends().log
    made.options["mask"] = ["t.v", "t.email"]
    assert made.catch_up().ends().log.count(warning) == 1
    assert "clear values" not in made.catch_up().ends().log
    assert SECRET in repr(kafka.read(topic))
    kafka.delete(topic)
    made.command("recover", "--yes").ends()
    made.catch_up().ends()
    assert [event["after"] for event in made.published("t")] == [{"id": 1, "email": "", "v": ""}]


def live_keys(made):
    last = {each.key: each.value for each in made.kafka.read(f"{made.name}.{made.name}.t")}
    return [json.loads(key) for key, value in last.items() if value]


def test_other_key_or_salt_needs_the_table_published_again(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka)
    made.sql(TABLES)
    made.catch_up("--key", "t=v").ends()
    again = ("--republish-table", f"{name}.t")
    made.catch_up().ends(1, f"Give --key {name}.t=v again", " ".join(again))
    made.catch_up(*again).ends()
    assert live_keys(made) == [{"id": 1}]

    made.catch_up("--mask", "t.id").ends(1, f"--mask {name}.t.id=hash", "--key")
    made.options |= {"key": "t=email", "mask": "t.email=hash"}
    made.catch_up(*again, env=SALT).ends()
    (first,) = live_keys(made)
    other = {"BINWAKE_MASK_SALT": "other"}
    made.catch_up(env=other).ends(1, f"hashed {name}.t.email with another salt", " ".join(again))
    made.catch_up(*again, env=other).ends()
    (second,) = live_keys(made)
    assert first["email"] != second["email"] != SECRET
    made.command("verify", env=other).ends()
    made.command("verify", *again, env=SALT).ends(1, "another salt")
    records = len(made.published("t"))
    made.catch_up(*again, env=other).ends()
    assert len(made.published("t")) == records
    assert "pepper" not in repr(kafka.read(made.history_topic))


@pytest.mark.slow
def test_other_format_needs_new_topics(pipeline, mysql, kafka, registry, name):
    made = pipeline(mysql, kafka)
    made.sql(TABLES)
    topic = f"{name}.{name}.t"
    avro = ("--avro", registry.url)
    made.catch_up().ends()
    insert(made, 2)
    made.catch_up(*avro).ends(1, "wrote JSON", "Remove --avro", "binwake offsets reset")
    assert live_keys(made) == [{"id": 1}]

    kafka.delete(topic)
    made.command("recover", "--accept", "--yes").ends()
    made.command("offsets", "reset", "--yes").ends()
    made.catch_up(*avro).ends()
    insert(made, 3)
    made.catch_up().ends(1, "wrote Avro", "Give --avro again")
    made.catch_up(*avro).ends()
    assert [each.key[0] for each in kafka.read(topic)] == [0, 0, 0]


def test_name_is_not_shared_with_another_database_or_server(made, target, name):
    made.options["name"] = name
    made.catch_up().ends()
    made.sql(f"CREATE DATABASE {name}_2; USE {name}_2; {TABLES}")
    made.source += "_2"
    assert_stops(made.catch_up(), f"another database so far, {name}.", "its own --name")
    target.script(f"CREATE DATABASE {name}; USE {name}; {TABLES}")
    made.source = f"{target.url}/{name}"
    for flags in ([], ["--snapshot", "when-needed"]):
        assert_stops(made.catch_up(*flags), "another server", "its own --name")


def test_line_that_is_run_twice_publishes_once(pipeline, mysql, kafka, tmp_path):
    made = pipeline(mysql, kafka)
    made.sql(TABLES)
    first = made.stream()
    first.until("its snapshot", made.has_stored_its_snapshot)
    made.start().ends(1, "is running")
    # Another machine has no part in the lock, and takes over.
    second = made.stream("--state-dir", tmp_path / "elsewhere")
    first.ends(1, "run only one")
    insert(made, 2)
    second.until("the row", lambda: len(made.published("t")) > 1)
    second.stop()
    assert changes(made.published("t")) == [("r", 1), ("c", 2)]
