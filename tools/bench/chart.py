"""Draws each workload's rate as a multiple of Debezium's."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench.measure import summarise
from bench.report import Runs
from bench.stage import DEBEZIUM, OURS
from bench.throughput import PRODUCER

BAR_HEIGHT = 0.36
COLOURS = {OURS: "#1667b1", PRODUCER: "#b9c2cc"}


def draw_chart(results: Runs, path: Path) -> None:
    figure = Figure(figsize=(8, 1.2 + 0.48 * len(results)), layout="constrained")
    axes = figure.subplots()
    for place, runs in enumerate(results.values()):
        unit = summarise(runs[DEBEZIUM]).rows_per_second
        for shift, program in enumerate(each for each in COLOURS if each in runs):
            middle = summarise(runs[program]).rows_per_second / unit
            times = [each.rows_per_second / unit for each in runs[program]]
            height = place + (shift - 0.5) * BAR_HEIGHT
            label = program if place == 0 else None
            axes.barh(height, middle, BAR_HEIGHT, color=COLOURS[program], label=label)
            axes.hlines(height, min(times), max(times), color="black", linewidth=0.8)
            axes.text(max(times), height, f"  {middle:.1f}", verticalalignment="center", size=9)
    axes.axvline(1, color="#c2410c", linestyle="--", linewidth=1, label=DEBEZIUM)
    axes.set_yticks(range(len(results)), list(results))
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.02)
    axes.set_xlabel("Rows/s into Kafka, as a multiple of Debezium's: median and range")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    # Text stays text, and the same results give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "binwake"}):
        figure.savefig(path, metadata={"Date": None})
