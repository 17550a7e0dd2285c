"""SELECT is the judge: snapshot and stream both give the value that the server holds."""

from datetime import date
from decimal import Decimal

import pytest

from lab.releases import RELEASE
from support.differential import debeziums_forms
from support.judge import Judge
from support.sql import script

# Where Debezium 3.7.1 changes a value, or gives different ones in snapshot and stream.
DEPARTURES = r"""
CREATE TABLE departures (
  id INT PRIMARY KEY, y YEAR, f FLOAT, f4 FLOAT4, r REAL, ts TIMESTAMP(3) NULL, j JSON,
  l VARCHAR(9) CHARSET latin1, s VARCHAR(9) CHARSET sjis, t TIME(1), d DATE);
SET sql_mode = 'ALLOW_INVALID_DATES';
INSERT INTO departures VALUES
  (1, 0, 1.2345678, 1.5, 0.1234567890123, '2020-01-01 00:00:00.100',
   JSON_ARRAY(1e100, 1.5e-9, CAST(1.50 AS DECIMAL(4,2)), CAST('2020-01-02' AS DATE), X'CAFE'),
   _latin1 X'80819F', _sjis X'815F5C', '-838:59:58.9', '2021-02-31'),
  (2, 1999, 16777217, 2e23, 2e23, NULL, '{"k": "a b"}', '', '', '-00:00:00.1', '0042-03-04');
"""


@pytest.mark.short
@pytest.mark.parametrize("start", ["snapshot", "log"])
def test_tail_gives_what_select_gives(binwake, each_mysql, name, start):
    with Judge(each_mysql, name) as judge:
        each_mysql.script(
            f"CREATE DATABASE {name}; USE {name}; SET @base = 0;\n"
            + script("types_schema")
            + script("types_rows")
            + DEPARTURES
        )
        judge.execute("DO 0")
    run = binwake.tail(each_mysql, name, judge.start if start == "log" else start).ends()
    judge.check_snapshot(run.lines)


def snapshot_and_stream(connector, mysql, **settings):
    made = connector(mysql, **settings)
    made.sql(DEPARTURES)
    snapshot = made.printed(made.catch_up().ends(), "departures")
    made.sql("DROP TABLE departures;" + DEPARTURES)
    emptied, *streamed = made.printed(made.catch_up().ends(), "departures")
    assert emptied["op"] == "t"
    images = [event["after"] for event in snapshot]
    assert images == [event["after"] for event in streamed]
    return images


@pytest.mark.only_if(RELEASE.is_mysql_from(8))
@pytest.mark.sanitizers
def test_run_departs_from_debezium_to_keep_values(connector, mysql):
    first, second = snapshot_and_stream(connector, mysql)
    assert first == {
        "id": 1,
        "y": 0,
        "f": 1.2345678,
        "f4": 1.5,
        "r": 0.1234567890123,
        "ts": "2020-01-01T00:00:00.100Z",
        "j": '[1e100,0.0000000015,1.50,"2020-01-02","base64:type15:yv4="]',
        "l": "€\x81Ÿ",
        "s": "\\\\",
        "t": -3020398900000,
        "d": None,
    }
    assert second["j"] == '{"k":"a b"}'
    assert second["d"] == (date(42, 3, 4) - date(1970, 1, 1)).days


def test_structured_dates_keep_every_year_and_day(connector, mysql):
    images = snapshot_and_stream(connector, mysql, time_precision_mode="structured")
    days = [(image["d"]["year"], image["d"]["month"], image["d"]["day"]) for image in images]
    assert days == [(2021, 2, 31), (42, 3, 4)]


def test_each_lossy_column_warns_once(connector, mysql, name):
    made = connector(mysql, decimal_handling_mode="double", time_precision_mode="connect")
    made.config = debeziums_forms(made.config)
    made.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, big BIGINT UNSIGNED, wide DECIMAL(30,2),"
        " fine DATETIME(6), long_time TIME, hidden INT DEFAULT 5, whole DECIMAL(30,2));"
        + "".join(
            f"INSERT INTO t VALUES ({n}, ~0, {Decimal(10) ** 20 + 1}, '2020-01-01 00:00:00.000001',"
            " '25:00', NULL, 1.5);"
            for n in (1, 2)
        )
    )
    log = made.catch_up().ends().log
    for column in ("big", "wide", "fine", "long_time", "hidden"):
        assert log.count(f"column {name}.t.{column}: ") == 1
    assert "whole" not in log
