// -log_view_gpu_time: timing the spans of work that the program gives to a GPU.
#include "runtime/feature.hpp"
#include "features/gpu/cuda_clock.hpp"
#include "features/gpu/gpu_timer.hpp"
#include "runtime/exit_hooks.hpp"
#include "runtime/session.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

constexpr FlagOption view_gpu_time{
    {"-log_view_gpu_time", "[bool]", "Times GPU spans, in a run that gathers the summary"}};

// CUDA's own exit handler would take the pending spans with it.
GpuClock& cuda_clock() {
  static auto* const clock = new CudaClock{warn, flush_handlers_at_exit};
  return *clock;
}

class GpuFeature final : public Feature {
  OptionSpecs options() const override { return {&view_gpu_time}; }

  void configure(Session& session, Configuration& configuration) override {
    if (!configuration.options[view_gpu_time]) session.handlers().stop_running(GpuTimer::type);
  }

  void add_to_summary(Session& session, const Options& options) override {
    if (!options[view_gpu_time]) return;
    session.handlers().start_one(
        GpuTimer::type, [&] { return std::make_shared<GpuTimer>(session.logger(), cuda_clock()); });
  }
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(gpu, GpuFeature);

}  // namespace flopwatch::impl
