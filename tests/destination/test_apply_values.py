"""Values through Kafka: apply restores them, or stops at the first that a record may have lost."""

import dataclasses
import re

import pytest

pytest_plugins = ["support.replica_fixtures"]

LAX = "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00';"
TABLE = """CREATE TABLE t (id INT PRIMARY KEY, status VARCHAR(9) DEFAULT 'new',
    hash BIGINT UNSIGNED, born DATE, at DATETIME(3) NOT NULL, seen TIMESTAMP NULL, flag BOOLEAN)"""


@pytest.fixture
def with_defaults(new_replica, kafka):
    """Makes a replica whose connector's config names no setting on values."""

    def make(settings=None):
        replica = new_replica(kafka)
        del replica.made.config["time.precision.mode"]
        del replica.made.config["value.converter.replace.null.with.default"]
        replica.made.config |= settings or {}
        return replica

    return make


@pytest.mark.parametrize("form", ["plain", "schemas", pytest.param("avro", marks=pytest.mark.slow)])
def test_default_config_is_exact_with_no_flag_and_no_warning(with_defaults, request, form):
    replica = with_defaults()
    if form == "avro":
        replica.made.config |= request.getfixturevalue("registry").confluent()
    elif form == "schemas":
        replica.made.config["value.converter.schemas.enable"] = "true"
    # A schema cannot hold these two, so there the connector stops.
    large, flag = (2**64 - 1, 2) if form == "plain" else (5, 1)
    rows = f"""{LAX} INSERT INTO t VALUES
        (@base + 1, 'new', 1, '2024-02-29', '1970-01-01', '2024-01-01', 1),
        (@base + 2, NULL, {large}, '0050-03-01', 0, 0, {flag}),
        (@base + 3, 'paid', NULL, '2017-00-00', '2023-02-31 10:00:00.120', NULL, NULL),
        (@base + 4, 'paid', NULL, NULL, '0069-01-01', NULL, 0);"""
    replica.sql(f"{TABLE}; SET @base = 0; {rows}")
    assert "warning" not in replica.catch_up().ends().log
    replica.assert_equal()
    # The snapshot has seen TINYINT(1).
    replica.sql(f"{LAX} ALTER TABLE t MODIFY flag BOOLEAN")
    replica.sql(
        f"SET @base = 10; {rows} UPDATE t SET born = NULL, at = '2020-01-01' WHERE id = 3;"
        "UPDATE t SET born = 0 WHERE id = 4; UPDATE t SET id = 99 WHERE id = 13"
    )
    assert "warning" not in replica.catch_up().ends().log
    replica.assert_equal()


def test_skipped_column_may_have_binary_labels(new_replica, name):
    replica = new_replica()
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, e ENUM(0xFE, 0xFF) CHARACTER SET binary)")
    replica.sql("INSERT INTO t VALUES (1, 1)")
    replica.apply().ends(1, "--skip-column")
    replica.apply("--skip-column", f"{name}.t.e").ends()
    replica.sql("INSERT INTO t VALUES (2, 2)")
    replica.apply("--skip-column", f"{name}.t.e").ends()
    assert replica.select("SELECT id FROM {}.t ORDER BY id") == [(1,), (2,)]


def test_zero_dates_tell_rows_apart_in_a_table_with_no_key(with_defaults):
    replica = with_defaults({"field.name.adjustment.mode": "avro"}).exactly_once()
    replica.sql(
        f"{LAX} CREATE TABLE t (`a day` DATE, n INT);"
        "INSERT INTO t VALUES (NULL, 1), (0, 1), ('2023-02-31', 1)"
    )
    replica.catch_up().ends()
    replica.sql(
        f"{LAX} DELETE FROM t WHERE CAST(`a day` AS CHAR) = '0000-00-00';"
        "UPDATE t SET n = 2 WHERE `a day` IS NOT NULL"
    )
    replica.catch_up().ends()
    replica.assert_equal()


LOSSY_SETTINGS = [
    # The setting, a column, a value that is certain under it, one that it changes, and the risk.
    (
        "value.converter.replace.null.with.default=true",
        "VARCHAR(9) DEFAULT 'new'",
        "'paid'",
        "NULL",
        "null-as-default",
    ),
    (
        "value.converter.replace.null.with.default=true",
        "DECIMAL(5,2) DEFAULT 1.5",
        "1",
        "NULL",
        "null-as-default",
    ),
    (
        "value.converter.replace.null.with.default=true",
        "FLOAT DEFAULT 0.1",
        "0.2",
        "NULL",
        "null-as-default",
    ),
    ("zero.date.handling.mode=epoch", "DATE NOT NULL", "'2020-01-01'", "0", "zero-dates"),
    ("zero.date.handling.mode=epoch", "DATETIME", "'1970-01-01'", "0", "zero-dates"),
    ("enable.time.adjuster=true", "DATE", "'1969-12-31'", "'0050-03-01'", "early-years"),
    ("boolean.handling.mode=nonzero", "BOOLEAN", "0", "2", "booleans"),
    (
        "decimal.handling.mode=double",
        "DECIMAL(30,2)",
        "1234567890123.45",
        "12345678901234567.89",
        "rounded-numbers",
    ),
    ("time.precision.mode=connect", "DATETIME(6)", "NULL", "'2020-1-1 0:0:0.1234'", "lossy-times"),
    ("time.precision.mode=isostring", "TIME", "'10:00:00'", "'30:00:00'", "lossy-times"),
]


@pytest.mark.parametrize(("setting", "column", "certain", "changed", "risk"), LOSSY_SETTINGS)
def test_lossy_setting_stops_at_the_value_in_doubt(
    with_defaults, name, setting, column, certain, changed, risk
):
    replica = with_defaults(dict([setting.split("=")]))
    # Only a streamed statement declares a BOOLEAN. A snapshot sees TINYINT(1).
    replica.made.catch_up().ends()
    replica.sql(f"CREATE TABLE t (id INT PRIMARY KEY, v {column})")
    replica.sql(f"INSERT INTO t VALUES (1, {certain})")
    assert "warning" not in replica.catch_up().ends().log
    replica.assert_equal()

    replica.sql(f"{LAX} INSERT INTO t VALUES (2, {changed}), (3, {changed})")
    replica.catch_up("--accept", "triggers").ends(1, f"{name}.t.v", f"--accept {risk}")
    assert replica.select("SELECT id FROM {}.t") == [(1,)]
    assert replica.apply("--accept", risk).ends().log.count(f"{name}.t.v") == 1
    assert replica.select("SELECT COUNT(*) FROM {}.t") == [(3,)]
    assert replica.differences()


def test_setting_that_was_taken_out_still_counts_for_its_records(with_defaults):
    replica = with_defaults({"enable.time.adjuster": "true"})
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, v DATE); INSERT INTO t VALUES (1, '0050-1-1')")
    replica.made.catch_up().ends()
    del replica.made.config["enable.time.adjuster"]
    replica.catch_up().ends(1, "--accept early-years")
    replica.apply("--accept", "early-years").ends()
    replica.sql("UPDATE t SET v = '2050-01-02'")
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.parametrize("is_added", [True, False])
def test_changed_setting_counts_from_a_runs_first_record(with_defaults, is_added):
    lossy = {"enable.time.adjuster": "true"}
    replica = with_defaults({} if is_added else lossy)
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, v DATE)")
    replica.catch_up().ends()
    replica.made.config["enable.time.adjuster"] = str(is_added).lower()
    # The other rows keep the first batch open for some milliseconds after the row in doubt.
    others = ", ".join(f"({number}, '1900-01-01')" for number in range(2, 2000))
    replica.sql(f"INSERT INTO t VALUES (1, '{'0050' if is_added else '2050'}-01-01'), {others}")
    replica.catch_up().ends(*([1, "--accept early-years"] if is_added else [0]))


def test_wrapped_numbers_are_restored(with_defaults):
    replica = with_defaults(
        {"bigint.unsigned.handling.mode": "long", "time.precision.mode": "nanoseconds"}
    )
    replica.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, n BIGINT UNSIGNED, at DATETIME(6));"
        f"INSERT INTO t VALUES (1, {2**64 - 1}, '9999-12-31 23:59:59.999999'),"
        f" (2, {2**63}, '0001-01-01'), (3, 1, '1600-02-03 04:05:06.000007'), (4, 2, '2300-01-01')"
    )
    replica.catch_up().ends()
    replica.assert_equal()


@pytest.mark.parametrize(
    ("version", "is_exact"),
    [("0.1.0", False), ("2.5.4.Final-redhat-00001", False), ("0.10.0", True), ("1.0.0", True)],
)
def test_each_record_is_judged_by_its_writer(with_defaults, kafka, name, version, is_exact):
    replica = with_defaults({"kafka.loss.handling.mode": "ignore"})
    replica.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 5)")
    replica.sql("INSERT INTO t VALUES (1, 5)")
    replica.catch_up().ends()
    topic = f"{name}.{name}.t"
    (record,) = kafka.read(topic)
    value = re.sub(rb'"version":"[^"]*"', f'"version":"{version}"'.encode(), record.value)
    value = value.replace(b'"id":1', b'"id":2')
    kafka.write_records(topic, [dataclasses.replace(record, value=value)])
    replica.apply().ends(*([0] if is_exact else [1, "--accept null-as-default"]))
    assert replica.select("SELECT COUNT(*) FROM {}.t") == [(2 if is_exact else 1,)]


def test_excluded_and_masked_columns_are_followed_through_ddl(with_defaults, name):
    replica = with_defaults(
        {"column.exclude.list": f"{name}.t.email", "column.mask.with.4.chars": f"{name}.t.card"}
    )
    skipped = ("--skip-column", f"{name}.t.card")
    replica.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, email TEXT, card TEXT);"
        "INSERT INTO t VALUES (1, 'a@b', '1234')"
    )
    replica.catch_up(*skipped).ends()
    replica.sql(
        "ALTER TABLE t CHANGE email mail TEXT; ALTER TABLE t MODIFY mail VARCHAR(99);"
        "INSERT INTO t VALUES (2, 'c@d', '5678')"
    )
    replica.catch_up(*skipped).ends()
    replica.sql("ALTER TABLE t CHANGE card pan TEXT; INSERT INTO t VALUES (3, 'e@f', '9012')")
    copied = ("--rename-column", f"{name}.t.pan=pan")
    replica.on_target("ALTER TABLE t ADD pan TEXT")
    replica.catch_up(*skipped, *copied).ends(1, "masks or shortens", f"--skip-column {name}.t.pan")
    replica.on_target("ALTER TABLE t DROP pan")
    replica.apply(*skipped).ends()
    assert replica.select("SELECT * FROM {}.t ORDER BY id") == [(1,), (2,), (3,)]


def test_label_that_the_source_does_not_print_has_a_way_out(new_replica):
    replica = new_replica()
    labels = "e ENUM('ok', '😀')"
    replica.sql(f"CREATE TABLE t (id INT PRIMARY KEY, {labels}); INSERT INTO t VALUES (1, '😀')")
    replica.apply().ends(1, "Give the column its real labels")
    replica.on_target(f"ALTER TABLE t MODIFY {labels}")
    replica.apply().ends()
    assert replica.select("SELECT e FROM {}.t") == [("😀",)]
