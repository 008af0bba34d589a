"""VTK's objects as the bytes of its own files, which the library reads."""

import importlib
import re
from collections.abc import Iterator
from typing import Any

from headrace import _arguments


def blocks_of(
    dataset: Any, path: tuple[str, ...] = (), root: Any = None
) -> Iterator[tuple[bytes, list[str]]]:
    """Each dataset's bytes, with the names of the blocks that it is in."""
    root = dataset if root is None else root
    is_a = getattr(dataset, "IsA", lambda _: False)
    if is_a("vtkDataSet"):
        yield _bytes_of(dataset, root), list(path)
    elif is_a("vtkPartitionedDataSet"):
        for i in range(dataset.GetNumberOfPartitions()):
            if (piece := dataset.GetPartition(i)) is not None:
                yield from blocks_of(piece, path, root)
    elif is_a("vtkMultiBlockDataSet") or is_a("vtkPartitionedDataSetCollection"):
        is_tree = is_a("vtkMultiBlockDataSet")
        count = dataset.GetNumberOfBlocks() if is_tree else dataset.GetNumberOfPartitionedDataSets()
        for i in range(count):
            block = dataset.GetBlock(i) if is_tree else dataset.GetPartitionedDataSet(i)
            name = dataset.HasMetaData(i) and dataset.GetMetaData(i).Get(dataset.NAME())
            if block is not None:
                yield from blocks_of(block, (*path, name or str(i)), root)
    else:
        raise _arguments.wrong_type("dataset", "a dataset of PyVista or VTK", dataset)


def _bytes_of(dataset: Any, root: Any) -> bytes:
    writers = importlib.import_module("vtkmodules.vtkIOXML")
    is_polydata = dataset.IsA("vtkPolyData")
    writer = (
        writers.vtkXMLPolyDataWriter() if is_polydata else writers.vtkXMLUnstructuredGridWriter()
    )
    writer.SetInputData(_writable(dataset, root))
    writer.SetCompressorTypeToNone()
    writer.SetHeaderTypeToUInt64()
    writer.EncodeAppendedDataOff()
    writer.WriteToOutputStringOn()
    if not writer.Write():
        raise ValueError(
            "VTK cannot write this dataset; check that its arrays fit its cells and points"
        )
    output: str | bytes = writer.GetOutputString()
    return output.encode() if isinstance(output, str) else output


def _writable(dataset: Any, root: Any) -> Any:
    """Polydata or an unstructured grid, with the numeric arrays in order and their names escaped.

    VTK's writers put names into XML as they are.
    """
    mesh = dataset.NewInstance()
    mesh.CopyStructure(dataset)
    if not mesh.IsA("vtkPolyData") and not mesh.IsA("vtkUnstructuredGrid"):
        append = importlib.import_module("vtkmodules.vtkFiltersCore").vtkAppendFilter()
        append.AddInputData(mesh)
        append.Update()
        mesh = append.GetOutput()
    kinds = ("GetCellData", "GetPointData", "GetFieldData")
    for kind in kinds:
        getattr(mesh, kind)().Initialize()
    for owner, kind in [*((dataset, kind) for kind in kinds), (root, "GetFieldData")]:
        given, data = getattr(owner, kind)(), getattr(mesh, kind)()
        for i in range(given.GetNumberOfArrays()):
            if (array := given.GetArray(i)) is None:
                continue
            copy = array.CreateDataArray(array.GetDataType())
            copy.ShallowCopy(array)
            copy.SetName(_escaped(array.GetName() or f"Array {i}"))
            for k in range(array.GetNumberOfComponents() * array.HasAComponentName()):
                copy.SetComponentName(k, str(k))
            data.AddArray(copy)
    return mesh


def _escaped(name: str) -> str:
    return re.sub('[&<>"\t\n\r]', lambda found: f"&#{ord(found[0])};", name)
