"""Usage: make bench [BENCH_FLAGS="--only Stream --runs 1 --alone"]"""

import argparse

from bench import report
from bench.chart import draw_chart
from bench.latency import measure_latency
from bench.scaling import measure_scaling
from bench.stage import open_stage
from bench.throughput import Throughput
from bench.workloads import by_dataset
from lab.binwake import ROOT

LATENCY = "Latency"
SCALING = "Scaling"
CHART = ROOT / "build" / "performance.svg"


def run_workloads(options: argparse.Namespace) -> None:
    with open_stage(options.runs, not options.alone, options.baseline) as stage:
        throughput = Throughput(stage)
        for dataset, workloads in by_dataset(options.rows):
            if chosen := [each for each in workloads if each.title in options.only]:
                throughput.measure(dataset, chosen)
    if options.baseline:
        report.print_against_baseline(throughput.results)
        return
    report.print_throughput(throughput.results)
    if not options.alone:
        draw_chart(throughput.results, CHART)
        print(f"The chart is at {CHART}\n")


def main() -> None:
    titles = [each.title for _, workloads in by_dataset(1) for each in workloads]
    parts = [*titles, LATENCY, SCALING]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="other sizes follow from it")
    parser.add_argument("--runs", type=int, default=3, help="the tables give medians")
    parser.add_argument("--alone", action="store_true", help="leave Debezium out")
    parser.add_argument("--baseline", default="", help="another build, to take turns with this one")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if set(titles) & set(options.only):
        run_workloads(options)
    if LATENCY in options.only:
        with open_stage(options.runs, not options.alone, options.baseline) as stage:
            report.print_latency(measure_latency(stage))
    if SCALING in options.only:
        with open_stage(options.runs, with_debezium=False) as stage:
            report.print_scaling(measure_scaling(stage, options.rows))


# The consumer's process imports this module too.
if __name__ == "__main__":
    main()
