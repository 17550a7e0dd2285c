"""kill -9 at random moments, under load. The writer's own ledger says what has to arrive."""

import os
import random
import time

import pytest

from support.ledger import HOT_KEYS, Writer, assert_follows_ledger, events_by_key, make_table

SEED = int(os.environ.get("BINWAKE_SEED", "1"))
KILLS = int(os.environ.get("BINWAKE_KILLS", "6"))
ROWS = 60_000


@pytest.mark.parametrize(
    ("front_end", "each_mysql"),
    [("connector", "gtids"), ("connector", "positions"), ("pipeline", "gtids")],
    indirect=["each_mysql"],
)
def test_kill_9_loses_nothing(front_end, either, each_mysql, kafka):
    if front_end == "pipeline":
        made = either(each_mysql, kafka, partitions=3)
        slow = ["--snapshot-rate", ROWS // KILLS]
    else:
        made = either(each_mysql, kafka, max_queue_size="2000", max_batch_size="200")
        made.worker["offset.flush.interval.ms"] = "50"
        made.config["topic.creation.default.partitions"] = "3"
        made.config["topic.creation.default.replication.factor"] = "1"
        slow = ["--set", f"snapshot.max.rows.per.second={ROWS // KILLS}"]
    make_table(made, ROWS)
    moments = random.Random(SEED)

    def kill_after(logged, seconds_max, *arguments):
        run = made.start(*arguments).until_logged(logged)
        time.sleep(moments.uniform(0, seconds_max))
        run.kill()
        return run.log

    writer = Writer(made, ROWS, SEED)
    writer.start()
    try:
        logs = [kill_after("snapshot of", 0.5, *slow) for _ in range(KILLS // 2)]
        assert any("snapshot done" not in log for log in logs)
        kill_after("snapshot done", 0.1)
        logs = [kill_after(moments.choice(["connected", "streaming"]), 0.6) for _ in range(KILLS)]
        writer.await_commits(HOT_KEYS // 2)
    finally:
        writer.done.set()
        writer.join()
    logs.append(made.catch_up().ends().log)
    assert not any("snapshot" in log for log in logs)

    by_key = events_by_key(made)
    assert sum(len(versions) for versions in writer.ledger.values()) > 2 * HOT_KEYS
    for key in range(1, ROWS + 1):
        assert_follows_ledger(key, writer.ledger[key], by_key[key])
