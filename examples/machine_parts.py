"""Writes six small machine parts as OBJ files, of very different sizes, in millimetres.

Each is a closed profile of rings about the z axis. Only the standard library is used.
"""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from flanged_elbow import Point, Surface

SEGMENTS = 144


def ring(radius: float, z: float, outline: Callable[[float], float] = lambda _: 1) -> list[Point]:
    """A circle, unless `outline` gives a factor on the radius for each angle."""
    angles = [math.tau * step / SEGMENTS for step in range(SEGMENTS)]
    return [
        (radius * outline(a) * math.cos(a), radius * outline(a) * math.sin(a), z) for a in angles
    ]


def hexagon(angle: float) -> float:
    return 1 / math.cos(angle % (math.pi / 3) - math.pi / 6)


def teeth(angle: float) -> float:
    return 1 + 0.12 * max(-1, min(1, 1.5 * math.cos(8 * angle)))


def lobes(angle: float) -> float:
    return 1 + 0.25 * math.cos(3 * angle)


TUBE = [math.tau * step / 32 for step in range(32)]

#: Each part's rings, which go up its outside and down its bore.
PARTS = {
    "funnel": [ring(24, 0), ring(24, 40), ring(70, 100), ring(55, 100), ring(12, 44), ring(12, 0)],
    "gear": [ring(40, 0, teeth), ring(40, 20, teeth), ring(12, 20), ring(12, 0)],
    "knob": [
        *(ring(8, 0), ring(8, 12), ring(20, 12, lobes), ring(20, 22, lobes)),
        *(ring(4, 22), ring(4, 0)),
    ],
    "nut": [ring(6.5, 0, hexagon), ring(6.5, 6.5, hexagon), ring(4, 6.5), ring(4, 0)],
    "pulley": [
        *(ring(100, 0), ring(100, 12), ring(70, 30), ring(70, 40), ring(100, 58), ring(100, 70)),
        *(ring(25, 70), ring(25, 0)),
    ],
    "seal": [ring(15 + 4 * math.cos(a), 4 * math.sin(a)) for a in TUBE],
}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, rings in PARTS.items():
        surface = Surface()
        surface.loft(name, *rings, rings[0])
        (folder / f"{name}.obj").write_text(surface.obj())
