"""The rate in a long run on one mesh: headrace beside FCPW, Open3D, libigl and Warp."""

import sys
from functools import partial

from harness import meshes
from harness.race import Job, Ratio, main

JOBS = {
    "interior": Job(
        "Interior points with sdf and gradient, 100,000 a call, in thousand points/s",
        "interior",
        100_000,
        "long run",
        (
            Ratio(),
            Ratio("two threads", ("headrace",), "headrace-2-threads"),
            Ratio("float64", ("headrace",), "headrace-float64"),
        ),
    ),
    "small-calls": Job(
        "The same, 4,096 a call",
        "interior",
        4096,
        "long run",
    ),
    "exterior": Job(
        "Exterior points in a box ten times the mesh's size",
        "exterior",
        100_000,
        "long run",
    ),
    "domain": Job("That box less the mesh", "tunnel_less_solid", 100_000, "long run"),
    "thin": Job(
        "A solid that fills 1% of its box, and a bulky one",
        "interior",
        100_000,
        "long run",
        meshes={
            "coiled-pipe": partial(meshes.coiled_pipe, 512, 32),
            "bulky-ball": partial(meshes.lumpy_ball, 6),
        },
    ),
    "cad": Job(
        "A mesh of long slivers and large flat faces",
        "interior",
        100_000,
        "long run",
        meshes={"drilled-block": partial(meshes.drilled_block, 512)},
        leniency=5,  # On slivers, the float32 peers are off by 4e-5 of the diagonal; libigl is not.
    ),
    "grid": Job(
        "From arrays to sdf_grid(128), in thousand nodes/s",
        "grid",
        128**3,
        "arrays",
    ),
}

if __name__ == "__main__":
    sys.exit(main(__doc__, JOBS))
