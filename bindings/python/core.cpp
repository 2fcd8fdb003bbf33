// flopwatch._core: the C calls, with handles and statuses as integers.
#include <flopwatch/flopwatch.h>
#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "adapters/loading/any_mpi.h"
#include "blocks.hpp"
#include "handlers.hpp"
#include "text.hpp"

namespace flopwatch::python {
namespace {

// How a C type crosses. A string outlives the call, and can be used without the interpreter's lock.
template <class C>
struct Crossing {
  using Python = C;
  static C to_c(C value) { return value; }
  static C to_python(C value) { return value; }
};
template <>
struct Crossing<const char*> {
  using Python = const nb::str&;
  static std::string to_c(const nb::str& text) { return encoded(text).c_str(); }
  static nb::str to_python(const char* text) { return decoded(text != nullptr ? text : ""); }
};
template <>
struct Crossing<flopwatch_status> {
  static int to_python(flopwatch_status status) { return status; }
};

const char* argument(const std::string& text) { return text.c_str(); }
auto argument(auto number) { return number; }

// Any of these may wait, for other ranks or for a handler that needs the interpreter's lock.
template <class Call, class... Arguments>
auto unlocked(Call call, const Arguments&... arguments) {
  const nb::gil_scoped_release others_may_run;
  return call(argument(arguments)...);
}

template <class Result, class... Parameters>
auto quick(Result (*call)(Parameters...)) {
  return [call](typename Crossing<Parameters>::Python... arguments) {
    return Crossing<Result>::to_python(call(argument(Crossing<Parameters>::to_c(arguments))...));
  };
}

template <class Result, class... Parameters>
auto slow(Result (*call)(Parameters...)) {
  return [call](typename Crossing<Parameters>::Python... arguments) {
    return Crossing<Result>::to_python(unlocked(call, Crossing<Parameters>::to_c(arguments)...));
  };
}

void init(const nb::list& words) {
  std::vector<std::string> texts;
  for (const nb::handle word : words) texts.emplace_back(encoded(nb::str{word}).c_str());
  std::vector<char*> argv;
  argv.reserve(texts.size());
  for (std::string& text : texts) argv.push_back(text.data());
  unlocked(flopwatch_init, static_cast<int>(argv.size()), argv.data());
}

nb::tuple view_to(const nb::str& format, bool whole_job) {
  std::string report;
  const flopwatch_writer keep = [](void* into, const char* text, std::size_t size) {
    try {
      static_cast<std::string*>(into)->assign(text, size);
    } catch (const std::bad_alloc&) {  // the library has a C++ runtime of its own
      flopwatch_internal_callback_threw();
    }
  };
  const int status = unlocked(flopwatch_view_to, Crossing<const char*>::to_c(format),
                              static_cast<int>(whole_job), keep, &report);
  return nb::make_tuple(status, decoded(report));
}

nb::tuple figures_of(flopwatch_event event, flopwatch_stage stage, bool of_stage) {
  flopwatch_figures own{};
  of_stage ? flopwatch_stage_figures(stage, &own) : flopwatch_event_figures(event, stage, &own);
  return nb::make_tuple(own.count, own.open, own.time, own.thread_time, own.mpi_time, own.flops,
                        own.sends, own.sent_bytes, own.receives, own.received_bytes, own.reductions,
                        own.reduction_bytes, own.gpu_flops, own.gpu_time);
}

void define_queries(nb::module_& module) {
  module.def("event_figures", [](int event, int stage) { return figures_of(event, stage, false); });
  module.def("stage_figures", [](int stage) { return figures_of(FLOPWATCH_INVALID, stage, true); });
  module.def("event_counter", [](int event, int stage, int counter) {
    double amount = 0;
    flopwatch_event_counter(event, stage, counter, &amount);
    return amount;
  });
  module.def("stage_counter", [](int stage, int counter) {
    double amount = 0;
    flopwatch_stage_counter(stage, counter, &amount);
    return amount;
  });
}

}  // namespace
}  // namespace flopwatch::python

#define QUICK(name) module.def(#name, quick(flopwatch_##name))
#define SLOW(name) module.def(#name, slow(flopwatch_##name))
#define ADDS(name, parameter, words) \
  module.def(                        \
      #name, [](double amount) { flopwatch_##name(amount); }, nb::arg(parameter), words)

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace flopwatch::python;
  nb::set_leak_warnings(false);  // marks live as long as the program
  define_blocks(module);
  define_queries(module);
  define_handlers(module);
  module.def("init", init);
  module.def("view_to", view_to);
  module.def("await_mpi", [] { unlocked(flopwatch_internal_await_mpi); });
  module.def("join_mpi", [] { unlocked(flopwatch_internal_join_mpi); });

  module.def(
      "step", [] { flopwatch_step(); }, "Ends one time step or iteration, and begins the next.");
  ADDS(add_flops, "flops", "Credits flops to the open events and the current stage.");
  ADDS(add_send, "bytes", "Counts a send that does not pass through MPI.");
  ADDS(add_receive, "bytes", "Counts a receive that does not pass through MPI.");
  ADDS(add_reduction, "bytes", "Counts a reduction that does not pass through MPI.");
  ADDS(add_gpu_flops, "flops", "Credits flops that ran on a GPU.");
  ADDS(add_gpu_time, "seconds", "Credits GPU time that the program has measured itself.");
  ADDS(add_copy_to_gpu, "bytes", "Counts a copy to a GPU.");
  ADDS(add_copy_from_gpu, "bytes", "Counts a copy from a GPU.");

  // clang-format off
  QUICK(event_register); QUICK(event_register_in); QUICK(stage_register); QUICK(class_register);
  QUICK(counter_register); QUICK(event_name); QUICK(stage_name); QUICK(stage_current);
  QUICK(counter_add); QUICK(set_metadata); QUICK(is_recording); QUICK(version);
  QUICK(event_set_active); QUICK(class_set_active); QUICK(event_is_active); QUICK(stage_set_active);
  QUICK(stage_is_active); QUICK(stage_set_visible); QUICK(stage_is_visible); QUICK(event_mute);
  QUICK(event_unmute); QUICK(pause); QUICK(resume); QUICK(timeline_set_active);
  SLOW(set_options); SLOW(summary_start); SLOW(tree_start); SLOW(view); SLOW(view_rank); SLOW(finish);
  SLOW(handler_start); SLOW(handler_stop); SLOW(handler_destroy);
  // clang-format on
}
