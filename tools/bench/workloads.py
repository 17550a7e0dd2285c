"""What `make bench` measures. Debezium needs about half a minute for each."""

from dataclasses import dataclass

from bench.datasets import Dataset, large_values, many_tables, orders, sysbench, wide_updates
from bench.engines import DEFAULTS, EXACTLY_ONCE, NO_SCHEMAS, TUNED, TUNING, Settings

STREAM = "Stream"
SNAPSHOT = "Snapshot"
EXACT = "Exactly once"


@dataclass(frozen=True)
class Workload:
    title: str
    settings: Settings = TUNED
    is_snapshot: bool = False
    has_ceiling: bool = True


def by_dataset(rows: int) -> list[tuple[Dataset, list[Workload]]]:
    """`rows` is the size of the first dataset. The others are sized to match."""

    def share(part: float, step: int = 100) -> int:
        return max(1, round(rows * part / step)) * step

    return [
        (
            orders(share(1)),
            [
                Workload(STREAM),
                Workload(SNAPSHOT, is_snapshot=True),
                Workload(EXACT, TUNED | EXACTLY_ONCE, has_ceiling=False),
            ],
        ),
        (
            orders(share(0.3)),
            [
                Workload("With schemas", DEFAULTS | TUNING),
                Workload("Default producer", DEFAULTS | NO_SCHEMAS),
                Workload("Default producer, with schemas", DEFAULTS),
            ],
        ),
        (sysbench(share(0.3)), [Workload("Single-row transactions")]),
        (wide_updates(share(0.15)), [Workload("Updates of 100 columns")]),
        (large_values(share(0.01)), [Workload("Large JSON and BLOB")]),
        (many_tables(share(0.3, 50_000), 5000), [Workload("5,000 tables")]),
    ]
