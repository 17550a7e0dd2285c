"""A plain consumer, as docs/consumers.md has it. It knows nothing of cascades or DDL."""

import json

import pymysql


def replay(records):
    """The rows that are left of (key, event) pairs."""
    rows = {}
    for key, event in records:
        if event and event["op"] == "t":
            rows.clear()
        elif event and event["after"]:
            rows[key] = event["after"]
        else:
            rows.pop(key, None)
    return list(rows.values())


def replay_topics(made, tables):
    """By table. Partitions are read one after another."""
    topics = {table: f"{made.name}.{made.name}.{table}" for table in tables}
    records = made.kafka.read_many(list(topics.values()))
    return {
        table: replay((each.key, json.loads(each.value or "null")) for each in records[topic])
        for table, topic in topics.items()
    }


def replay_lines(lines, table):
    own = [line for line in lines if line["topic"].endswith(f".{table}")]
    return replay((str(line["key"]), line["value"]) for line in own)


def selected(made, table):
    with made.mysql.connect() as connection:
        cursor = connection.cursor(pymysql.cursors.DictCursor)
        cursor.execute(f"SELECT * FROM {made.name}.{table}")
        return list(cursor.fetchall())


def in_order(rows):
    return sorted(rows, key=repr)
