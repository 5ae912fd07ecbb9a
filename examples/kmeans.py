"""k-means from random centres, all on the device: python kmeans.py [POINTS]"""

import sys

import gpuarray as ga


@ga.fuse
def improved(points, centres, clusters):
    """Moves each centre to the mean of the points that are nearest to it, if there are any."""
    nearest = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
    belongs = (nearest[:, None] == clusters)[..., None]
    counts = belongs.sum(0, dtype="float32")
    return ga.where(counts > 0, (belongs * points[:, None]).sum(0) / counts, centres)


def main(count):
    rng = ga.random.default_rng(1)
    blobs = ga.asarray([[0, 0], [10, 10]], "float32")
    points = blobs[rng.integers(0, len(blobs), count)] + rng.standard_normal((count, 2), "float32")

    centres, clusters = points[rng.choice(count, len(blobs), replace=False)], ga.arange(len(blobs))
    for _ in range(20):
        centres = improved(points, centres, clusters)
    print(centres[ga.argsort(centres[:, 0])])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
