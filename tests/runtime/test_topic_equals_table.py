"""After random cascades, DDL and kills, a consumer that replays each topic has its table."""

import itertools
import os
import random
import shutil
import time

import pytest

from lab.releases import RELEASE
from support.consumer import replay_topics
from support.relations import HIDDEN, Player, RelationGenerator, key_of

SEED = int(os.environ.get("BINWAKE_SEED", "1"))
STEPS = 40
# Whether a round has DDL, and whether it loses the index. Either leads to a comparison with the
# table, which would make up for a missed cascade. So some rounds have neither.
ROUNDS = [(False, False), (True, False), (False, True), (True, False), (False, False)]
# Any two settings meet in each of their combinations.
USUAL = [
    ("delete", 1, "at_least_once"),
    ("delete", 3, "exactly_once"),
    ("compact", 1, "exactly_once"),
    ("compact", 3, "at_least_once"),
]
MATRIX = itertools.product(["delete", "compact"], [1, 3], ["at_least_once", "exactly_once"])
CASES = [
    pytest.param(*case, SEED * 100 + number, marks=[pytest.mark.long] * (number >= len(USUAL)))
    for number, case in enumerate(USUAL + 3 * list(MATRIX))
]


def differences(made, player):
    names = [name for name in player.generator.names.values() if not name.startswith(HIDDEN)]
    held = {key: row for key, row in player.rows.items() if key[0] in names}
    replayed = {}
    for name, rows in replay_topics(made, names).items():
        for row in rows:
            replayed.setdefault((name, key_of(name, row)), []).append(row)
    for key in sorted(held.keys() | replayed.keys()):
        if replayed.get(key) != [held.get(key)]:
            yield f"{key}: the table has {held.get(key)}, and the topic {replayed.get(key)}"
            yield from player.story_of(key)


def play_round(made, player, moments, has_ddl, loses_index):
    """Some steps come while the connector is down, and the others while it runs."""

    def play(count, pause_max=0):
        for _ in range(count):
            player.play(player.generator.step(has_ddl))
            time.sleep(moments.uniform(0, pause_max))

    player.play(player.generator.refill())
    for _ in range(moments.randint(1, 2)):
        behind = moments.randint(0, STEPS // 2)
        play(behind)
        run = made.start().until_logged(moments.choice(["connected", "streaming", "streaming"]))
        play(STEPS - behind, 0.02)
        assert run.process.poll() is None, run.log
        run.kill()
        if loses_index:
            for folder in made.cascade_indexes():
                shutil.rmtree(folder)
    play(moments.randint(0, STEPS // 4))


@pytest.mark.parametrize(("cleanup", "partitions", "delivery", "seed"), CASES)
def test_topic_equals_table(connector, mysql, kafka, name, cleanup, partitions, delivery, seed):
    made = connector(
        mysql,
        kafka,
        table_exclude_list=rf"{name}\.{HIDDEN}.*",
        include_schema_changes="false",
        ddl_removed_rows="delete",
        topic_creation_default_partitions=str(partitions),
        topic_creation_default_replication_factor="1",
        topic_creation_default_cleanup_policy=cleanup,
    )
    made.worker["offset.flush.interval.ms"] = "50"
    if delivery == "exactly_once":
        made.worker["exactly.once.source.support"] = "enabled"
    moments = random.Random(seed)

    with Player(made, RelationGenerator(seed, RELEASE)) as player:
        player.play(player.generator.schema())
        made.catch_up().ends()
        assert kafka.topic_settings(f"{name}.{name}.root")["cleanup.policy"] == cleanup
        assert kafka.topics()[f"{name}.{name}.root"] == partitions
        for number, (has_ddl, loses_index) in enumerate(ROUNDS):
            first = len(player.history)
            play_round(made, player, moments, has_ddl, loses_index)
            made.catch_up().ends()
            if found := "\n".join(differences(made, player)):
                pytest.fail(f"Seed {seed}, round {number}, from step {first} on:\n{found}")

    made.command("verify", mysql.url).ends()
    mysql.script(f"DROP DATABASE {name}")
