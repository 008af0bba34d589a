"""Writes a flanged 90-degree pipe elbow as a watertight OBJ file with named parts.

Sizes are millimetres, and near those of a cast DN100 fitting. Only the standard library is used.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

BEND_RADIUS = 152
BORE_RADIUS = 50
PIPE_RADIUS = 61
HUB_RADIUS = 72  # Of the cone behind a flange, and of the raised face before it.
FLANGE_RADIUS = 110
BOLT_CIRCLE_RADIUS = 90
BOLT_HOLE_RADIUS = 9
BOLTS = 8

# Distances along the straight pipe, from the end of the bend.
HUB_START = 12
FLANGE_BACK = 40
FLANGE_FRONT = 60
RAISED_FACE = 63

SEGMENTS_PER_BOLT = 12
SEGMENTS_AROUND = BOLTS * SEGMENTS_PER_BOLT
SEGMENTS_ALONG_BEND = 32
SEGMENTS_ACROSS_FLANGE = 6

Point = tuple[float, float, float]
Planar = tuple[float, float]


class Section(NamedTuple):
    """A plane across the pipe: at an angle round the bend, then a distance straight on."""

    angle: float
    distance: float = 0

    def place(self, outline: Sequence[Planar]) -> list[Point]:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x, z = -self.distance * sin, self.distance * cos
        return [(x + (BEND_RADIUS + u) * cos, v, z + (BEND_RADIUS + u) * sin) for u, v in outline]

    def ring(self, radius: float) -> list[Point]:
        return self.place([polar(radius, step) for step in range(SEGMENTS_AROUND)])


def polar(radius: float, step: int) -> Planar:
    angle = math.tau * (step % SEGMENTS_AROUND) / SEGMENTS_AROUND
    return radius * math.cos(angle), radius * math.sin(angle)


def bolt_outlines(bolt: int) -> tuple[list[Planar], list[Planar]]:
    """One bolt's sector of a flange, and its hole, with a point facing each of the sector's."""
    first, last = bolt * SEGMENTS_PER_BOLT, (bolt + 1) * SEGMENTS_PER_BOLT
    width = (FLANGE_RADIUS - HUB_RADIUS) / SEGMENTS_ACROSS_FLANGE
    radii = [HUB_RADIUS + width * i for i in range(1, SEGMENTS_ACROSS_FLANGE)]
    sector = [
        *(polar(HUB_RADIUS, step) for step in range(first, last + 1)),
        *(polar(radius, last) for radius in radii),
        *(polar(FLANGE_RADIUS, step) for step in range(last, first - 1, -1)),
        *(polar(radius, first) for radius in reversed(radii)),
    ]
    u, v = polar(BOLT_CIRCLE_RADIUS, (first + last) // 2)
    angles = [math.atan2(b - v, a - u) for a, b in sector]
    hole = [
        (u + BOLT_HOLE_RADIUS * math.cos(a), v + BOLT_HOLE_RADIUS * math.sin(a)) for a in angles
    ]
    return sector, hole


class Surface:
    """Triangles by part, with shared vertices."""

    def __init__(self) -> None:
        self.numbers: dict[Point, int] = {}
        self.parts: dict[str, list[tuple[int, int, int]]] = defaultdict(list)

    def loft(self, part: str, *loops: list[Point]) -> None:
        """Joins each loop to the next. Outside is to the right of the way from one to the next."""
        number = self.numbers
        rows = [[number.setdefault(p, len(number) + 1) for p in [*loop, loop[0]]] for loop in loops]
        for near, far in pairwise(rows):
            for (a, b), (d, c) in zip(pairwise(near), pairwise(far), strict=True):
                self.parts[part] += [(a, b, c), (a, c, d)]

    def obj(self) -> str:
        lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in self.numbers]
        for part, triangles in self.parts.items():
            lines += [f"g {part}", *(f"f {a} {b} {c}" for a, b, c in triangles)]
        return "\n".join(lines) + "\n"


def add_end(surface: Surface, name: str, angle: float, direction: int) -> None:
    """The straight pipe and flange that leave the bend at `angle`, forwards (1) or back (-1)."""
    bend, hub, back, front, face = (
        Section(angle, direction * distance)
        for distance in (0, HUB_START, FLANGE_BACK, FLANGE_FRONT, RAISED_FACE)
    )

    def loft(part: str, *loops: list[Point]) -> None:
        surface.loft(part, *loops[::direction])

    flange = f"{name}.flange"
    loft("pipe", bend.ring(PIPE_RADIUS), hub.ring(PIPE_RADIUS))
    loft("bore", face.ring(BORE_RADIUS), bend.ring(BORE_RADIUS))
    loft(f"{name}.face", face.ring(HUB_RADIUS), face.ring(BORE_RADIUS))
    loft(flange, hub.ring(PIPE_RADIUS), back.ring(HUB_RADIUS))
    loft(flange, back.ring(FLANGE_RADIUS), front.ring(FLANGE_RADIUS))
    loft(flange, front.ring(HUB_RADIUS), face.ring(HUB_RADIUS))
    for sector, hole in map(bolt_outlines, range(BOLTS)):
        loft(flange, back.place(sector), back.place(hole))
        loft(f"{name}.bolt_holes", back.place(hole), front.place(hole))
        loft(flange, front.place(hole), front.place(sector))


def flanged_elbow() -> Surface:
    surface = Surface()
    bend = [Section(math.pi / 2 * i / SEGMENTS_ALONG_BEND) for i in range(SEGMENTS_ALONG_BEND + 1)]
    surface.loft("pipe", *(section.ring(PIPE_RADIUS) for section in bend))
    surface.loft("bore", *(section.ring(BORE_RADIUS) for section in reversed(bend)))
    add_end(surface, "inlet", bend[0].angle, -1)
    add_end(surface, "outlet", bend[-1].angle, 1)
    return surface


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the OBJ file to write")
    parser.parse_args().output.write_text(flanged_elbow().obj())
