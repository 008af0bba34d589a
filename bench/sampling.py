"""From a mesh to its first training points: headrace beside FCPW, Open3D, libigl and Warp."""

import sys

from harness.race import Job, Target, main

JOBS = {
    "interior": Job(
        "The first 100,000 interior points with sdf and gradient, in thousand points/s",
        "interior",
        100_000,
        "index",
        (Target("over fastest peer (5x)", 5), Target("over open3d (10x)", 10, ("open3d",))),
    ),
    "surface": Job(
        "1,000,000 surface points with normals, in thousand points/s",
        "surface",
        1_000_000,
        "index",
        (Target("over fastest peer (8x)", 8),),
    ),
    "file": Job(
        "Binary STL on disk to 100,000 interior points, in thousand points/s",
        "interior",
        100_000,
        "file",
        (Target("over fastest peer (2x; largest 3x)", 2, large_ratio=3),),
    ),
    "memory": Job(
        "Peak memory from file to points, less the output, in bytes a triangle (under 400)",
        "interior",
        100_000,
        "file",
        weighs_memory=True,
    ),
}

if __name__ == "__main__":
    sys.exit(main(__doc__, JOBS))
