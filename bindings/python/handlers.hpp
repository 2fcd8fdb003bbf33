#pragma once

#include <nanobind/nanobind.h>

namespace flopwatch::python {

// Defines handler_create and handlers_close.
void define_handlers(nanobind::module_& module);

}  // namespace flopwatch::python
