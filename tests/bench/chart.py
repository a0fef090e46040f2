#!/usr/bin/env python3
"""Draws docs/performance.svg from the rows that `run.py --save` wrote: chart.py ROWS.jsonl OUT.svg"""

import json
import re
import sys

import matplotlib.pyplot as plt

SHOWN = [
    r"colsum, 512x2048 uint16",
    r"(minmax|colsum|mean3|compare), [\d.]+ GiB of float32",
    r"text, (8 columns of -1234.5678|17-digit floats)",
    r"minmax of each of .*|mean of \d+ frames .*",
    r"lu, n = (5000|16384)",
    r"factorisation, n = (5000|16384), on the card",
]


def main(rows_path, chart_path):
    with open(rows_path) as file:
        rows = [json.loads(line) for line in file]
    shown = [row for pattern in SHOWN for row in rows if re.fullmatch(pattern, row["name"])]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "arrstat", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 0.32 * len(shown) + 0.8), layout="constrained")
    for place, row in enumerate(shown):
        seconds, peer = min((taken, name) for name, taken in row["peers"].items() if not name.startswith("bare"))
        ratio = seconds / row["seconds"]
        axes.barh(place, ratio - 1, left=1, color="#3b6ea5")
        axes.text(ratio * 1.06, place, f"{ratio:.3g}× {peer}", va="center")
    axes.set_yticks(range(len(shown)), [row["name"] for row in shown])
    axes.invert_yaxis()
    axes.set(xscale="log", xlim=(1, 1000), xlabel="times as fast as the fastest peer")
    axes.set_xticks([1, 2, 5, 10, 20, 50, 100, 200], ["1", "2", "5", "10", "20", "50", "100", "200"])
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(chart_path, metadata={"Date": None, "Creator": None} if chart_path.endswith(".svg") else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
