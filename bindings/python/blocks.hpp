#pragma once

#include <nanobind/nanobind.h>

namespace flopwatch::python {

// Defines EventBlock and StageBlock, the context managers from which Event and Stage derive.
void define_blocks(nanobind::module_& module);

}  // namespace flopwatch::python
