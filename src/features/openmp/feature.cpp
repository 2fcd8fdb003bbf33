// -log_openmp: the work and the waiting of each thread in OpenMP's parallel regions.
#include "runtime/feature.hpp"

#include <mutex>

#include "features/openmp/watch.hpp"
#include "runtime/run_mode.hpp"

namespace flopwatch::impl {
namespace openmp {
namespace {

constexpr FlagOption regions_option{
    {.name = "-log_openmp",
     .argument = "[bool]",
     .help = "Times the work and the waiting in OpenMP's parallel regions",
     .under_run = "",
     .needs_summary = true,
     .suits_plain_programs = true,
     .is_intrusive = true}};

// A runtime may ask before there is a log.
bool will_be_wanted() {
  return watch.counter.is_open() ||
         options_in_environment().given(regions_option).value_or(run_mode::implies(regions_option));
}

class OpenmpFeature final : public Feature {
  OptionSpecs options() const override { return {&regions_option}; }

  // LLVM's runtime has GCC's entry points too.
  void on_openmp_runtime(const LoadedObject& library) override {
    if (library.find("ompt_start_tool") != nullptr) return offer_tool(library, will_be_wanted);
    if (watch.counter.is_open()) divert_gcc_runtime(library);
  }

  void start(const std::shared_ptr<Session>& log, const Membership& /*member*/) override {
    const std::lock_guard lock{changing_};
    if (log->logger().closed()) return;
    if (!log->options()[regions_option]) return watch.counter.close();
    if (watch.counter.is_open()) return;
    log->handlers().start_one(RegionCounter::type,
                              [&] { return std::make_shared<RegionCounter>(log->logger()); });
    const auto counter = log->handlers().standard<RegionCounter>();
    if (!counter) return;
    if (on_main_thread()) log->logger().main_thread().updated();  // it may never call flopwatch
    if (!std::exchange(has_started_, true)) watch.ticks = log->logger().clock().source();
    watch.counter.open(log, *counter);
    for (const LoadedObject& library : LoadedObject::all()) {
      if (library.find("GOMP_parallel") != nullptr) on_openmp_runtime(library);
    }
  }

  void stop(const SessionEnd& /*end*/) override {
    const std::lock_guard lock{changing_};
    watch.counter.close();
  }

  void after_fork() override {
    new (&changing_) std::mutex;
    watch.counter.abandon_in_child();
  }

  std::mutex changing_;
  bool has_started_ = false;
};

}  // namespace
}  // namespace openmp

FLOPWATCH_DEFINE_FEATURE(openmp, openmp::OpenmpFeature);

}  // namespace flopwatch::impl
