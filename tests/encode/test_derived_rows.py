"""The records of a cascade are marked, and show no value that the row may not have had."""

import pytest

from support.chains import KAFKA, chain, step, unwrap

TABLES = """
CREATE TABLE p (id INT PRIMARY KEY);
CREATE TABLE t (id INT PRIMARY KEY, p INT NOT NULL, q INT, n INT NOT NULL DEFAULT 7,
  status VARCHAR(9) DEFAULT 'new', card CHAR(4) NOT NULL, email TEXT, note TEXT, at POINT NOT NULL,
  FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE,
  FOREIGN KEY (q) REFERENCES p (id) ON DELETE SET NULL);
INSERT INTO p VALUES (1), (2), (3);
INSERT INTO t SELECT id, id, IF(id = 2, 3, NULL), 8, 'old', '1234', 'a@b', 'text', POINT(1, 2)
  FROM p WHERE id < 3;
"""
UNKNOWN = ["n", "status", "card", "email", "note", "at"]
DELETED = {"id": 1, "p": 1, "q": None} | dict.fromkeys(UNKNOWN)
DERIVED = "__binwake.derived"


def cascading(connector, mysql, name, settings):
    made = connector(mysql)
    made.config |= settings | {
        "column.mask.with.4.chars": f"{name}.t.card",
        "column.mask.hash.v2.SHA-256.with.salt.pepper": f"{name}.t.email",
        "column.truncate.to.2.chars": f"{name}.t.note",
        "unavailable.value.placeholder": "unknown",
    }
    made.sql(TABLES)
    made.catch_up().ends()
    return made


def records_after(made, script):
    made.sql(script)
    return [line for line in made.catch_up().ends().lines if line["topic"].endswith(".t")]


def strict_fields(struct):
    """Those in which a consumer would refuse a null, or replace it."""
    return {each["field"] for each in struct["fields"] if not each["optional"] or "default" in each}


@pytest.mark.parametrize(
    "transforms", [{}, chain(step(KAFKA + "InsertHeader", header="h", value_literal="v"))]
)
def test_unknown_values_are_null_and_optional_from_then_on(connector, mysql, name, transforms):
    made = cascading(
        connector, mysql, name, transforms | {"value.converter.schemas.enable": "true"}
    )
    delete, tombstone = records_after(made, "DELETE FROM p WHERE id = 1")
    assert delete["value"]["payload"]["before"] == DELETED
    assert strict_fields(delete["value"]["schema"]["fields"][0]) == {"id", "p"}
    assert tombstone["value"] is None

    (reread,) = records_after(made, "DELETE FROM p WHERE id = 3")
    event = reread["value"]["payload"]
    assert (event["before"]["q"], event["after"]["q"], event["after"]["card"]) == (3, None, "****")
    assert {each["headers"][DERIVED] for each in (delete, tombstone, reread)} == {"cascade"}

    (logged,) = records_after(made, "UPDATE t SET n = 9")
    assert DERIVED not in logged["headers"]
    assert logged["value"]["schema"] == reread["value"]["schema"] == delete["value"]["schema"]


def test_rewritten_delete_without_schemas_takes_no_default(connector, mysql, name):
    rewrite = chain(unwrap(delete_tombstone_handling_mode="rewrite"))
    defaults = {"value.converter.replace.null.with.default": "true"}
    made = cascading(connector, mysql, name, rewrite | defaults)
    delete, update = records_after(made, "DELETE FROM p WHERE id = 1; UPDATE t SET status = NULL")
    assert delete["value"] == DELETED | {"__deleted": "true"}
    assert update["value"]["status"] == "new"
    assert made.state("""SELECT * FROM history WHERE record LIKE '%"kind":"optional"%'""") == []


def test_schema_stays_where_a_delete_has_no_row(connector, mysql, name):
    settings = chain(unwrap()) | {"value.converter.schemas.enable": "true"}
    made = cascading(connector, mysql, name, settings)
    tombstone, update = records_after(made, "DELETE FROM p WHERE id = 1; UPDATE t SET n = 9")
    assert (tombstone["value"]["payload"], tombstone["headers"][DERIVED]) == (None, "cascade")
    assert strict_fields(update["value"]["schema"]) == {"id", "p", "n", "status", "card", "at"}
