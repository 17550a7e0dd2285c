"""The table that docs/performance.md quotes."""

from statistics import median

from bench.measure import Result


def summarise(results: list[Result]) -> Result:
    return Result(
        median(each.rows_per_second for each in results),
        median(each.cpu_seconds for each in results),
        median(each.peak_mib for each in results),
    )


def print_table(results: dict[str, dict[str, list[Result]]]) -> None:
    """`results` is by work and then by program, with the peer first and binwake second."""
    print("| Work | Program | Rows/s (range) | CPU s | Peak MiB |")
    print("|---|---|---|---|---|")
    for work, programs in results.items():
        for program, runs in programs.items():
            middle = summarise(runs)
            rates = [each.rows_per_second for each in runs]
            print(
                f"| {work} | {program} | {middle.rows_per_second:,.0f}"
                f" ({min(rates):,.0f} to {max(rates):,.0f})"
                f" | {middle.cpu_seconds:.1f} | {middle.peak_mib:,.0f} |"
            )
        if len(programs) == 2:
            peer, ours = (summarise(runs) for runs in programs.values())
            print(
                f"| | **ratio** | **{ours.rows_per_second / peer.rows_per_second:.1f} times**"
                f" | **{fraction(ours.cpu_seconds, peer.cpu_seconds)}**"
                f" | **{fraction(ours.peak_mib, peer.peak_mib)}** |"
            )


def fraction(ours: float, peer: float) -> str:
    return f"1/{peer / ours:.1f}" if ours < peer else f"{ours / peer:.1f} times"
