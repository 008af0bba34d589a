#pragma once

#include <stdexcept>
#include <utility>

#include "convert.hpp"
#include "headrace/source.hpp"

namespace headrace::python {

/// Wraps an Exception from a user's function, so that the pipeline attributes it to the item.
class CallbackError : public std::runtime_error {
 public:
  CallbackError(const std::string& message, nanobind::python_error error)
      : std::runtime_error(message), error_(std::move(error)) {}

  const nanobind::python_error& error() const { return error_; }

 private:
  nanobind::python_error error_;
};

/// Issues a Python warning. Call it only within a LongCall.
void give_warning(const ItemWarning& warning);

}  // namespace headrace::python
