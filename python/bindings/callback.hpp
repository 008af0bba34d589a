#pragma once

#include <stdexcept>
#include <utility>

#include "convert.hpp"
#include "headrace/source.hpp"

namespace headrace::python {

/// An Exception from a user's function, as an error that the pipeline lays to the item.
class CallbackError : public std::runtime_error {
 public:
  CallbackError(const std::string& message, nanobind::python_error error)
      : std::runtime_error(message), error_(std::move(error)) {}

  const nanobind::python_error& error() const { return error_; }

 private:
  nanobind::python_error error_;
};

/// Gives a Python warning. It is for within a LongCall.
void give_warning(const ItemWarning& warning);

}  // namespace headrace::python
