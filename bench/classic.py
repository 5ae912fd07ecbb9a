"""Runs one program, built against libgpuarray 0.7.6, on that library and on this one.

The results must be equal. The two processes then take turns at each row, and the median counts.
`scripts/bench` builds the program.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SONAME = "libgpuarray.so.3"
ROUNDS = 15
ROUND_SECONDS = 0.005


class Client:
    """classic.c, running on the library in one folder."""

    def __init__(self, command: list[str], folder: Path) -> None:
        path = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
        self.library = (folder / SONAME).resolve()
        self.process = subprocess.Popen(
            command,
            env=os.environ | {"LD_LIBRARY_PATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.rows = self.answer().split(";")[:-1]
        if self.library not in self.loaded():
            sys.exit(f"the program did not load {self.library}")

    def answer(self) -> str:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise ChildProcessError(f"the program failed on {self.library}")
        return line.strip()

    def ask(self, row: int, calls: int) -> str:
        print(row, calls, file=self.process.stdin, flush=True)
        return self.answer()

    def loaded(self) -> set[Path]:
        maps = Path(f"/proc/{self.process.pid}/maps").read_text()
        return set(map(Path, re.findall(r" (/.*)", maps)))

    def lend_vendor_libraries(self, folder: Path) -> None:
        """0.7.6 opens them by names without a version, which only development packages install."""
        for path in self.loaded():
            name = re.match(r"lib(cuda|nvrtc|cublas|OpenCL|clblast)\.so", path.name)
            if name and not (folder / name[0]).exists():
                (folder / name[0]).symlink_to(path)


def race(row: int, clients: list[Client]) -> list[float]:
    calls = 1
    for _ in range(2):  # The wait at the end swells the first estimate.
        slowest = max(float(client.ask(row, calls)) for client in clients)
        calls = max(1, int(ROUND_SECONDS / slowest))
    times: dict[Client, list[float]] = {client: [] for client in clients}
    for turn in range(ROUNDS if slowest < 2 * ROUND_SECONDS else 5):
        for client in clients[:: 1 if turn % 2 else -1]:
            times[client].append(float(client.ask(row, calls)))
    return [statistics.median(times[client]) for client in clients]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder, or a bundle")
    parser.add_argument("device", help="such as cuda0 or opencl0:0")
    parser.add_argument("--check", action="store_true", help="small arrays, no BLAS, no times")
    options = parser.parse_args()
    if not (device := re.fullmatch(r"(cuda|opencl)(?:(\d+):)?(\d+)", options.device)):
        parser.error(f"libgpuarray 0.7.6 has no device {options.device}")
    peer = options.build.resolve() / "share/gpuarray-bench/peer"
    command = [str(peer / "classic"), *device.groups("0"), "64" if options.check else "4096"]

    ours = Client(command, options.build.resolve() / "lib")
    rows = [row for row, name in enumerate(ours.rows) if not (options.check and "BLAS" in name)]
    results = [ours.ask(row, 0) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, SONAME).symlink_to(peer / "libgpuarray-0.7.6.so")
        ours.lend_vendor_libraries(Path(folder))
        theirs = Client(command, Path(folder))
        if not options.check:
            print(f"{'4096 x 4096; small is 32 x 32':36}{'ours, us':>12}{'0.7.6, us':>12}   ratio")
        different = []
        for row, result in zip(rows, results, strict=True):
            try:
                if theirs.ask(row, 0) != result:
                    different.append(ours.rows[row])
            except ChildProcessError:
                different.append(f"{ours.rows[row]} (0.7.6 fails)")
                theirs = Client(command, Path(folder))
                continue
            if not options.check:
                own, other = race(row, [ours, theirs])
                print(f"{ours.rows[row]:36}{own * 1e6:12.3f}{other * 1e6:12.3f}{own / other:8.3f}")
    for client in ours, theirs:
        client.process.communicate()
    if different:
        sys.exit(f"the results differ in: {'; '.join(different)}")
    print(f"The two libraries give equal results in {len(rows)} rows.")


if __name__ == "__main__":
    main()
