"""The tables that docs/performance.md quotes. A cell is a median, with the range of the runs."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from bench.latency import Latency
from bench.measure import Result, summarise
from bench.stage import BASELINE, DEBEZIUM, OURS
from bench.throughput import BASELINE_TAIL, DUMP, MYSQLBINLOG, PRODUCER, TAIL
from bench.workloads import EXACT, STREAM

Runs = Mapping[str, Mapping[str, Sequence[Result]]]


def print_throughput(results: Runs) -> None:
    _print_rates(results)
    _print_costs(results)
    _print_log_rates(results)
    if EXACT in results and STREAM in results:
        share = _ratio(results[EXACT][OURS], results[STREAM][OURS])
        print(f"Exactly once runs at {share:.0%} of the rate of at least once.\n")
    if STREAM in results:
        runs = results[STREAM]
        print(
            f"On the first, `{MYSQLBINLOG}` reads {_rates(runs[MYSQLBINLOG])} rows/s, so `tail` is"
            f" {_ratio(runs[TAIL], runs[MYSQLBINLOG]):.1f} times as fast.\n"
        )


def print_against_baseline(results: Runs) -> None:
    rows = []
    for title, runs in results.items():
        for name, old, new in ((title, BASELINE, OURS), (f"`tail`: {title}", BASELINE_TAIL, TAIL)):
            if old in runs:
                before, after = summarise(runs[old]), summarise(runs[new])
                rows.append(
                    [
                        name,
                        *(_rates(runs[each]) for each in (old, new)),
                        f"**{_ratio(runs[new], runs[old]):.2f}**",
                        *(
                            _spread([r.cpu_seconds for r in runs[each]], ".2f")
                            for each in (old, new)
                        ),
                        f"**{after.cpu_seconds / before.cpu_seconds:.2f}**",
                        f"{before.peak_mib:.0f}, {after.peak_mib:.0f}",
                    ]
                )
    heads = ["Rows/s before", "After", "Times", "CPU s before", "After", "Times", "Peak MiB"]
    _print_table(["Workload", *heads], rows)


def print_latency(results: Mapping[str, Mapping[str, Sequence[Latency]]]) -> None:
    _print_table(
        ["Settings", "Program", "p50, ms", "p99, ms"],
        (
            [
                title,
                program,
                _spread([each.p50_millis for each in runs], ".1f"),
                _spread([each.p99_millis for each in runs], ".1f"),
            ]
            for title, programs in results.items()
            for program, runs in programs.items()
        ),
    )


def print_scaling(results: Mapping[str, Mapping[int, Sequence[Result]]]) -> None:
    rows = []
    for title, sizes in results.items():
        seconds = [[size / each.rows_per_second for each in runs] for size, runs in sizes.items()]
        peaks = [summarise(runs).peak_mib for runs in sizes.values()]
        rows.append(
            [
                title,
                "; ".join(f"{size:,}" for size in sizes),
                "; ".join(_spread(each, ".2f") for each in seconds),
                f"**{median(seconds[1]) / median(seconds[0]):.1f}**",
                "; ".join(f"{peak:.0f}" for peak in peaks),
            ]
        )
    _print_table(["What grows", "Sizes", "Seconds", "Times as long", "Peak MiB"], rows)


def _print_rates(results: Runs) -> None:
    rows = []
    for title, runs in results.items():
        ours, peer, ceiling = runs[OURS], runs.get(DEBEZIUM), runs.get(PRODUCER)
        rows.append(
            [
                title,
                _rates(peer) if peer else "",
                _rates(ours),
                f"**{_ratio(ours, peer):.1f}**" if peer else "",
                _rates(ceiling) if ceiling else "",
                f"**{_ratio(ours, ceiling):.0%}**" if ceiling else "",
            ]
        )
    _print_table(["Rows/s", DEBEZIUM, OURS, "Times", PRODUCER, "Share of it"], rows)


def _print_costs(results: Runs) -> None:
    rows = []
    for title, runs in results.items():
        programs = [runs[program] for program in (DEBEZIUM, OURS) if program in runs]
        costs = [summarise(each) for each in programs]
        firsts = [[each.first_record_seconds or 0 for each in program] for program in programs]
        rows.append(
            [
                title,
                _pair([each.cpu_seconds for each in costs], ".1f"),
                _pair([each.peak_mib for each in costs], ",.0f"),
                ", ".join(_spread(each, ".2f") for each in firsts),
            ]
        )
    _print_table(["Debezium, binwake", "CPU s", "Peak MiB", "First record, s"], rows)


def _print_log_rates(results: Runs) -> None:
    _print_table(
        ["Rows/s", DUMP, "`tail` to /dev/null", "Share of it"],
        (
            [
                title,
                _rates(runs[DUMP]),
                _rates(runs[TAIL]),
                f"**{_ratio(runs[TAIL], runs[DUMP]):.0%}**",
            ]
            for title, runs in results.items()
            if DUMP in runs
        ),
    )


def _print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def _spread(values: Sequence[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def _rates(runs: Sequence[Result]) -> str:
    return _spread([float(f"{each.rows_per_second:.3g}") for each in runs], ",.0f")


def _ratio(ours: Sequence[Result], other: Sequence[Result]) -> float:
    return summarise(ours).rows_per_second / summarise(other).rows_per_second


def _pair(values: Sequence[float], form: str) -> str:
    listed = ", ".join(f"{value:{form}}" for value in values)
    return f"{listed}: **1/{values[0] / values[1]:.0f}**" if len(values) == 2 else listed
