"""Heat spreads through a plate from its hot edge: python heat.py [STEPS]"""

import sys

import gpuarray as ga


@ga.fuse
def step(plate, following, rate):
    """Writes the plate's next state, and gives the largest change."""
    inner = plate[1:-1, 1:-1]
    around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    change = rate * (around - 4 * inner)
    following[1:-1, 1:-1] = inner + change
    return abs(change).max()


plate = ga.zeros((200, 300), "float32")
plate[0] = 100
following = plate.copy()
print(step.explain(plate, following, 0.2).partition("\n\n")[0])

for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 1000):
    largest = step(plate, following, 0.2)
    plate, following = following, plate
print(f"mean temperature {plate.mean().item():.4f}, last change {largest.item():.4f}")
