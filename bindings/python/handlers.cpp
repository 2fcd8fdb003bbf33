// Handlers that are written in Python.
#include "handlers.hpp"

#include <flopwatch/flopwatch.h>

#include <atomic>

#include "text.hpp"

namespace flopwatch::python {
namespace {

// Once the interpreter is ending, a thread that asks for its lock may never come back.
constinit std::atomic<bool> closed{false};

// Callbacks come from any thread and any language, perhaps with an exception under way.
template <class Work>
void in_python(Work work) noexcept {
  if (closed) return;
  const nb::gil_scoped_acquire lock;
  const nb::error_scope programs_exception;
  try {
    work();
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();
    static bool was_shown = false;  // the report counts the others
    if (!std::exchange(was_shown, true)) error.discard_as_unraisable("a flopwatch handler");
    flopwatch_internal_callback_threw();
  } catch (const std::exception&) {
    flopwatch_internal_callback_threw();
  }
}

template <flopwatch_happening what>
void tell(void* listener, const flopwatch_moment* moment) {
  in_python([=] {
    nb::handle{static_cast<PyObject*>(listener)}.attr("_hear")(
        static_cast<int>(what), moment->event, moment->stage, moment->thread, moment->seconds,
        moment->flops);
  });
}

void release(void* listener) {
  in_python([=] { nb::steal(static_cast<PyObject*>(listener)).attr("_forget")(); });
}

flopwatch_handler create(nb::object listener) {
  flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
  table.begin = tell<FLOPWATCH_BEGIN>;
  table.end = tell<FLOPWATCH_END>;
  table.push = tell<FLOPWATCH_PUSH>;
  table.pop = tell<FLOPWATCH_POP>;
  table.destroy = release;
  const flopwatch_handler handler = flopwatch_handler_create(&table, listener.ptr());
  if (handler != FLOPWATCH_INVALID) listener.release();
  return handler;
}

}  // namespace

void define_handlers(nb::module_& module) {
  module.def("handler_create", create);
  module.def("handlers_close", [] { closed = true; });
}

}  // namespace flopwatch::python
