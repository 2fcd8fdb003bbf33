// -log_view_memory: how the process's memory changes during events.
#include "runtime/feature.hpp"
#include "features/memory/memory.hpp"
#include "runtime/log.hpp"

namespace flopwatch::impl {
namespace {

constexpr FlagOption view_memory{
    {"-log_view_memory", "[bool]", "Adds memory columns to the summary"}};

class MemoryFeature final : public Feature {
  OptionSpecs options() const override { return {&view_memory}; }

  void configure(Log& log, Configuration& configuration) override {
    if (!configuration.options[view_memory]) log.handlers().stop_running(Memory::type);
  }

  void add_to_summary(Log& log, const Options& options) override {
    if (options[view_memory])
      log.handlers().start_one(Memory::type, [] { return std::make_shared<Memory>(); });
  }
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(memory, MemoryFeature);

}  // namespace flopwatch::impl
