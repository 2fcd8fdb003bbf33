// -log_perfstubs, -log_nvtx and -log_mpe: passing events on to other profilers. This runs their
// code, which may call flopwatch or wait for other ranks, so it holds no lock meanwhile.
#include <flopwatch/flopwatch.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <set>

#include "features/forwarding/mpe.hpp"
#include "features/forwarding/tools.hpp"
#include "profile/printable.hpp"
#include "runtime/exit_hooks.hpp"
#include "runtime/feature.hpp"
#include "runtime/request.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

constexpr TypedOption<parse_file_choice> log_mpe{{.name = "-log_mpe",
                                                  .argument = "[file]",
                                                  .help = "Passes events on to MPE",
                                                  .ranks_must_agree = true}};
constexpr FlagOption log_perfstubs{
    {"-log_perfstubs", "[bool]", "Passes events on to a PerfStubs tool"}};
constexpr FlagOption log_nvtx{{"-log_nvtx", "[bool]", "Passes events on to NVTX"}};
constexpr std::array<const OptionSpec*, 3> tool_options{&log_mpe, &log_perfstubs, &log_nvtx};

// Its handler's type.
std::string type_of(const OptionSpec& tool) {
  return std::string{tool.name.substr(tool.name.find('_') + 1)};
}

// Stands in for flopwatch's own PerfStubs tool, whose log has the events already.
struct OwnTool final : Tool {
  Capabilities capabilities() const override { return {}; }
  Timer timer_named(const std::string& /*name*/) override { return nullptr; }
  void start(Timer /*timer*/) override {}
  void stop(Timer /*timer*/) override {}
};

void warn_of_lacking(const char* function) {
  static constinit std::atomic<const char*> last{nullptr};
  if (last.exchange(function) != function) warn("the PerfStubs tool has no ", function);
}

// Rank 0 speaks for all.
void warn_unavailable(const OptionSpec& tool, const Unavailable& why, const Membership& member) {
  if (member.rank() == 0) warn(std::string{tool.name} + " does nothing: ", why.what());
}

// MPE ends the job over a file that it cannot write, and overruns its buffer for a long name.
std::string writable_mpe_name(const std::string& wanted) {
  constexpr std::size_t longest = 240;
  const std::error_code error = wanted.size() > longest
                                    ? make_error_code(std::errc::filename_too_long)
                                    : check_writable(wanted + ".clog2");
  if (!error) return wanted;
  std::error_code ignored;
  std::string spare =
      std::filesystem::temp_directory_path(ignored) / ("flopwatch-" + std::to_string(getpid()));
  warn("cannot write MPE's log to " + quote(wanted + ".clog2") + ": " + error.message() +
       "; it goes to " + quote(spare + ".clog2"));
  return spare;
}

// It outlasts any one log, and is never destroyed.
struct MpeOutput {
  MpeLog log;
  std::mutex mutex{};
  std::string name{};
};

// Null without the MPE library.
MpeOutput* mpe_output() {
  const auto& calls = Runtime::instance().mpe_calls();
  if (!calls) return nullptr;
  static auto* const output = new MpeOutput{MpeLog{*calls}};
  return output;
}

MpeOutput& usable_mpe(const Membership& member) {
  if (mpe_output() == nullptr) {
    throw Unavailable{
        "that takes flopwatch-mpi, built with the MPE library; "
        "-log_timeline records a timeline without it"};
  }
  if (member.job() == nullptr)
    throw Unavailable{"MPE works only while MPI runs, on ranks that all report together"};
  return *mpe_output();
}

// Collective. With no name, it takes that of -log_mpe or else the program's.
Status finish_mpe(const char* name, const Membership& member) {
  try {
    MpeOutput& mpe = usable_mpe(member);
    if (!mpe.log.is_ours()) return FLOPWATCH_OK;
    std::unique_lock lock{mpe.mutex};
    std::string wanted = name != nullptr && *name != 0 ? name : mpe.name;
    lock.unlock();
    if (wanted.ends_with(".clog2")) wanted.resize(wanted.rfind('.'));  // MPE adds it
    const std::string used = member.rank() == 0 ? writable_mpe_name(wanted) : "unused";
    mpe.log.finish(used);
    return member.rank() != 0 || used == wanted ? FLOPWATCH_OK : FLOPWATCH_CANNOT_WRITE;
  } catch (const Unavailable& why) {
    warn_unavailable(log_mpe, why, member);
    return FLOPWATCH_UNAVAILABLE;
  }
}

std::unique_ptr<Tool> open_tool(const OptionSpec& which, const Session& session,
                                const Membership& member) {
  if (&which == &log_nvtx) return open_nvtx();
  if (&which == &log_perfstubs) {
    auto tool = open_perfstubs(warn_of_lacking);
    if (Runtime::instance().is_perfstubs_tool()) tool = std::make_unique<OwnTool>();
    return tool;
  }
  MpeOutput& mpe = usable_mpe(member);
  auto tool = mpe.log.open();
  const std::string name = session.options()[log_mpe].name;
  const std::lock_guard lock{mpe.mutex};
  mpe.name = name.empty() ? program_invocation_short_name : name;
  return tool;
}

// Null, after a warning, if the tool cannot be used. For MPE it is collective.
std::shared_ptr<Handler> make_forwarder(const OptionSpec& tool, Session& session,
                                        const Membership& member) {
  try {
    auto handler = forwarder_to(open_tool(tool, session, member), session.logger());
    end_callbacks_at_exit();
    return handler;
  } catch (const Unavailable& why) {
    warn_unavailable(tool, why, member);
    return nullptr;
  }
}

Status start_forwarder(const OptionSpec& tool, Session& session, const Membership& member) {
  HandlerTable& handlers = session.handlers();
  if (handlers.first_running(type_of(tool).c_str()) != no_id) return FLOPWATCH_OK;
  auto handler = make_forwarder(tool, session, member);
  if (!handler) return FLOPWATCH_UNAVAILABLE;
  const HandlerId id = handlers.add(std::move(handler), type_of(tool));
  const bool is_ours = &tool == &log_perfstubs && Runtime::instance().is_perfstubs_tool();
  return is_ours ? FLOPWATCH_OK : handlers.start(id);
}

const OptionSpec* tool_of_type(std::string_view type) {
  const auto* const found =
      std::ranges::find(tool_options, type, [](const OptionSpec* tool) { return type_of(*tool); });
  return found != tool_options.end() ? *found : nullptr;
}

struct ToolsOfOptions {
  std::set<const OptionSpec*> are_on;
};

class ForwardingFeature final : public Feature {
  OptionSpecs options() const override { return {tool_options.begin(), tool_options.end()}; }

  std::vector<Option> implied_options() const override {
    std::vector<Option> options;
    for (const auto& [variable, tool] : {std::pair{"TAU_EXEC_PATH", &log_perfstubs},
                                         {"NSYS_PROFILING_SESSION_ID", &log_nvtx},
                                         {"NVPROF_ID", &log_nvtx}}) {
      if (!environment_variable(variable).empty())
        options.push_back({std::string{tool->name}, "", variable});
    }
    return options;
  }

  void start(const std::shared_ptr<Session>& session, const Membership& member) override {
    for (const OptionSpec* tool : tool_options) {
      if (tool == &log_mpe && member.will_meet() && member.job() == nullptr) continue;
      const bool is_on = session->options().is_on(*tool);
      const bool has_changed = session->with_state<ToolsOfOptions>([&](ToolsOfOptions& tools) {
        return is_on ? tools.are_on.insert(tool).second : tools.are_on.erase(tool) > 0;
      });
      if (has_changed && is_on) start_forwarder(*tool, *session, member);
      if (has_changed && !is_on) session->handlers().destroy_running(type_of(*tool).c_str());
    }
  }

  bool has_handler_type(std::string_view type) const override {
    return tool_of_type(type) != nullptr;
  }
  std::shared_ptr<Handler> make_handler(std::string_view type, Session& session,
                                        const Membership& member) override {
    return make_forwarder(*tool_of_type(type), session, member);
  }

  // The tool is about to start its own timer for that call, inside which ours cannot stop.
  void before_leaving_job(Session& session) override {
    session.handlers().destroy_running(type_of(log_perfstubs).c_str());
  }

  void leave_job(const Membership& member, Job* /*job*/, const Clock& /*clock*/) override {
    if (mpe_output() != nullptr && mpe_output()->log.is_ours()) finish_mpe(nullptr, member);
  }
};

Status start_by_call(const char* call, const OptionSpec& tool) {
  return Request::serve(call, [&](const Request& request) {
    request.not_in_a_callback();
    return start_forwarder(tool, request.session(), Runtime::instance().membership());
  });
}

}  // namespace

FLOPWATCH_DEFINE_FEATURE(forwarding, ForwardingFeature);

}  // namespace flopwatch::impl

using namespace flopwatch::impl;

flopwatch_status flopwatch_perfstubs_start() { return start_by_call(__func__, log_perfstubs); }
flopwatch_status flopwatch_nvtx_start() { return start_by_call(__func__, log_nvtx); }
flopwatch_status flopwatch_mpe_start() { return start_by_call(__func__, log_mpe); }

flopwatch_status flopwatch_mpe_dump(const char* name) {
  Request::perform(__func__, [](const Request& request) {
    request.not_in_a_callback();
    request.session().handlers().destroy_running(type_of(log_mpe).c_str());
  });
  return guarded([&] { return finish_mpe(name, Runtime::instance().membership()); });
}
