from pathlib import Path

from lab.releases import RELEASE


def script(name):
    text = (Path(__file__).parent.parent / "sql" / f"{name}.sql").read_text()
    if not RELEASE.is_mysql_from(8):
        text = text.replace(" SRID 4326", "").replace(
            "GEOMETRYCOLLECTION EMPTY", "GEOMETRYCOLLECTION(POINT(1 1))"
        )
    if RELEASE.name == "5.7":
        text = text.replace("DEFAULT (1 + 1)", "DEFAULT 2").replace("DEFAULT (2)", "DEFAULT 2")
        text = text.replace("RENAME COLUMN years TO span", "CHANGE years span INT")
    return text


def numbers(count):
    """A derived table with a column n, from 1 to `count` in order."""
    digits = "(" + " UNION ALL ".join(f"SELECT {digit} d" for digit in range(10)) + ")"
    places = range(len(str(count - 1)))
    tables = ", ".join(f"{digits} p{place}" for place in places)
    number = " + ".join(f"{10**place} * p{place}.d" for place in places)
    return f"(SELECT 1 + {number} AS n FROM {tables} ORDER BY n LIMIT {count}) numbers"
