"""Training points for the air around a heat sink whose fins vary from point to point.

Writes a ParaView file for each boundary condition, and one for the air.
"""

import argparse
from pathlib import Path

from headrace.geometry import Box, Channel, Parameter, Parameterization, Plane
from headrace.io import save

height, length = Parameter("fin_height"), Parameter("fin_length")
designs = Parameterization({height: (0.2, 0.6), length: (0.5, 1.0)})

base = Box((-1, 0, -0.3), (0, 0.2, 0.3)).named("base")
fin = Box((-0.5 - length / 2, 0.2, -0.3), (-0.5 + length / 2, 0.2 + height, -0.26), designs)
fins = fin.repeat(0.14, (0, 0, 0), (0, 0, 4)).named("fins")

# A channel has no ends. Each plane adds one, and cuts away what lies in front of it.
walls = Channel((-2.5, 0, -0.5), (2.5, 1, 0.5)).named("walls")
inlet = Plane((-2.5, 0, -0.5), (-2.5, 1, 0.5), normal=-1).named("inlet")
outlet = Plane((2.5, 0, -0.5), (2.5, 1, 0.5), normal=1).named("outlet")
air = (walls & inlet & outlet) - (base + fins).named("sink")


def write_points(folder: Path) -> None:
    """Each row has its own fin_height and fin_length, so measures are means over the designs."""
    parts = ("inlet", "outlet", "walls", "sink")
    samples = {part: air.sample_boundary(5000, part=part, seed=0) for part in parts}
    samples["air"] = air.sample_interior(50_000, compute_sdf_derivatives=True, seed=0)
    samples["wake"] = air.sample_interior(
        10_000, criteria="0 < x < 1 and y < 0.2 + fin_height", seed=0
    )

    folder.mkdir(parents=True, exist_ok=True)
    for name, columns in samples.items():
        save(columns, folder / f"{name}.vtp")
        print(f"{name:6} {len(columns['x']):6} points, measure {columns['area'].sum():.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the .vtp files")
    write_points(parser.parse_args().folder)
