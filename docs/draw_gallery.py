"""Draws the pictures of the manual, after scripts/demo: python docs/draw_gallery.py [PROGRAM]"""

import subprocess
import sys
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
POINTS = {
    "solids": "--interior 40000",
    "drilled_block": "--interior 40000",
    "heat_sink": "--interior 30000",
    "figures": "--surface 400",
    "tube_bank": "--interior 1500",
    "rod": "--interior 2000",
}


def shrink(source: Path, target: Path) -> None:
    """Smaller, and in 256 colours, to keep the repository light."""
    picture = Image.open(source).convert("RGB")
    picture.thumbnail((1400, 550), Image.Resampling.LANCZOS)
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(target, optimize=True)


def main(program: str = "headrace") -> None:
    (DOCS / "gallery").mkdir(exist_ok=True)
    for name, points in POINTS.items():
        shape = DOCS.parent / "examples/shapes" / f"{name}.yaml"
        path = DOCS / "gallery" / f"{name}.png"
        options = [*points.split(), "--sequence", "sobol", "-o", str(path)]
        subprocess.run([program, "sample", str(shape), *options], check=True)
        shrink(path, path)
    shrink(DOCS.parent / "out/elbow.png", DOCS / "gallery/elbow.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
