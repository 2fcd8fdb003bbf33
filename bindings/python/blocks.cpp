// In Python's own C API: nanobind's methods would double the cost of a `with` block, and its
// classes cannot be given a metaclass.
#include "blocks.hpp"

#include <flopwatch/flopwatch.h>
#include <structmember.h>

#include <array>
#include <cstddef>

namespace flopwatch::python {
namespace {

namespace nb = nanobind;

struct Block {
  PyObject base;
  std::int32_t id;
};

std::int32_t& id_of(PyObject* block) { return reinterpret_cast<Block*>(block)->id; }

int set_up(PyObject* self, PyObject* arguments, PyObject* /*keywords*/) {
  return PyArg_ParseTuple(arguments, "i", &id_of(self)) != 0 ? 0 : -1;
}

template <auto begin>
PyObject* enter(PyObject* self, PyObject* /*none*/) {
  begin(id_of(self));
  return Py_NewRef(self);
}

template <auto end>
PyObject* leave(PyObject* self, PyObject* const* /*exception*/, Py_ssize_t /*count*/) {
  end(id_of(self));
  Py_RETURN_NONE;
}

template <auto begin, auto end>
nb::object block_type(const char* name) {
  const auto exit = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(leave<end>));
  static std::array<PyMethodDef, 3> methods{{{"__enter__", enter<begin>, METH_NOARGS, nullptr},
                                             {"__exit__", exit, METH_FASTCALL, nullptr}}};
  static std::array<PyMemberDef, 2> members{
      {{"id", T_INT, offsetof(Block, id), READONLY, nullptr}}};
  std::array<PyType_Slot, 4> slots{{{Py_tp_init, reinterpret_cast<void*>(set_up)},
                                    {Py_tp_methods, methods.data()},
                                    {Py_tp_members, members.data()}}};
  PyType_Spec spec{name, sizeof(Block), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  PyObject* const type = PyType_FromSpec(&spec);
  if (type == nullptr) throw nb::python_error{};
  return nb::steal(type);
}

}  // namespace

void define_blocks(nb::module_& module) {
  module.attr("EventBlock") =
      block_type<flopwatch_event_begin, flopwatch_event_end>("flopwatch._core.EventBlock");
  module.attr("StageBlock") =
      block_type<flopwatch_stage_push, flopwatch_stage_leave>("flopwatch._core.StageBlock");
}

}  // namespace flopwatch::python
