"""A config is judged whole, before anything is connected to."""

import json

import pytest

from lab.mysql import PASSWORD
from lab.process import free_port


@pytest.fixture
def run(binwake, tmp_path):
    """Status 1 means that the config was accepted: nothing listens on its port."""
    base = (
        "name=c\ndatabase.hostname=127.0.0.1\ndatabase.user=u\n"
        f"database.password={PASSWORD}\ndatabase.server.id=5\ntopic.prefix=p\n"
        f"database.port={free_port()}\n"
    )

    def start(more, *arguments):
        (tmp_path / "c.properties").write_text(base + more)
        return binwake("run", tmp_path / "c.properties", *arguments)

    return start


def test_unknown_key_warns_with_its_place_and_nearest(run):
    phrase = "c.properties:8: snapshot.mod is an unknown key. The nearest is snapshot.mode"
    run("snapshot.mod=initial").ends(1, phrase, "cannot connect")
    run("snapshot.mod=initial", "--strict").ends(2, phrase)


@pytest.mark.parametrize(
    "key",
    [
        "table.inlcude.list",
        "tables.include.list",
        "table_exclude_list",
        "database.table.include.list",
        "column.exlude.list",
        "column.exclude",
        "table.includes",
        "colum.mask.with.12.chars",
        "database.ssl.mod",
        "security.protocl",
        "producer.sasl.jass.config",
    ],
)
def test_near_miss_of_a_guarding_key_is_an_error(run, key):
    run(f"{key}=x").ends(2, key, "guards data")


def test_misspelt_mask_is_an_error_that_hides_its_salt(run):
    log = run("column.mask.hahs.SHA-256.with.salt.pepper=x").ends(2, "column.mask.hahs").log
    assert "pepper" not in log


def test_java_class_is_refused(run):
    run("snapshot.mode=custom").ends(2, "snapshot.mode", "needs a Java class")


def test_settings_without_meaning_pass_strict(run):
    more = "tasks.max=1\nplugin.path=/x\ntransforms=\nschema.name.adjustment.mode=none"
    run(more, "--strict").ends(1, "no meaning here: plugin.path", "cannot connect")


def test_all_problems_come_at_once(run):
    more = "max.batch.size=lots\ntable.include.list=a.(\ntopic.prefix=a b\ndatabase.user=\n"
    run(more, "--set", "include.query=yes").ends(
        2,
        "5 problems",
        "c.properties:8: max.batch.size",
        "c.properties:9: table.include.list",
        "c.properties:10: topic.prefix",
        "database.user is missing",
        '--set: include.query is "yes"',
    )


def test_transforms_problems_come_with_the_others(run):
    more = (
        "transforms=hide\n"
        "transforms.hide.type=org.apache.kafka.connect.transforms.ReplaceField$Value\n"
        "transforms.hide.renames=a\ntransform.hide.exclude=email\nmax.batch.size=lots\n"
    )
    run(more).ends(
        2,
        "3 problems",
        'c.properties:10: transforms.hide.renames has "a"',
        "transform.hide.exclude is an unknown key. The nearest is transforms.hide.exclude",
        "c.properties:12: max.batch.size",
    )


def test_kafka_history_needs_kafka_or_stdout(run):
    more = "schema.history.internal.kafka.topic=h"
    run(more).ends(2, "bootstrap.servers is missing", "--stdout")
    run(more, "--stdout").ends(1, "cannot connect")


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (f'{{"name": "c",\n"database.password": "{PASSWORD}\\q"}}', "c.json:2: this is not valid"),
        ('{"config": {\n\n"table.include.list": ["a"]}}', "c.json:3: table.include.list has to be"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nests deeper"),
        ("\0\1\2", "not a text file"),
        (json.dumps("x" * 5_000_000), "c.json"),
    ],
    ids=["syntax", "list", "array", "deep", "binary", "huge"],
)
def test_malformed_file(binwake, tmp_path, content, phrase):
    (tmp_path / "c.json").write_text(content)
    binwake("run", tmp_path / "c.json").ends(2, phrase)


@pytest.mark.parametrize(
    ("encoding", "phrases"),
    [
        ("latin-1", [":2: this line is not valid UTF-8", "iconv -f WINDOWS-1252"]),
        ("utf-16", [" is not a text file in UTF-8", "iconv -f UTF-16"]),
        ("utf-16-le", [" is not a text file in UTF-8", "iconv -f UTF-16"]),
    ],
)
def test_file_in_another_encoding_is_refused(run, binwake, tmp_path, encoding, phrases):
    file = tmp_path / "other.properties"
    file.write_text(f"name=c\ndatabase.password={PASSWORD}é\n", encoding, newline="\r\n")
    provider = (
        "config.providers=file\n"
        "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n"
        f"database.password=${{file:{file}:database.password}}\n"
    )
    for refused in (binwake("run", file), run(provider)):
        assert PASSWORD not in refused.ends(2, f"{file}{phrases[0]}", phrases[1]).log


def test_mistyped_secret_is_not_shown(run):
    pasted = "ssl.keystore.key=-----BEGIN PRIVATE KEY-----\nMIIBVgIBADANBg\n2wR2IBwETE7yeXuw==\n"
    assert "2wR2" not in run(pasted).ends(2, "c.properties:10").log
    run("", "--set", "database.password", PASSWORD).ends(2, "key=value")
    run("", "--set", f"database.password:{PASSWORD}==").ends(2, "key=value")


def test_part_of_a_filter_is_never_left_out(run):
    run("column.exclude.list=a.b.email,\n  a.b.phone").ends(2, "c.properties:9", "key=value")
    run("column.exclude.list=a.b.email\ncolumn.blacklist=a.b.phone").ends(2, "Put both lists in")


def test_missing_file(binwake, tmp_path):
    binwake("run", tmp_path / "none").ends(2, "1 problem", "none", "No such file")
    binwake("run", tmp_path).ends(2, "directory")
