"""Holds a late window of samples against an early one, and the topics against the tables."""

from collections.abc import Sequence
from statistics import median

from soak.subject import Subject

MAX_GROWTH_MIB = 4
HEAD = (
    "| Worker | Median MiB, early | late | Descriptors, early | late | Threads, early | late "
    "| Rows | Lost or wrong | Repeated |\n" + "|---" * 10 + "|"
)


def _usual_range(counts: Sequence[int]) -> tuple[int, int]:
    """Without the lowest and the highest tenth."""
    ordered, tenth = sorted(counts), len(counts) // 10
    return ordered[tenth], ordered[-1 - tenth]


def _has_risen(early: Sequence[int], late: Sequence[int]) -> bool:
    """Kafka's clients come and go, so a count has a range. A leak lifts both its ends."""
    (low, high), (late_low, late_high) = _usual_range(early), _usual_range(late)
    return late_low > low and late_high > high


def judge(subject: Subject) -> tuple[str, list[str]]:
    """A line of the table, and what is wrong. The first quarter is the warm-up."""
    samples = subject.samples
    quarter = max(1, len(samples) // 4)
    early, late = samples[quarter : 2 * quarter], samples[-quarter:]
    mib = [median(each.mib for each in window) for window in (early, late)]
    descriptors = [[each.descriptors for each in window] for window in (early, late)]
    threads = [[each.threads for each in window] for window in (early, late)]
    rows = subject.compare_rows()
    cells = [subject.name.replace("_", " "), *(f"{each:.1f}" for each in mib)]
    cells += ["{} to {}".format(*_usual_range(window)) for window in descriptors + threads]
    cells += [f"{count:,}" for count in rows]
    faults = {
        f"memory grew by more than {MAX_GROWTH_MIB} MiB": mib[1] > mib[0] + MAX_GROWTH_MIB,
        "it holds more descriptors": _has_risen(*descriptors),
        "it runs more threads": _has_risen(*threads),
        "the topics differ from the tables": rows.wrong > 0,
        "changes came twice": subject.is_exact and rows.repeated > 0,
    }
    found = [f"{subject.name}: {fault}" for fault, is_so in faults.items() if is_so]
    return f"| {' | '.join(cells)} |", found
