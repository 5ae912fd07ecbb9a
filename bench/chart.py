"""Draws docs/arrays.svg from the table of arrays in docs/benchmarks.md. It needs matplotlib."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
COLOURS = {"gpuarray": "#1565c0", "CuPy": "#f2a541", "PyTorch": "#9e9e9e"}
SHOWN = (
    "a + b, float32",
    "a + b, int8",
    "a + b.T",
    "transposed copy",
    "a + row",
    "sum, all",
    "sum, axis 0",
    "argmax, axis 1",
    "cumsum, axis 1",
)


def speeds() -> dict[str, list[float]]:
    lines = (DOCS / "benchmarks.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in lines]
    return {row[0]: list(map(float, row[1:4])) for row in rows if row and row[0] in SHOWN}


def main() -> None:
    table = speeds()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpuarray"})
    figure, axes = plt.subplots(figsize=(9, 3.4), layout="constrained")
    for column, (name, colour) in enumerate(COLOURS.items()):
        places = [row + 0.27 * (column - 1) for row in range(len(SHOWN))]
        axes.bar(places, [table[row][column] for row in SHOWN], 0.27, label=name, color=colour)
    axes.set_xticks(
        range(len(SHOWN)),
        [row.replace(", ", "\n").replace(" copy", "\ncopy") for row in SHOWN],
        fontsize=9,
    )
    axes.set_ylabel("GB/s; more is better")
    axes.set_title("Arrays of 8192 x 8192 on an NVIDIA H200", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=3, frameon=False, loc="lower right", bbox_to_anchor=(1, 0.98))
    figure.savefig(DOCS / "arrays.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
