// Handlers that are written in Python.
#include "handlers.hpp"

#include <flopwatch/flopwatch.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "text.hpp"

namespace flopwatch::python {
namespace {

// Once the interpreter is ending, a thread that asks for its lock may never come back.
constinit std::atomic<bool> closed{false};

int raise_again(void* exception) {
  const nb::object owned = nb::steal(static_cast<PyObject*>(exception));
  PyErr_SetObject(owned.type().ptr(), owned.ptr());
  return -1;
}

// Callbacks come from any language, perhaps with an exception under way.
template <class Work>
void in_python(Work work) noexcept {
  if (closed) return;
  const nb::gil_scoped_acquire lock;
  const nb::error_scope programs_exception;
  try {
    work();
  } catch (nb::python_error& error) {
    // The others end the program, and mostly come from a signal that happened to arrive here.
    if (!error.matches(PyExc_Exception)) {
      Py_AddPendingCall(raise_again, error.value().inc_ref().ptr());
      return;
    }
    static bool was_shown = false;  // the report counts the others
    if (!std::exchange(was_shown, true)) error.discard_as_unraisable("a flopwatch handler");
    flopwatch_internal_callback_threw();
  } catch (const std::exception&) {
    flopwatch_internal_callback_threw();
  }
}

// A thread that Python does not know must not wait for the interpreter's lock: that may be held by
// the caller of its parallel region. Its moments are kept for the next thread that Python knows.
class Listener {
 public:
  explicit Listener(nb::object handler) : handler_{handler.release()} {}

  void hear(flopwatch_happening what, const flopwatch_moment& moment) noexcept {
    const Heard heard{what,          moment.event,   moment.stage,
                      moment.thread, moment.seconds, moment.flops};
    if (PyGILState_GetThisThreadState() == nullptr) return keep(heard);
    tell_what_was_kept();
    tell(heard);
  }

  void release() noexcept {
    tell_what_was_kept();
    in_python([this] { nb::steal(handler_).attr("_forget")(missed_); });
  }

 private:
  struct Heard {
    int what;
    flopwatch_event event;
    flopwatch_stage stage;
    std::int32_t thread;
    double seconds;
    double flops;
  };

  void tell(const Heard& heard) const {
    in_python([&] {
      handler_.attr("_hear")(heard.what, heard.event, heard.stage, heard.thread, heard.seconds,
                             heard.flops);
    });
  }

  void keep(const Heard& heard) noexcept {
    constexpr std::size_t most_kept = 1 << 20;
    const std::lock_guard lock{mutex_};
    try {
      if (kept_.size() < most_kept) return kept_.push_back(heard);
    } catch (const std::bad_alloc&) {  // it is missed, like one too many
    }
    ++missed_;
  }

  void tell_what_was_kept() {
    std::vector<Heard> due;
    {
      const std::lock_guard lock{mutex_};
      due.swap(kept_);
    }
    for (const Heard& heard : due) tell(heard);
  }

  nb::handle handler_;
  std::mutex mutex_;
  std::vector<Heard> kept_;
  std::size_t missed_ = 0;
};

template <flopwatch_happening what>
void hear(void* listener, const flopwatch_moment* moment) {
  static_cast<Listener*>(listener)->hear(what, *moment);
}

flopwatch_handler create(nb::object handler) {
  flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
  table.begin = hear<FLOPWATCH_BEGIN>;
  table.end = hear<FLOPWATCH_END>;
  table.push = hear<FLOPWATCH_PUSH>;
  table.pop = hear<FLOPWATCH_POP>;
  table.destroy = [](void* listener) {
    std::unique_ptr<Listener> { static_cast<Listener*>(listener) } -> release();
  };
  auto* const listener = new Listener{std::move(handler)};
  const flopwatch_handler handle = flopwatch_handler_create(&table, listener);
  if (handle == FLOPWATCH_INVALID) table.destroy(listener);
  return handle;
}

}  // namespace

void define_handlers(nb::module_& module) {
  module.def("handler_create", create);
  module.def("handlers_close", [] { closed = true; });
}

}  // namespace flopwatch::python
