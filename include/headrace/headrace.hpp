#pragma once

// The whole public interface.

#include "headrace/array.hpp"
#include "headrace/batch.hpp"
#include "headrace/bounds.hpp"
#include "headrace/data_module.hpp"
#include "headrace/distance.hpp"
#include "headrace/errors.hpp"
#include "headrace/expr.hpp"
#include "headrace/geometry_source.hpp"
#include "headrace/graphs.hpp"
#include "headrace/io.hpp"
#include "headrace/loader.hpp"
#include "headrace/mesh.hpp"
#include "headrace/parameters.hpp"
#include "headrace/primitives.hpp"
#include "headrace/runtime.hpp"
#include "headrace/sample.hpp"
#include "headrace/shape.hpp"
#include "headrace/shape_file.hpp"
#include "headrace/shape_info.hpp"
#include "headrace/source.hpp"
