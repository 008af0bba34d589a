#include "headrace/errors.hpp"

#include <exception>
#include <new>

#include "callback.hpp"
#include "convert.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

void set_error(const nb::object& error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

void translate(const std::exception_ptr& thrown, void* /*payload*/);

/// Raises the cause, with the item's name added.
void set_item_error(const ItemError& item) {
  try {
    translate(item.cause(), nullptr);
  } catch (const CallbackError& error) {
    set_error(nb::borrow(error.error().value()));
  } catch (const std::exception& error) {
    set_error(nb::handle(PyExc_RuntimeError)(to_text(error.what())));
  }
  const nb::python_error cause;
  set_error(nb::module_::import_("headrace._errors")
                .attr("with_label")(cause.value(), to_text(item.label())));
}

// nanobind translates the standard exceptions that are not caught here.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ItemError& error) {
    set_item_error(error);
  } catch (const InvalidInput& error) {
    set_error(nb::handle(PyExc_ValueError)(to_text(error.what())));
  } catch (const SamplingError& error) {
    set_error(nb::module_::import_("headrace").attr("SamplingError")(to_text(error.what())));
  } catch (const FileError& error) {
    // Calling OSError makes the subclass for the code, such as FileNotFoundError.
    const nb::object path = nb::steal(PyUnicode_DecodeFSDefault(error.path().c_str()));
    const std::error_code code = error.code();
    set_error(nb::handle(PyExc_OSError)(code.value(), to_text(code.message()), path));
  } catch (const TooLarge& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError,
                    "headrace ran out of memory; ask for fewer points at a time, or use a smaller "
                    "mesh or batch");
  }
}

}  // namespace

void translate_errors() { nb::register_exception_translator(translate); }

}  // namespace headrace::python
