// A tool for OMPT, the interface of OpenMP 5.0. The standard fixes these numbers and layouts, and
// GCC has no header with them.
#include "features/openmp/watch.hpp"
#include "system/diversion.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl::openmp {
namespace {

namespace ompt {

enum Callback : int {
  parallel_begin = 3,
  parallel_end = 4,
  task_create = 5,
  implicit_task = 7,
  sync_region_wait = 16,
};
constexpr int always = 5;  // from ompt_set_callback
constexpr int scope_begin = 1;
constexpr int taskwait = 5;
constexpr int taskgroup = 6;
constexpr int explicit_task = 4;
constexpr int league = 0x4000'0000;

using Data = void*;  // the tool's own, for a region or a task
using Function = void (*)();
using Lookup = Function (*)(const char* name);

struct Tool {
  int (*initialize)(Lookup lookup, int device, Data* data);
  void (*finalize)(Data* data);
  Data data;
};
using StartTool = Tool*(unsigned version, const char* runtime);

}  // namespace ompt

// The return address may already be in the next function.
void on_parallel_begin(ompt::Data* /*task*/, const void* /*frame*/, ompt::Data* region,
                       unsigned /*threads*/, int flags, const void* code) {
  const bool is_measured =
      (flags & ompt::league) == 0 && code != nullptr && watch.begin_region(address_in(code) - 1);
  *region = is_measured ? &watch : nullptr;
}

void on_parallel_end(ompt::Data* region, ompt::Data* /*task*/, int /*flags*/,
                     const void* /*code*/) {
  if (region != nullptr && *region == &watch) watch.end_region();
}

void on_implicit_task(int endpoint, ompt::Data* region, ompt::Data* task, unsigned threads,
                      unsigned number, int /*flags*/) {
  if (endpoint != ompt::scope_begin || task == nullptr) return;
  const bool is_measured = region != nullptr && *region == &watch;
  *task = is_measured ? watch.team.join(number, threads, watch.ticks.now()) : nullptr;
}

// The end of a region's last barrier comes with no region, and only when the next one starts.
void on_wait(int kind, int endpoint, ompt::Data* region, ompt::Data* task, const void* /*code*/) {
  if (kind == ompt::taskwait || kind == ompt::taskgroup || region == nullptr || task == nullptr)
    return;
  if (auto* const member = static_cast<Member*>(*task))
    endpoint == ompt::scope_begin ? member->wait(watch.ticks.now())
                                  : member->resume(watch.ticks.now());
}

void on_task_create(ompt::Data* parent, const void* /*frame*/, ompt::Data* task, int flags,
                    int /*has_dependences*/, const void* /*code*/) {
  if ((flags & ompt::explicit_task) == 0) return;
  *task = nullptr;
  if (parent != nullptr && *parent != nullptr) watch.team.note_task();
}

// Without all of the callbacks, waiting would pass for work.
int initialize_tool(ompt::Lookup lookup, int /*device*/, ompt::Data* /*data*/) {
  using Set = int (*)(ompt::Callback, ompt::Function);
  const auto set_callback = reinterpret_cast<Set>(lookup("ompt_set_callback"));
  const auto set = [=](ompt::Callback callback, auto* function) {
    return set_callback(callback, reinterpret_cast<ompt::Function>(function)) == ompt::always;
  };
  const bool has_all =
      set_callback != nullptr && set(ompt::sync_region_wait, on_wait) &&
      set(ompt::task_create, on_task_create) && set(ompt::implicit_task, on_implicit_task) &&
      set(ompt::parallel_end, on_parallel_end) && set(ompt::parallel_begin, on_parallel_begin);
  return has_all ? 1 : 0;
}

constinit ompt::StartTool* find_other_tool = nullptr;
bool (*is_tool_wanted)() = nullptr;

// A runtime takes only one tool, so any other comes first. With ThreadSanitizer it loads its own.
ompt::Tool* start_tool(unsigned version, const char* runtime) {
  static constinit ompt::Tool ours{initialize_tool, [](ompt::Data* /*data*/) {}, nullptr};
  if (ompt::Tool* const other = find_other_tool(version, runtime)) return other;
  const bool is_free = guarded(false, [] {
    return environment_variable("OMP_TOOL_LIBRARIES").empty() &&
           !LoadedObject::defining("__tsan_init") && is_tool_wanted();
  });
  return is_free ? &ours : nullptr;
}

}  // namespace

// Defining ompt_start_tool would hide a tool that is linked into the program's libraries. The
// runtime's own is only reached if there is none before it, and looks for one after it.
void offer_tool(const LoadedObject& library, bool (*is_wanted)()) {
  static constinit std::atomic<bool> is_done{false};
  if (is_done.exchange(true)) return;
  is_tool_wanted = is_wanted;
  Diversion diversion{library};
  find_other_tool = diversion.add("ompt_start_tool", start_tool);
  diversion.apply();
}

}  // namespace flopwatch::impl::openmp
