"""Each fault is named with a fix, and the fix mends it."""

import re

import pytest

from lab.mysql import PASSWORD
from lab.process import free_port
from lab.releases import RELEASE
from support.replicas import new_server
from support.sql import numbers


def findings(run, status):
    return {line["check"]: line for line in run.ends(status).lines}


def with_verdict(found, verdict):
    return {name for name, line in found.items() if line["verdict"] == verdict}


@pytest.mark.short
def test_fixes_for_a_server_work_as_printed(binwake, tmp_path):
    expiry = "--expire-logs-days=1" if RELEASE.name == "5.7" else "--binlog-expire-logs-seconds=60"
    with new_server(
        tmp_path, 1, "--binlog-format=MIXED", "--binlog-row-image=MINIMAL", expiry, gtids=False
    ) as mysql:
        mysql.script("REVOKE REPLICATION CLIENT ON *.* FROM cdc")
        found = findings(binwake("doctor", mysql.url, "--json"), 1)
        failed = with_verdict(found, "fail")
        assert failed == {
            f"mysql.{name}" for name in ("grants", "binlog_format", "binlog_row_image", "retention")
        }
        steps = [found[name]["fix"] for name in failed]
        if not RELEASE.is_mariadb:
            steps += found["mysql.gtid_mode"]["fix"].split(": ", 1)[1].split("; ")
        for step in steps:
            if step.startswith(("SET", "GRANT")):
                mysql.script(step.split(" (and the same")[0])

        found = findings(binwake("doctor", mysql.url, "--json"), 0)
        assert "mysql.gtid_mode" not in with_verdict(found, "warn")
        report = binwake("doctor", mysql.url, "--longest-outage", "30d").ends(1, "1 check failed")
        assert len(report.out.splitlines()) == len(found)


def test_debeziums_files_with_faults_in_tables_and_topics(connector, mysql, kafka, name):
    made = connector(mysql, kafka, transforms="unwrap", database_server_id="1")
    made.config["value.converter"] = "io.confluent.connect.avro.AvroConverter"
    made.config["bigint.unsigned.handling.mode"] = "long"
    made.sql(
        "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY);"
        "CREATE TABLE loose (t BIGINT UNSIGNED, FOREIGN KEY (t) REFERENCES t (id) ON DELETE"
        " CASCADE)"
    )
    unsafe = {"unclean.leader.election.enable": "true", "max.message.bytes": "1000"}
    kafka.create(f"{name}-offset")
    kafka.create(f"{name}-history", 2)
    kafka.create(f"{name}.{name}.t", settings=unsafe)

    found = findings(made.command("doctor", "--json"), 1)
    faults = ["offsets_compacted", "history_partitions", "history_retention", "unclean_election"]
    assert with_verdict(found, "fail") >= {
        "mysql.replica_id",
        *(f"kafka.{each}" for each in faults),
    }
    assert with_verdict(found, "warn") >= {
        "tables.keys",
        "tables.cascades",
        "tables.lossy_settings",
        "kafka.message_size",
        "kafka.replication_factor",
        "kafka.offsets.topic.replication.factor",
    }
    assert (
        f"--topic {name}-offset --add-config cleanup.policy=compact"
        in found["kafka.offsets_compacted"]["fix"]
    )
    own_topics = {topic: count for topic, count in kafka.topics().items() if name in topic}
    assert own_topics == {f"{name}-offset": 1, f"{name}-history": 2, f"{name}.{name}.t": 1}


def test_sound_connector_passes_until_its_log_or_history_is_gone(connector, own_mysql, kafka):
    made = connector(own_mysql, kafka)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    made.stream()
    found = findings(made.command("doctor", "--json"), 0)
    assert with_verdict(found, "ok") >= {"mysql.offset", "state.history", "kafka.history_retention"}

    made.binwake.runs[0].stop()
    made.sql("INSERT INTO t VALUES (1)")
    own_mysql.purge()
    made.config["schema.history.internal.kafka.topic"] += "-empty"
    assert with_verdict(findings(made.command("doctor", "--json"), 1), "fail") == {
        "mysql.offset",
        "state.history",
    }


def test_says_what_will_become_of_rows_that_the_log_lacks(connector, mysql, kafka, name):
    made = connector(mysql, kafka)
    made.sql(f"""
        CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1);
        CREATE TABLE c (id INT PRIMARY KEY, p INT,
          FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
        INSERT INTO c SELECT n, 1 FROM {numbers(100)}; ANALYZE TABLE c;
        CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
        CREATE TABLE loose (v INT); CREATE TABLE narrow (v INT);
    """)
    kafka.create(f"{name}.{name}.loose", 3)
    kafka.create(f"{name}.{name}.narrow", 1)

    def examine(*settings):
        options = [word for each in settings for word in ("--set", each)]
        found = findings(made.command("doctor", "--json", *options), 0)
        return {check: f"{line['verdict']}: {line['finding']}" for check, line in found.items()}

    made.catch_up().ends()
    found = examine()
    if RELEASE.name != "9":
        assert re.fullmatch(rf"ok: .* for {name}\.c\. .* 100 rows .* 2.*", found["tables.cascades"])
        assert examine("foreign.key.cascades=ignore")["tables.cascades"].startswith("warn")
    assert re.fullmatch(f"warn: .*DROP PARTITION of {name}.parts", found["tables.removed_rows"])
    assert re.fullmatch(f"warn: .*: {name}.loose", found["tables.truncate"])
    assert found["kafka.read_topics"].startswith("ok")
    found = examine("ddl.removed.rows=keep")
    assert found["tables.removed_rows"].startswith("ok")
    assert "tables.truncate" not in found


def test_names_a_parent_that_cannot_be_read_and_a_takeover(connector, mysql, name):
    made = connector(mysql, database_user=name[-16:], table_include_list=f"{name}.c")
    made.sql("""
        CREATE TABLE p (id INT PRIMARY KEY);
        CREATE TABLE c (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE)
    """)
    mysql.add_user(name[-16:], "RELOAD, REPLICATION SLAVE, REPLICATION CLIENT")
    made.sql(f"GRANT SELECT ON c TO {name[-16:]}")
    made.catch_up("--stdout").ends()
    made.state("""DELETE FROM history WHERE record LIKE '%"kind":"new_connector"%'""")
    found = findings(made.command("doctor", "--json"), 0)
    assert "it will stop and ask" in found["tables.removed_rows"]["finding"]
    if RELEASE.name != "9":
        assert f"GRANT SELECT ON `{name}`.`p`" in found["tables.cascades"]["fix"]


def test_mistakes(binwake, connector, mysql):
    binwake("doctor", mysql.url, "--longest-outage", "soon").ends(2, "such as 12h")
    made = connector(mysql, database_hostname=f"127.0.0.1:{free_port()},127.0.0.1")
    logins = [
        line["verdict"]
        for line in made.command("doctor", "--json").ends(1).lines
        if line["check"] == "mysql.login"
    ]
    assert logins == ["fail", "ok"]


@pytest.mark.only_if(RELEASE.is_mariadb)
@pytest.mark.short
def test_check_beyond_the_users_rights_is_unknown_and_fails_nothing(connector, mysql):
    made = connector(mysql)
    made.sql("CREATE TABLE t (id INT PRIMARY KEY)")
    found = findings(made.command("doctor", "--json"), 0)
    assert with_verdict(found, "unknown") == {"mysql.replica_id"}


@pytest.mark.short
def test_target_of_an_apply(binwake, mysql, own_mysql, name):
    source, target = f"{mysql.url}/{name}", own_mysql
    to = f"mysql://writer:{PASSWORD}@127.0.0.1:{target.port}"
    mysql.script(
        f"CREATE DATABASE {name}; USE {name};"
        "CREATE TABLE a (id INT PRIMARY KEY, v INT); CREATE TABLE b (id INT PRIMARY KEY)"
    )

    def examine(status, *arguments):
        before = target.position()
        found = findings(binwake("doctor", source, "--to", to, "--json", *arguments), status)
        assert target.position() == before
        assert "tables.captured" in found
        assert not {"tables.keys", "tables.cascades"} & set(found)
        return {check: line for check, line in found.items() if check.startswith("target.")}

    assert with_verdict(examine(1), "fail") == {"target.login"}
    target.add_user("writer", "USAGE")
    target.script("SET GLOBAL read_only = ON")
    found = examine(1)
    assert with_verdict(found, "fail") == {"target.writable", "target.grants", "target.start"}
    target.script(f"SET GLOBAL read_only = OFF; {found['target.grants']['fix']}")
    found = examine(0)
    assert with_verdict(found, "warn") == {"target.ddl_grants"}
    target.script(found["target.ddl_grants"]["fix"])
    found = examine(0)
    assert with_verdict(found, "ok") == set(found)

    target.script(
        f"CREATE DATABASE {name}; USE {name};"
        "CREATE TABLE a (id INT PRIMARY KEY); INSERT INTO a VALUES (1)"
    )
    skip = ["--skip-column", f"{name}.a.v"]
    for arguments, phrase in [
        ([], "already has rows"),
        (["--allow-overwrite"], "has no column v"),
        (["--allow-overwrite", *skip, "--rename-table", f"{name}.b={name}.a"], "would both go to"),
    ]:
        assert phrase in examine(1, *arguments)["target.start"]["finding"]
        binwake("apply", source, "--to", to, *arguments).ends(1, phrase)
    examine(0, "--table", "b")
    examine(0, "--allow-overwrite", *skip)
    binwake("apply", source, "--to", to, "--until-caught-up", "--allow-overwrite", *skip).ends(0)
    examine(0, *skip)  # the rows are now those of this apply


@pytest.mark.only_if(not RELEASE.is_mariadb)
def test_foreign_key_of_a_missing_table_needs_references(binwake, mysql, own_mysql, name):
    mysql.script(
        f"CREATE DATABASE {name}; USE {name}; CREATE TABLE p (id INT PRIMARY KEY);"
        "CREATE TABLE c (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES p (id))"
    )
    own_mysql.add_user("writer", "SELECT, INSERT, UPDATE, DELETE, CREATE")
    to = f"mysql://writer:{PASSWORD}@127.0.0.1:{own_mysql.port}"
    servers = (f"{mysql.url}/{name}", "--to", to)
    grants = findings(binwake("doctor", *servers, "--json"), 1)["target.grants"]
    assert grants["finding"].endswith(f"lacks REFERENCES in {name}")
    binwake("apply", *servers, "--until-caught-up").ends(1, "REFERENCES command denied")
    own_mysql.script(grants["fix"])
    binwake("doctor", *servers).ends(0)
    binwake("apply", *servers, "--until-caught-up").ends(0)


def test_grants_on_a_target_count_by_pattern_table_and_role(binwake, mysql, own_mysql, name):
    mysql.script(
        f"CREATE DATABASE {name}; USE {name};"
        "CREATE TABLE `a``b` (id INT PRIMARY KEY); CREATE TABLE c (id INT PRIMARY KEY)"
    )
    own_mysql.add_user("writer", "CREATE")
    own_mysql.script(
        "GRANT ALL ON `bin%`.* TO writer; CREATE DATABASE copy;"
        "CREATE TABLE copy.`a``b` (id INT PRIMARY KEY); GRANT ALL ON copy.`a``b` TO writer"
    )
    to = f"mysql://writer:{PASSWORD}@127.0.0.1:{own_mysql.port}/copy"
    command = ["doctor", f"{mysql.url}/{name}", "--to", to, "--json"]
    binwake(*command, "--table", "a*").ends(0)
    finding = findings(binwake(*command), 1)["target.grants"]["finding"]
    assert finding.endswith("lacks DELETE, INSERT, SELECT, UPDATE in copy")
    if RELEASE.name != "5.7":
        own_mysql.script(
            "CREATE ROLE copier; GRANT ALL ON copy.* TO copier; GRANT copier TO writer;"
            f"SET DEFAULT ROLE copier {'FOR' if RELEASE.is_mariadb else 'TO'} writer"
        )
        binwake(*command).ends(0)


def test_only_the_most_specific_grant_on_a_database_counts(binwake, mysql, own_mysql, name):
    mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT PRIMARY KEY)")
    own_mysql.add_user("writer", "CREATE")
    own_mysql.script(
        "GRANT ALL ON binwake.* TO writer; GRANT ALL ON `co%`.* TO writer;"
        "GRANT SELECT ON copy.* TO writer"
    )
    to = f"mysql://writer:{PASSWORD}@127.0.0.1:{own_mysql.port}/copy"
    mysql.script(f"INSERT INTO {name}.t VALUES (1)")
    binwake("apply", f"{mysql.url}/{name}", "--to", to, "--until-caught-up").ends(1, "denied")
    run = binwake("doctor", f"{mysql.url}/{name}", "--to", to, "--json")
    found = findings(run, 1)["target.grants"]
    assert found["finding"].endswith("lacks DELETE, INSERT, UPDATE in copy")
    own_mysql.script(found["fix"])
    binwake("doctor", f"{mysql.url}/{name}", "--to", to).ends(0)


def test_mistakes_with_a_target(binwake, mysql, name):
    mysql.script(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT PRIMARY KEY)")
    source = f"{mysql.url}/{name}"
    found = findings(binwake("doctor", source, "--to", source, "--json"), 1)
    assert "are one server" in found["target.start"]["finding"]
    run = binwake("doctor", source, "--to", f"oracle://u:{PASSWORD}@db")
    run.ends(2, "the target's URL has to start with mysql://")
    binwake("doctor", "connector.json", "--to", source).ends(2, "takes the source's URL")
    binwake("doctor", source, "--allow-overwrite").ends(2, "is for a replica")
