"""Times kernels without checks, with them, and under compute-sanitizer, whose results must agree.

python bench/checked.py [--device cuda0] [--no-sanitizer]
"""

import argparse
import hashlib
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import gpuarray as ga

SOURCE = Path(__file__).with_name("kernels") / "checked.cu"


def square(n: int) -> tuple[int, dict[str, Any]]:
    return n, {"grid": (n // 16, n // 16), "block": (16, 16)}


CASES = {
    "axpy": (4096, {"grid": 4096 * 4096 // 256, "block": 256}),
    "looping_copy": (4096, {"grid": 2048, "block": 256}),
    "laplacian": square(4096),
    "filter_7x7": square(2048),
    "plain_product": square(1024),
    "tiled_product": square(1024),
}


def measure(context: ga.Context, launches: int) -> dict[str, tuple[float, str]]:
    """Each kernel's median seconds, and a digest of its result."""
    program = ga.Program.from_file(SOURCE, context=context)
    results = {}
    for name, (n, shape) in CASES.items():
        values = np.random.default_rng(0).random((2, n * n), "float32")
        a, b = (ga.asarray(row, context=context) for row in values)
        out = ga.zeros(n * n, "float32", context=context)
        launch = program[name].bind(out, a, b, n, **shape)
        times = []
        for _ in range(3 if launches == 1 else 9):
            launch()
            start = program.stream.record()
            for _ in range(launches):
                launch()
            times.append(program.stream.record().seconds_since(start) / launches)
        results[name] = statistics.median(times), hashlib.sha1(out.numpy()).hexdigest()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda0")
    parser.add_argument("--no-sanitizer", action="store_true")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure(ga.Context(options.device), 1)))
        return
    plain = measure(ga.Context(options.device), 20)
    others = {"checked": measure(ga.Context(options.device, check=True), 20)}
    if not options.no_sanitizer:
        command = ["compute-sanitizer", "--error-exitcode=1", sys.executable, __file__, "--child"]
        printed = subprocess.check_output([*command, "--device", options.device], text=True)
        others["sanitizer"] = json.loads(printed[printed.index("{") : printed.rindex("}") + 1])
    print(ga.find_device(options.device))
    print(f"{'kernel':16}{'plain, µs':>12}" + "".join(f"{name + ', x':>14}" for name in others))
    ratios: dict[str, list[float]] = {name: [] for name in others}
    for kernel, (seconds, digest) in plain.items():
        for name, results in others.items():
            if results[kernel][1] != digest:
                sys.exit(f"{kernel} gives another result when {name}")
            ratios[name].append(results[kernel][0] / seconds)
        print(
            f"{kernel:16}{seconds * 1e6:12.1f}" + "".join(f"{r[-1]:14.2f}" for r in ratios.values())
        )
    means = (statistics.geometric_mean(each) for each in ratios.values())
    print(f"{'geometric mean':28}" + "".join(f"{mean:14.2f}" for mean in means))


if __name__ == "__main__":
    main()
