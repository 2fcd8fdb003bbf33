// -log_trace: a line for each begin, end, push and pop.
#include <flopwatch/flopwatch.h>
#include <unistd.h>

#include "features/trace/trace_output.hpp"
#include "runtime/feature.hpp"
#include "runtime/request.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

constexpr TypedOption<parse_file_choice> log_trace{
    {.name = "-log_trace",
     .argument = "[file]",
     .help = "Writes a trace, to standard output or to file.RANK",
     .asks_for_output = true}};

struct TraceOfOption {
  HandlerId handler = no_id;
  Rank rank = 0;
};

class TraceFeature final : public Feature {
  OptionSpecs options() const override { return {&log_trace}; }

  // It starts again if the rank learns its number only now.
  void configure(Session& session, Configuration& configuration) override {
    session.with_state<TraceOfOption>([&](TraceOfOption& running) {
      const Membership& member = configuration.member;
      const bool has_new_rank = std::exchange(running.rank, member.rank()) != member.rank();
      if (!configuration.has_changed(log_trace) && !has_new_rank) return;
      if (running.handler != no_id) session.handlers().stop(std::exchange(running.handler, no_id));
      const FileChoice file = configuration.options[log_trace];
      if (!file.is_wanted) return;
      const auto write = trace_to_file(file.name, member.rank_suffix(), configuration.own_problems);
      running.handler = session.handlers().add(
          std::make_shared<Trace>(session.logger(), member.rank(), write), Trace::type);
      session.handlers().start(running.handler);
    });
  }

  bool has_handler_type(std::string_view type) const override { return type == Trace::type; }
  std::shared_ptr<Handler> make_handler(std::string_view /*type*/, Session& session,
                                        const Membership& member) override {
    return std::make_shared<Trace>(session.logger(), member.rank(),
                                   trace_to_descriptor(STDOUT_FILENO));
  }
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(trace, TraceFeature);

}  // namespace flopwatch::impl

flopwatch_handler flopwatch_handler_create_trace(int descriptor) {
  using namespace flopwatch::impl;
  return Request::ask(__func__, no_id, [&](const Request& request) {
    const Trace::Write write = trace_to_descriptor(descriptor);
    if (!write)
      request.refuse(FLOPWATCH_BAD_ARGUMENT, "cannot use the file: " + last_error().message());
    const Rank rank = Runtime::instance().membership().rank();
    return request.session().handlers().add(std::make_shared<Trace>(request.logger(), rank, write),
                                            Trace::type);
  });
}
