"""Simulation results, made and written by VTK itself."""

import numpy as np
import pyvista as pv
import vtk

NUMBER_TYPES = [
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
]
XML_FORMS = [
    "ascii",
    "binary",
    "raw",
    "base64",
    "binary zlib",
    "raw zlib",
    "base64 lz4",
    "raw lzma",
]
XML_FORMS += ["raw big", "binary zlib big wide", "raw zlib one-block", "base64 zlib tiny-blocks"]
LEGACY_FORMS = ["ascii 42", "binary 42", "ascii 51", "binary 51"]


def write(mesh, path, form="raw"):
    words = form.split()
    is_polydata = mesh.IsA("vtkPolyData")
    if path.suffix == ".vtk":
        writer = vtk.vtkPolyDataWriter() if is_polydata else vtk.vtkUnstructuredGridWriter()
        writer.SetFileType(2 if "binary" in words else 1)
        writer.SetFileVersion(42 if "42" in words else 51)
    else:
        writer = vtk.vtkXMLPolyDataWriter() if is_polydata else vtk.vtkXMLUnstructuredGridWriter()
        writer.SetDataMode({"ascii": 0, "binary": 1}.get(words[0], 2))
        writer.SetEncodeAppendedData("base64" in words)
        writer.SetCompressorType(
            sum(i * (w in words) for i, w in enumerate(["", "zlib", "lz4", "lzma"]))
        )
        writer.SetByteOrder(0 if "big" in words else 1)
        writer.SetHeaderType(64 if "wide" in words else 32)
        writer.SetBlockSize(
            1 << 24 if "one-block" in words else 72 if "tiny-blocks" in words else 32768
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.SetFileName(str(path))
    writer.SetInputData(mesh)
    assert writer.Write()
    return path


def graded_box(cells=6, jitter=0.0):
    """Hexahedra of many sizes that fill the cube from -1 to 1. `jitter` warps the inner faces."""
    line = np.sinh(np.linspace(-2, 2, cells + 1)) / np.sinh(2)
    mesh = pv.StructuredGrid(
        *np.meshgrid(line, line, line, indexing="ij")
    ).cast_to_unstructured_grid()
    inner = (abs(mesh.points) < 0.999).all(axis=1)
    noise = np.random.default_rng(cells).uniform(-1, 1, (inner.sum(), 3))
    mesh.points[inner] += jitter * np.diff(line).min() * noise
    return mesh


def with_every_type(mesh):
    random = np.random.default_rng(1)
    for data, count in (
        (mesh.cell_data, mesh.n_cells),
        (mesh.point_data, mesh.n_points),
        (mesh.field_data, 3),
    ):
        for i, name in enumerate(NUMBER_TYPES):
            shape = (count, 1 + i % 4)
            if name.startswith("float"):
                data[name] = random.normal(size=shape).astype(name)
            else:
                ends = np.iinfo(name)
                data[name] = random.integers(
                    ends.min, min(ends.max, 2**63 - 1), shape, name, endpoint=True
                )
    return mesh


def flow(cells=6, speed=1.0):
    mesh = graded_box(cells)
    for data, at in ((mesh.cell_data, mesh.cell_centers().points), (mesh.point_data, mesh.points)):
        data["p"] = speed * (1 + at[:, 0] ** 2)
        data["U"] = (speed * at[:, ::-1]).astype("float32")
    mesh.cell_data["zone"] = (np.arange(mesh.n_cells) % 5).astype("uint8")
    mesh.field_data["speed"] = [speed]
    return mesh


def write_runs(folder, count, cells=6):
    """Cases of growing size, each with a cube for its body."""
    for i in range(count):
        write(flow(cells + i, 1.0 + i), folder / f"run_{i + 1}/volume.vtu", "raw zlib")
        write(
            pv.Cube(x_length=0.5, y_length=0.5, z_length=0.5 + i / 4),
            folder / f"run_{i + 1}/wall.vtp",
        )
    return sorted(folder.glob("*/volume.vtu"))


def reference_cell(cell_type, count=None):
    """One cell, with its nodes at their parametric coordinates."""
    generic = vtk.vtkGenericCell()
    generic.SetCellType(cell_type)
    cell = generic.GetRepresentativeCell()
    if count:
        cell.GetPoints().SetNumberOfPoints(count)
        cell.GetPointIds().SetNumberOfIds(count)
        if hasattr(cell, "SetUniformOrderFromNumPoints"):
            cell.SetUniformOrderFromNumPoints(count)
        cell.Initialize()
    points = np.reshape(cell.GetParametricCoords(), (-1, 3))
    if cell_type == vtk.VTK_QUADRATIC_PYRAMID:
        points[9:] = (points[:4] + points[4]) / 2
    return pv.UnstructuredGrid([len(points), *range(len(points))], [cell_type], points)


def polyhedron(points, faces):
    stream = [len(faces), *(n for face in faces for n in (len(face), *face))]
    return pv.UnstructuredGrid([len(stream), *stream], [42], np.array(points, float))


def as_polyhedra(mesh, every=2):
    stream, types = [], []
    for i, cell in enumerate(mesh.cell):
        faces = [6, *(n for face in cell.faces for n in (4, *face.point_ids))]
        own = faces if i % every == 0 else cell.point_ids
        stream += [len(own), *own]
        types.append(42 if i % every == 0 else 12)
    return pv.UnstructuredGrid(stream, types, mesh.points)


def write_pieces(mesh, path, ghost_layers=0):
    """A .pvtu of a box in three slabs. With ghosts, a point belongs to its lowest slab."""
    side = round(mesh.n_cells ** (1 / 3))
    mesh, depth = mesh.copy(), side // 3
    cell_layer, point_layer = (
        np.arange(side**3) // side**2,
        np.arange(mesh.n_points) // (side + 1) ** 2,
    )
    for i in range(3):
        if ghost_layers:
            mesh.cell_data["vtkGhostType"] = (cell_layer // depth != i).astype("uint8")
            mesh.point_data["vtkGhostType"] = (np.maximum(point_layer - 1, 0) // depth != i).astype(
                "uint8"
            )
        kept = (cell_layer >= i * depth - ghost_layers) & (
            cell_layer < (i + 1) * depth + ghost_layers
        )
        piece = mesh.extract_cells(kept, pass_point_ids=False, pass_cell_ids=False)
        write(piece, path.parent / f"pieces/{i}.vtu", XML_FORMS[i])
    return write_index(path, [f"pieces/{i}.vtu" for i in range(3)])


def write_index(path, files):
    kind = "PUnstructuredGrid" if path.suffix == ".pvtu" else "PPolyData"
    pieces = "".join(f'<Piece Source="{name}"/>' for name in files)
    path.write_text(f'<VTKFile type="{kind}"><{kind}>{pieces}</{kind}></VTKFile>')
    return path
