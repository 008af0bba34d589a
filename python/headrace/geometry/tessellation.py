"""Triangle meshes as shapes."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _errors
from headrace._arguments import Array, PathLike
from headrace._source import in_order
from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import Parameters

__all__ = ["Tessellation"]

AnyTessellation = TypeVar("AnyTessellation", bound="Tessellation")


class Tessellation(Geometry):
    """The solid that a triangle mesh encloses, which combines with primitives as any shape does.

    Make one with `from_file`, `from_files` or `from_arrays`, or from another library's mesh.
    Cracks, duplicate faces and wrong windings are repaired, with a `MeshWarning`. See
    [Meshes](../meshes.md).

    Args:
        mesh: A mesh of numpy-stl or trimesh.
        airtight: False makes every face a sheet, as for an inlet. The shape then has a boundary to
            sample, no interior, and a signed distance of minus the distance.
        parameterization: Parameters, such as time, that become columns of each sample.
        repair: False takes the faces as given, and welds only vertices that are equal.
        nested: "cavity" makes nested shells cavities and solids by turns, and "solid" makes them
            all solid. By default a shell is a cavity if it is wound against the one around it.

    Examples:
        >>> from headrace.geometry import Tessellation
        >>> pump = Tessellation.from_file("pump.stl")
        >>> pump.info()["closed"]
        True
        >>> pump.sample_interior(1000)["sdf"].shape
        (1000, 1)
    """

    def __init__(
        self,
        mesh: Any,
        airtight: bool = True,
        parameterization: Parameters = None,
        *,
        repair: bool = True,
        nested: str | None = None,
    ) -> None:
        options = _arguments.mesh_options(repair, nested, keep_winding=not airtight)
        self._take(_make_mesh(*_arrays_of(mesh), (), (), options), airtight, parameterization)
        self._warn()

    @classmethod
    def from_file(
        cls: type[AnyTessellation],
        path: PathLike,
        airtight: bool = True,
        parameterization: Parameters = None,
        *,
        repair: bool = True,
        nested: str | None = None,
    ) -> AnyTessellation:
        """Reads a mesh file. Its named solids or groups become `parts`.

        The arguments that are not listed here are those of the class.

        Args:
            path: An STL, OBJ, PLY, OFF, VTK or glTF file, which may be gzipped. A volume mesh gives
                its outer surface.

        Raises:
            OSError: The file cannot be read.
            ValueError: The file is malformed, or holds no mesh.
        """
        options = _arguments.mesh_options(repair, nested, keep_winding=not airtight)
        return cls._of(
            _core.Mesh.from_file(_arguments.path(path), options), airtight, parameterization
        )

    @classmethod
    def from_files(
        cls: type[AnyTessellation],
        files: Mapping[str, PathLike] | Iterable[PathLike],
        airtight: bool = True,
        parameterization: Parameters = None,
        *,
        repair: bool = True,
        nested: str | None = None,
    ) -> AnyTessellation:
        """Joins files, such as the patches of a duct, into one mesh with a part for each.

        Faces are numbered on through the files in order. The other arguments and the errors are
        those of `from_file`.

        Args:
            files: A dict from the parts' names to paths, or a list of paths, whose parts then take
                the files' names. If a file has several parts of its own, they come below that name,
                as "wall.top".
        """
        if isinstance(files, Mapping):
            parts, paths = (
                _arguments.texts(files.keys(), "files.keys()"),
                list(files.values()),
            )
        elif isinstance(files, Iterable) and not isinstance(files, str | bytes):
            parts, paths = [], in_order(files, "files")
        else:
            raise _arguments.wrong_type("files", "a dict or a list of paths", files)
        if "" in parts:
            raise ValueError("a name in files is empty; each file's part needs one")
        options = _arguments.mesh_options(repair, nested, keep_winding=not airtight)
        mesh = _core.Mesh.from_files([_arguments.path(path) for path in paths], parts, options)
        return cls._of(mesh, airtight, parameterization)

    @classmethod
    def from_stl(
        cls: type[AnyTessellation],
        filename: PathLike,
        airtight: bool = True,
        parameterization: Parameters = None,
        *,
        repair: bool = True,
        nested: str | None = None,
    ) -> AnyTessellation:
        """Reads a mesh file of any format. It is `from_file`, under PhysicsNeMo Sym's name."""
        return cls.from_file(filename, airtight, parameterization, repair=repair, nested=nested)

    @classmethod
    def from_arrays(
        cls: type[AnyTessellation],
        vertices: ArrayLike,
        faces: ArrayLike,
        airtight: bool = True,
        *,
        parts: Iterable[str] = (),
        face_parts: ArrayLike = (),
        repair: bool = True,
        nested: str | None = None,
    ) -> AnyTessellation:
        """Copies a mesh from arrays.

        The arguments that are not listed here are those of the class.

        Args:
            vertices: (V, 3) coordinates.
            faces: (F, 3) indices of vertices, counter-clockwise as seen from outside.
            parts: Names for pieces of the boundary.
            face_parts: (F,) indices into `parts`.

        Raises:
            ValueError: An array has the wrong shape, or an index is out of range.
        """
        options = _arguments.mesh_options(repair, nested, keep_winding=not airtight)
        return cls._of(_make_mesh(vertices, faces, parts, face_parts, options), airtight, None)

    @property
    def airtight(self) -> bool:
        """Whether the mesh may enclose solids. It is False if every face was made a sheet.

        Whether the mesh is watertight is another matter, which `info()["closed"]` tells.
        """
        return self._airtight

    def info(self) -> dict[str, Any]:
        """Describes the mesh, as `headrace info --json` does.

        Returns:
            A dict with its counts of "triangles" and "vertices", its "area", "volume", "bounds" and
            "parts", whether it is "closed", and the "repairs" that were made.
        """
        facts: dict[str, Any] = json.loads(self._mesh.info_json())
        return facts

    def __repr__(self) -> str:
        kind = "solid" if self.airtight else "patch"
        return f"<{type(self).__name__}: a {kind} of {self._mesh.triangle_count():,} triangles>"

    def __getstate__(self) -> tuple[int, bytes, dict[str, Any]]:
        attributes = {k: v for k, v in vars(self).items() if k not in ("_mesh", "_shape")}
        return _arguments.PICKLE_VERSION, self._mesh.serialize(), attributes

    def __setstate__(self, state: tuple[int, bytes, dict[str, Any]]) -> None:
        _arguments.check_pickle_version(state[0])
        _, mesh, attributes = state
        vars(self).update(attributes)
        self._take(_core.Mesh.deserialize(mesh), self._airtight, self._parameterization)

    @classmethod
    def _of(
        cls: type[AnyTessellation], mesh: _core.Mesh, airtight: bool, parameterization: Parameters
    ) -> AnyTessellation:
        shape = cls.__new__(cls)
        shape._take(mesh, airtight, parameterization)
        shape._warn()
        return shape

    def _take(self, mesh: _core.Mesh, airtight: bool, parameterization: Parameters) -> None:
        self._mesh = mesh
        self._airtight = bool(airtight)
        super().__init__(_core.tessellation(mesh, self._airtight), parameterization)

    def _warn(self) -> None:
        for message in self._mesh.warnings():
            _errors.warn(message, _errors.MeshWarning)


def _arrays_of(mesh: Any) -> tuple[ArrayLike, ArrayLike]:
    if hasattr(mesh, "vertices") and hasattr(mesh, "faces"):
        return mesh.vertices, mesh.faces
    if hasattr(mesh, "vectors"):
        corners = np.reshape(mesh.vectors, (-1, 3))
        return corners, np.arange(len(corners)).reshape(-1, 3)
    raise TypeError(
        f"mesh must be a numpy-stl or trimesh mesh, not {type(mesh).__name__}; "
        "see also Tessellation.from_file and Tessellation.from_arrays"
    )


def _triples(values: ArrayLike, name: str, kinds: str) -> Array:
    array = _arguments.numbers(values, name, kinds)
    if array.size > 0 and array.shape[1:] != (3,):
        raise ValueError(f"{name} must have the shape (N, 3), not {array.shape}")
    return array


def _make_mesh(
    vertices: ArrayLike,
    faces: ArrayLike,
    parts: Iterable[str],
    face_parts: ArrayLike,
    options: _core.MeshOptions,
) -> _core.Mesh:
    return _core.Mesh.from_arrays(
        _arguments.dense(_triples(vertices, "vertices", "iuf"), np.float64),
        _arguments.dense(_triples(faces, "faces", "iu"), np.int64),
        _arguments.texts(parts, "parts"),
        _arguments.dense(_arguments.numbers(face_parts, "face_parts", "iu"), np.int64),
        options,
    )
