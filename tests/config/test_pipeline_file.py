"""Flags and pipeline files: what they accept, and what they say of mistakes."""

import json
import re

import jsonschema
import pytest
import yaml

from lab.binwake import ROOT
from lab.mysql import GRANTS, PASSWORD
from lab.process import free_port

SCHEMA = json.loads((ROOT / "docs/pipeline.schema.json").read_text())
TABLE = """CREATE TABLE t (id INT PRIMARY KEY, email TEXT, price DECIMAL(5,2), day DATE);
    INSERT INTO t VALUES (1, 'a@example.com', 0.99, '2024-01-03');"""
ROW = {"id": 1, "email": "", "price": "0.99", "day": "2024-01-03"}


@pytest.fixture
def source():
    """Nothing listens there."""
    return f"mysql://cdc:{PASSWORD}@127.0.0.1:{free_port()}/shop"


@pytest.fixture
def run_file(binwake, tmp_path):
    def run(text, *arguments, **options):
        path = tmp_path / "shop.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return binwake("run", path, *arguments, **options)

    return run


def test_one_line_fills_topics_and_a_file_resumes_it(pipeline, mysql, kafka, name):
    made = pipeline(mysql, kafka, mask="t.email", partitions=3)
    made.sql(TABLE + "CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (1)")
    made.catch_up().ends()
    made.in_file = True
    made.sql("UPDATE t SET id = 2")
    made.catch_up().ends()

    topic = f"{name}.{name}.t"
    records = {1: [], 2: []}
    for record in kafka.read(topic):
        event = record.value and json.loads(record.value)
        records[json.loads(record.key)["id"]].append(event and (event["op"], event["after"]))
        assert not [header for header, _ in record.headers if ".context." in header]
    assert records == {1: [("r", ROW), ("d", None), None], 2: [("c", ROW | {"id": 2})]}
    assert {each: count for each, count in kafka.topics().items() if name in each} == {
        topic: 3,
        f"{name}.{name}.keyless": 1,
        f"binwake-{name}-offsets": 1,
        f"binwake-{name}-history": 1,
    }
    assert kafka.topic_settings(topic)["cleanup.policy"] == "compact"


def test_first_start_needs_no_right_to_lock(pipeline, mysql, name):
    made = pipeline(mysql, mask=f"{name}.t.email")
    made.sql(TABLE)
    mysql.add_user(name, GRANTS.replace("RELOAD, ", ""))
    made.source = f"mysql://{name}@127.0.0.1:{mysql.port}/{name}"
    (line,) = made.catch_up(env={"MYSQL_PWD": PASSWORD}).ends().lines
    assert (line["key"], line["value"]["after"]) == ({"id": 1}, ROW)
    assert made.catch_up(env={"MYSQL_PWD": PASSWORD}).ends().lines == []


@pytest.mark.parametrize("flags", ["--to kafka://{} --exactly-once", "--to mysql://writer@{}"])
def test_stdout_leaves_the_destination_of_a_flag_alone(pipeline, mysql, flags):
    made = pipeline(mysql, mask="t.email")
    made.sql(TABLE)
    run = made.catch_up(*flags.format(f"127.0.0.1:{free_port()}").split(), "--stdout").ends()
    assert [line["value"]["after"] for line in run.lines] == [ROW]


def test_reference_in_the_replica_of_topics(binwake, source):
    topics = f"kafka://127.0.0.1:{free_port()}"
    replica = f"mysql://writer:${{UNSET}}@127.0.0.1:{free_port()}"
    binwake("apply", source, topics, "--to", replica).ends(2, "the variable UNSET is not set")


@pytest.mark.parametrize("reference", ["${SECRET}", "${file:secret}"])
def test_password_from_a_reference_needs_no_escapes(run_file, mysql, name, tmp_path, reference):
    secret = "p@ss/%41 #${x}?,"
    mysql.script(f"""CREATE DATABASE {name}; USE {name}; {TABLE} SET sql_log_bin = 0;
        CREATE USER {name} IDENTIFIED BY '{secret}'; GRANT {GRANTS} ON *.* TO {name}""")
    (tmp_path / "secret").write_bytes(f"{secret}\r\n".encode())
    text = f"""\ufeff# Saved on Windows.
        source: mysql://{name}:{reference}@127.0.0.1:{mysql.port}/{name}
        mask: t.email
        until-caught-up: yes
        """.replace("\n        ", "\r\n")
    run = run_file(text, "--skip-column", "t.day", env={"SECRET": secret}).ends()
    assert [line["value"]["after"] for line in run.lines] == [
        {"id": 1, "email": "", "price": "0.99"}
    ]


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("maks: [t.a]", "shop.yaml:2: there is no key maks. The nearest is mask"),
        ("exclude_tables: [a]", "The nearest is exclude-table"),
        (f"password: {PASSWORD}", "no key password. A password goes in its URL"),
        ("host: db", "no key host. That goes in the URL"),
        ("to: mysql://u:$MYSQL_PWD@127.0.0.1:1", "to has a password that looks like a variable"),
        ("mask-salt: $SALT", "mask-salt looks like a variable without braces"),
        ("to:kafka://127.0.0.1:1\nname: x", "shop.yaml:2: this is not valid YAML. Write this line"),
        ("mask: [\nt.a,\nt.b]\ntable: *.a", "shop.yaml:5: this is not valid YAML. Indent"),
        ("topic.prefix: x", "does not take Kafka Connect's keys"),
        ("mask: [t.a]\nmask: [t.b]", "shop.yaml:3: mask is there twice"),
        ("mask:", "shop.yaml:2: mask lacks a value"),
        ("mask:\n  t.a: hash", "mask has to be written as mask: [DB.TABLE.COLUMN[=hash], ...]"),
        ("mask:\n  - t.a\n  - email", "shop.yaml:4: mask email is not of the form DB.TABLE.COLUMN"),
        ("mask: shop.t.a, shop.t.b", "Give each name by itself"),
        ("mask: t.a,t.b", "repeat the flag"),
        ("mask: t.a=hash,t.b", "repeat the flag"),
        ("skip-column: t.a,b", "repeat the flag"),
        ("unmask: t.a,t.b", "repeat the flag"),
        ("mask: t.a=hash", "needs a secret salt"),
        (f"mask: t.a={PASSWORD}", "can end in =blank or =hash"),
        (f"mask-salt: !{PASSWORD} x", "starts with !"),
        (f"mask-salt: ${{{PASSWORD}}}", "write ${VARIABLE} or ${file:PATH}"),
        ("mask-salt: ${SALT}", "shop.yaml:2: mask-salt has a reference that does not resolve"),
        ("mask-salt: ${file:absent}", "absent"),
        ("table: []", "table is an empty list"),
        ("table: *.orders", "shop.yaml:2: this is not valid YAML"),
        ("name:\u00a0x\nmask: t.a", "no-break spaces"),
        ("```", "Remove the lines that start with ```"),
        ("---\nsource: x", "a second pipeline starts here"),
        ("partitions: 3", "partitions is for Kafka. Remove it, or give to: kafka://"),
        ("allow-drop: true", "allow-drop is for a replica"),
        ("snapshot: always", 'snapshot is "always". Write one of initial, never'),
        ("snapshot-threads: 1.5", "Write a whole number from 1 to 64"),
        ("until-caught-up: maybe", "Write true or false"),
        ("name: my shop", "name has to be up to 100 of the ASCII letters"),
    ],
)
def test_mistake_in_a_file(run_file, source, line, phrase):
    run_file(f"source: {source}\n{line}\n").ends(2, phrase)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "has no keys"),
        ("to: kafka://broker", "has no source"),
        (f"source:mysql://cdc:{PASSWORD}@db/shop\n", "has no keys"),
        (f"name: x\nmysql://cdc:{PASSWORD}@db/shop: x", "shop.yaml:2: this line has no known key"),
        ("source: mysql://db/shop".encode("utf-16"), "UTF-16"),
        ("source: " + "[" * 100_000, "not valid YAML"),
        ("source mysql://db/shop\r\nname: x\r\n", "shop.yaml:1: this is not valid YAML. Write"),
    ],
    ids=range(7),
)
def test_file_that_is_no_pipeline(run_file, text, phrase):
    run_file(text).ends(2, phrase)


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ("--to broker:9092", "--to has to be a URL: kafka://HOST:PORT"),
        ("--to kafka://", "--to names no broker"),
        ("--to kafka://broker:0", "with commas between several brokers"),
        ("--to kafka://broker/topic", "has a path"),
        ("--to kafka://user@broker", "Put it in the variable KAFKA_PASSWORD"),
        (f"--to kafka://broker?password={PASSWORD}", "can have these parameters"),
        (f"--to kafka://u:{PASSWORD}@broker?sasl-mechanism=gssapi", "scram-sha-512, scram-sha-256"),
        ("--to kafka://broker?sasl-mechanism=plain", "without its login"),
        ("--to kafkas://broker?ssl-ca=absent.pem", "absent.pem"),
        ("--to kafkas://broker?ssl-cert=a.pem", "needs both ssl-cert and ssl-key"),
        ("--to kafka://broker --avro registry:8081", "--avro has to be the schema registry's URL"),
        ("--to kafka://broker --partitions 0", '--partitions is "0"'),
        ("--to mysql://writer@db2,db3", "takes one server"),
        ("--exactly-once", "--exactly-once is for Kafka"),
        ("--set snapshot.mode=never", "Use the option's own flag"),
        ("--key t", "is not of the form DB.TABLE=COLUMN,..."),
        ("connector.json", "one argument too many"),
    ],
)
def test_mistake_in_flags(binwake, source, flags, phrase):
    binwake("run", source, *flags.split()).ends(2, phrase)


def test_password_on_the_command_line_may_look_like_a_broken_reference(binwake, source):
    binwake("tail", source.replace(PASSWORD, "a${b")).ends(1, "cannot connect to MySQL")


def test_url_with_no_database_needs_a_name(binwake, source):
    binwake("run", source.removesuffix("/shop")).ends(2, "Give --name NAME")


def test_debezium_config_refuses_a_pipelines_flag(offline_connector):
    offline_connector().start("--mask", "a.b.c").ends(2, "--mask is for a source's URL")


def test_schema_is_the_programs_own(binwake):
    assert json.loads(binwake("keys", "--schema").ends().out) == SCHEMA
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_schema_takes_the_docs_files_and_refuses_mistakes():
    pages = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    texts = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    texts = [text for text in texts if re.search("^source:", text, re.MULTILINE)]
    assert texts
    validator = jsonschema.Draft7Validator(SCHEMA)
    for text in texts:
        validator.validate(yaml.safe_load(text))
    for mistake in ({"maks": []}, {"partitions": "many"}, {"compression": "zip"}):
        assert not validator.is_valid({"source": "mysql://db"} | mistake)
