"""apply with the records that a connector adds where the log has no rows. No risk is accepted."""

import json

from support.sql import numbers

pytest_plugins = ["support.replica_fixtures"]

CASCADES = "ON DELETE CASCADE ON UPDATE CASCADE"
FAMILY = f"""
CREATE TABLE root (id INT PRIMARY KEY);
CREATE TABLE line (root INT, n INT, v INT NOT NULL, PRIMARY KEY (root, n),
  FOREIGN KEY (root) REFERENCES root (id) {CASCADES});
CREATE TABLE detail (id INT PRIMARY KEY, root INT, n INT, other INT, v INT NOT NULL,
  FOREIGN KEY (root, n) REFERENCES line (root, n) {CASCADES},
  FOREIGN KEY (other) REFERENCES root (id) ON DELETE SET NULL);
INSERT INTO root SELECT n FROM {numbers(6)};
INSERT INTO line SELECT id, n, 7 FROM root, {numbers(3)};
INSERT INTO detail SELECT root * 10 + n, root, n, 6, 8 FROM line;
"""
CHANGES = """
DELETE FROM root WHERE id = 1; UPDATE root SET id = 9 WHERE id = 2; DELETE FROM root WHERE id = 6;
UPDATE root SET id = 1 WHERE id = 3; UPDATE detail SET v = 9 WHERE n = 1;
"""


def derivations(replica, table):
    records = replica.made.kafka.read(f"{replica.name}.{replica.name}.{table}")
    return {
        (json.loads(each.value)["op"], value.decode())
        for each in records
        for header, value in each.headers
        if header == "__binwake.derived" and each.value
    }


def test_cascades_from_a_parent_that_is_not_captured(new_replica, kafka, name):
    replica = new_replica(kafka, table_exclude_list=f"{name}.root")
    replica.made.config["schema.history.internal.store.only.captured.tables.ddl"] = "true"
    replica.sql(FAMILY)
    # One table of the target has no key, and the other a wider one.
    replica.on_target(
        "CREATE TABLE line (root INT, n INT, v INT NOT NULL);"
        "CREATE TABLE detail (id INT, root INT, n INT, other INT, v INT, PRIMARY KEY (id, v))"
    )
    replica.exactly_once().catch_up().ends()
    replica.sql(CHANGES)
    replica.catch_up().ends()
    replica.sql("ALTER TABLE detail ADD w INT; DELETE FROM root WHERE id = 4")
    replica.catch_up().ends()
    assert derivations(replica, "line") == {("d", "cascade"), ("c", "cascade")}
    for rows in ("SELECT * FROM {}.line ORDER BY 1, 2", "SELECT * FROM {}.detail ORDER BY 1"):
        assert replica.select(rows) == replica.made.mysql.query(rows.format(name))


def test_target_still_cascades_into_a_table_with_no_key(new_replica, kafka):
    replica = new_replica(kafka).exactly_once()
    replica.sql(
        f"{FAMILY} CREATE TABLE loose (root INT, n INT,"
        f" FOREIGN KEY (root, n) REFERENCES line (root, n) {CASCADES});"
        "INSERT INTO loose SELECT root, n FROM line"
    )
    replica.catch_up().ends()
    replica.sql(CHANGES)
    replica.catch_up().ends()
    assert derivations(replica, "detail") == {("d", "cascade"), ("u", "cascade")}
    replica.assert_equal()


def test_truncate_does_not_cascade_and_removes_rows_that_the_topic_has_lost(
    new_replica, kafka, name
):
    replica = new_replica(kafka)
    del replica.made.config["skipped.operations"]
    replica.sql(FAMILY)
    assert "TRUNCATE" not in replica.catch_up("--strict").ends().log
    kafka.trim(f"{name}.{name}.line", -1)
    replica.sql("SET foreign_key_checks = 0; TRUNCATE line; INSERT INTO line VALUES (1, 1, 1)")
    replica.catch_up().ends()
    assert derivations(replica, "line") == {("d", "ddl")}
    replica.assert_equal()
    replica.apply("--strict", "--set", "ddl.removed.rows=keep").ends(1, "ddl.removed.rows=delete")


def test_tables_that_are_created_again_renamed_or_swapped(new_replica, kafka):
    replica = new_replica(kafka).exactly_once()
    kafka.create(f"{replica.name}.{replica.name}.loose", 1)
    replica.sql(f"""
        CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t SELECT n, n FROM {numbers(9)};
        CREATE TABLE u LIKE t; INSERT INTO u SELECT id + 5, 0 FROM t;
        CREATE TABLE again LIKE t; INSERT INTO again SELECT * FROM t;
        CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
        INSERT INTO parts SELECT id FROM t;
        CREATE TABLE loose (v INT); INSERT INTO loose VALUES (1), (1);
        CREATE TABLE fresh (v INT); INSERT INTO fresh VALUES (2), (2), (3);
    """)
    replica.catch_up().ends()
    replica.sql("""
        DROP TABLE again; CREATE TABLE again (v INT PRIMARY KEY) SELECT id AS v FROM t LIMIT 4;
        RENAME TABLE t TO old, u TO t; RENAME TABLE loose TO worn, fresh TO loose;
        ALTER TABLE parts TRUNCATE PARTITION p0;
        ALTER TABLE t CHANGE id pk INT; INSERT INTO loose VALUES (4);
    """)
    replica.catch_up("--allow-drop").ends()
    assert derivations(replica, "parts") == {("d", "stale")}
    replica.assert_equal()


def test_stale_keys_after_a_gap_spare_a_row_that_has_another_key_now(new_replica, kafka, name):
    replica = new_replica(kafka, message_key_columns=f"{name}.t:v")
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL)")
    replica.sql("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)")
    replica.catch_up().ends()
    replica.sql("SET sql_log_bin = 0; DELETE FROM t WHERE id = 1; UPDATE t SET v = 9 WHERE id = 2")
    replica.made.snapshot("t", "--no-wait").ends()
    replica.catch_up().ends()
    assert derivations(replica, "t") == {("d", "stale")}
    replica.assert_equal()

    replica.sql("ALTER TABLE t CHANGE v w INT NOT NULL")
    replica.made.config["message.key.columns"] = f"{name}.t:w"
    replica.made.catch_up().ends()
    replica.made.snapshot("t", "--no-wait").ends()
    replica.catch_up().ends(0, "under an earlier key")
    replica.assert_equal()
