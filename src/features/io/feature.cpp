// -log_io: the calls, bytes and time of reading and writing files.
#include "runtime/feature.hpp"

#include <mutex>

#include "features/io/wrappers.hpp"
#include "ports/gate.hpp"
#include "runtime/process.hpp"

namespace flopwatch::impl {
namespace io {
namespace {

constexpr FlagOption files_option{{.name = "-log_io",
                                   .argument = "[bool]",
                                   .help = "Counts the calls, bytes and time of files",
                                   .under_run = "",
                                   .needs_summary = true,
                                   .suits_plain_programs = true,
                                   .is_intrusive = true}};

class IoFeature final : public Feature {
  OptionSpecs options() const override { return {&files_option}; }

  void configure(Session& /*log*/, Configuration& configuration) override {
    if (configuration.options[files_option]) configuration.gate |= gate::files;
  }

  void start(const std::shared_ptr<Session>& log, const Membership& /*member*/) override {
    const std::lock_guard lock{changing_};
    if (log->logger().closed()) return;
    if (!log->options()[files_option]) return stop_counting();
    const auto running = log->handlers().standard<FileCounter>();
    if (running && log->logger().settings()->timing.share == 0) running->timing().switch_off();
    if (is_counting() || !can_count(log->logger().clock().source())) return;
    log->handlers().start_one(FileCounter::type,
                              [&] { return std::make_shared<FileCounter>(log->logger()); });
    if (on_main_thread()) log->logger().main_thread().updated();  // it may never call flopwatch
    if (const auto counter = log->handlers().standard<FileCounter>()) start_counting(log, *counter);
  }

  void stop(const SessionEnd& /*end*/) override {
    const std::lock_guard lock{changing_};
    stop_counting();
  }

  void after_fork() override {
    new (&changing_) std::mutex;
    stop_counting_in_child();
  }

  std::mutex changing_;
};

}  // namespace
}  // namespace io

FLOPWATCH_DEFINE_FEATURE(io, io::IoFeature);

}  // namespace flopwatch::impl
