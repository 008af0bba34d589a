#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headrace::test {

/// A unit cube as a polyhedron, a pyramid of height 1 on it, and a quad that labels its base. The
/// field `p` is 1, 2 and 3 on them. Each form is named by the fuzzer that it seeds.
inline std::vector<std::pair<std::string, std::string>> result_forms() {
  const std::string points = "0 0 0 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 1 1 1 0 1 1 0.5 0.5 2";
  const std::string stream = "6 4 0 3 2 1 4 4 5 6 7 4 0 1 5 4 4 1 2 6 5 4 2 3 7 6 4 3 0 4 7";
  const std::string legacy =
      "# vtk DataFile Version 4.2\nhouse\nASCII\nDATASET UNSTRUCTURED_GRID\n"
      "FIELD FieldData 1\ntime 1 1 double\n7\nPOINTS 9 float\n" +
      points + "\nCELLS 3 43\n31 " + stream +
      "\n5 4 5 6 7 8\n4 0 1 2 3\nCELL_TYPES 3\n42 14 9\n"
      "CELL_DATA 3\nSCALARS p float\nLOOKUP_TABLE default\n1 2 3\nCOLOR_SCALARS c 1\n0 0.5 1\n"
      "POINT_DATA 9\nVECTORS U double\n" +
      points + "\nFIELD f 1\nvtkGhostType 1 9 unsigned_char\n0 0 0 0 0 0 0 0 0\n";

  const auto array = [](const std::string& type, const std::string& name,
                        const std::string& values) {
    return "<DataArray type='" + type + "' Name='" + name + "'>" + values + "</DataArray>\n";
  };
  const auto xml = [&](const std::string& faces) {
    return "<VTKFile type='UnstructuredGrid'><UnstructuredGrid><FieldData>" +
           array("Float64", "time", "7") +
           "</FieldData><Piece NumberOfPoints='9' NumberOfCells='3'><Points>" +
           array("Float32", "", points) + "</Points><CellData>" + array("Float32", "p", "1 2 3") +
           array("UInt8", "vtkGhostType", "0 0 0") + "</CellData><Cells>" +
           array("Int32", "connectivity", "0 1 2 3 4 5 6 7 4 5 6 7 8 0 1 2 3") +
           array("Int64", "offsets", "8 13 17") + array("UInt8", "types", "42 14 9") + faces +
           "</Cells></Piece></UnstructuredGrid></VTKFile>\n";
  };
  return {{"legacy.vtk", legacy},
          {"streams.vtp",
           xml(array("Int32", "faces", stream) + array("Int32", "faceoffsets", "31 -1 -1"))},
          {"lists.vtp", xml(array("Int32", "face_connectivity",
                                  "0 3 2 1 4 5 6 7 0 1 5 4 1 2 6 5 2 3 7 6 3 0 4 7") +
                            array("Int32", "face_offsets", "4 8 12 16 20 24") +
                            array("Int32", "polyhedron_to_faces", "5 0 1 2 4 3") +
                            array("Int32", "polyhedron_offsets", "6 6 6"))}};
}

}  // namespace headrace::test
