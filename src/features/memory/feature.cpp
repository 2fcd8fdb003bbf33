// -log_view_memory: how the process's memory changes during events.
#include "runtime/feature.hpp"
#include "features/memory/memory.hpp"
#include "runtime/session.hpp"

namespace flopwatch::impl {
namespace {

constexpr FlagOption view_memory{
    {"-log_view_memory", "[bool]", "Adds memory columns to the summary"}};

class MemoryFeature final : public Feature {
  OptionSpecs options() const override { return {&view_memory}; }

  void configure(Session& session, Configuration& configuration) override {
    if (!configuration.options[view_memory]) session.handlers().stop_running(Memory::type);
  }

  void add_to_summary(Session& session, const Options& options) override {
    if (options[view_memory])
      session.handlers().start_one(Memory::type, [] { return std::make_shared<Memory>(); });
  }
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(memory, MemoryFeature);

}  // namespace flopwatch::impl
