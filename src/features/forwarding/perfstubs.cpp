#include <dlfcn.h>

#include <string>
#include <utility>

#include "features/forwarding/tools.hpp"

// Weak references find a tool in a static program, and dlsym one that was opened later.
extern "C" {
[[gnu::weak]] void ps_tool_initialize();
[[gnu::weak]] void ps_tool_finalize();
[[gnu::weak]] void ps_tool_register_thread();
[[gnu::weak]] void* ps_tool_timer_create(const char* name);
[[gnu::weak]] void ps_tool_timer_start(void* timer);
[[gnu::weak]] void ps_tool_timer_stop(void* timer);
}

namespace flopwatch::impl {
namespace {

template <class Function>
Function* tool_function(Function* linked, const char* name) {
  return linked != nullptr ? linked : reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

template <class Function>
Function* required_function(Function* linked, const char* name) {
  if (Function* found = tool_function(linked, name)) return found;
  throw Unavailable{std::string{"the PerfStubs tool has no "} + name};
}

class PerfStubs final : public Tool {
 public:
  PerfStubs(void (*initialize)(), void (*lacking)(const char*)) : lacking_{lacking} {
    initialize();
    is_announced = true;
  }

  ~PerfStubs() override { call_if_there(finalize_, "ps_tool_finalize"); }

  PerfStubs(const PerfStubs&) = delete;
  PerfStubs& operator=(const PerfStubs&) = delete;

  // TAU has a timer of its own for the whole run.
  Capabilities capabilities() const override {
    return {.takes_stages = true, .takes_main_stage = !is_tau_};
  }

  Timer timer_named(const std::string& name) override {
    announce_thread();
    return create_(name.c_str());
  }

  void start(Timer timer) override {
    announce_thread();
    has_tasks() ? start_in_task_(timer, 0, task()) : start_(timer);
  }

  void stop(Timer timer) override { has_tasks() ? stop_in_task_(timer, task()) : stop_(timer); }

 private:
  // TAU ends the program if two timers of a thread overlap, and ours may overlap its own or another
  // client's, as when main returns with an event open. So each thread's go to a task of their own,
  // which TAU shows as another thread.
  bool has_tasks() const {
    return create_task_ != nullptr && start_in_task_ != nullptr && stop_in_task_ != nullptr;
  }

  int task() const {
    static constinit thread_local int own = -1;
    if (own < 0) own = create_task_();
    return own;
  }

  void announce_thread() const {
    if (std::exchange(is_announced, true)) return;
    call_if_there(register_thread_, "ps_tool_register_thread");
  }

  void call_if_there(void (*function)(), const char* name) const {
    function != nullptr ? function() : lacking_(name);
  }

  static constinit inline thread_local bool is_announced = false;

  void (*lacking_)(const char*);
  bool is_tau_ = dlsym(RTLD_DEFAULT, "Tau_init") != nullptr;
  int (*create_task_)() = tool_function<int()>(nullptr, "Tau_create_task");
  void (*start_in_task_)(void*, int, int) = tool_function<void(void*, int, int)>(nullptr,
                                                                                 "Tau_start_timer");
  void (*stop_in_task_)(void*, int) = tool_function<void(void*, int)>(nullptr, "Tau_stop_timer");
  void* (*create_)(const char*) = required_function(ps_tool_timer_create, "ps_tool_timer_create");
  void (*finalize_)() = tool_function(ps_tool_finalize, "ps_tool_finalize");
  void (*register_thread_)() = tool_function(ps_tool_register_thread, "ps_tool_register_thread");
  void (*start_)(void*) = required_function(ps_tool_timer_start, "ps_tool_timer_start");
  void (*stop_)(void*) = required_function(ps_tool_timer_stop, "ps_tool_timer_stop");
};

}  // namespace

std::unique_ptr<Tool> open_perfstubs(void (*lacking)(const char* function)) {
  const auto initialize = tool_function(ps_tool_initialize, "ps_tool_initialize");
  if (initialize == nullptr)
    throw Unavailable{
        "no PerfStubs tool is loaded (run under tau_exec, or name one in LD_PRELOAD)"};
  return std::make_unique<PerfStubs>(initialize, lacking);
}

}  // namespace flopwatch::impl
