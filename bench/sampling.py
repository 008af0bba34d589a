"""From a mesh to its first training points: headrace beside FCPW, Open3D, libigl and Warp."""

import sys

from harness.race import Job, main

JOBS = {
    "interior": Job(
        "The first 100,000 interior points with sdf and gradient, in thousand points/s",
        "interior",
        100_000,
        "index",
    ),
    "surface": Job(
        "1,000,000 surface points with normals, in thousand points/s",
        "surface",
        1_000_000,
        "index",
    ),
    "file": Job(
        "Binary STL on disk to 100,000 interior points, in thousand points/s",
        "interior",
        100_000,
        "file",
    ),
    "memory": Job(
        "Peak memory from file to points, less the output, in bytes a triangle",
        "interior",
        100_000,
        "file",
        ratios=(),
        weighs_memory=True,
    ),
}

if __name__ == "__main__":
    sys.exit(main(__doc__, JOBS))
