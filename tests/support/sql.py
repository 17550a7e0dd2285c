from pathlib import Path


def script(name):
    return (Path(__file__).parent.parent / "sql" / f"{name}.sql").read_text()


def numbers(count):
    """A derived table with a column n, from 1 to `count`."""
    return (
        f"(WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {count})"
        " SELECT n FROM s) numbers"
    )
