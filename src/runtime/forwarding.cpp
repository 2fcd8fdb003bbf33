#include "runtime/forwarding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "profile/printable.hpp"
#include "runtime/exit_hooks.hpp"
#include "system/streams.hpp"
#include "tools/tools.hpp"

namespace flopwatch::impl {
namespace {

// Each has an option of the same name.
constexpr std::array<std::string_view, 3> tool_types{"mpe", "perfstubs", "nvtx"};

constexpr std::array<std::pair<const char*, const char*>, 3> implications{{
    {"TAU_EXEC_PATH", "-log_perfstubs"},
    {"NSYS_PROFILING_SESSION_ID", "-log_nvtx"},
    {"NVPROF_ID", "-log_nvtx"},
}};

// Stands in for flopwatch's own PerfStubs tool, whose log has the events already.
struct OwnTool final : Tool {
  Manner manner() const override { return {}; }
  Timer timer_named(const std::string& /*name*/) override { return nullptr; }
  void start(Timer /*timer*/) override {}
  void stop(Timer /*timer*/) override {}
};

void warn_of_lacking(const char* function) {
  static constinit std::atomic<const char*> last{nullptr};
  if (last.exchange(function) != function) warn("the PerfStubs tool has no ", function);
}

// Rank 0 speaks for all.
void warn_unavailable(const std::string& type, const Unavailable& why, const Membership& member) {
  if (member.rank() == 0) warn("-log_" + type + " does nothing: ", why.what());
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

}  // namespace

bool Forwarding::is_type(std::string_view type) {
  return std::count(tool_types.begin(), tool_types.end(), type) > 0;
}

std::vector<Option> Forwarding::implied_options() {
  std::vector<Option> options;
  for (const auto& [variable, option] : implications) {
    if (!environment_variable(variable).empty()) options.push_back({option, "", variable});
  }
  return options;
}

bool Forwarding::is_implied(const Option& option) {
  return std::any_of(implications.begin(), implications.end(),
                     [&](const auto& each) { return option.source == each.first; });
}

void Forwarding::follow_options(Log& log, const Membership& member) {
  for (const std::string_view each : tool_types) {
    const std::string type{each};
    if (type == "mpe" && member.will_meet() && member.job() == nullptr) continue;
    const std::optional<bool> wanted = log.take_change_of("-log_" + type);
    if (wanted == true) start(type, log, member);
    if (wanted == false) log.handlers().destroy_running(type.c_str());
  }
}

Status Forwarding::start(const std::string& type, Log& log, const Membership& member) {
  HandlerTable& handlers = log.handlers();
  if (handlers.first_running(type.c_str()) != no_id) return FLOPWATCH_OK;
  auto handler = make(type, log, member);
  if (!handler) return FLOPWATCH_UNAVAILABLE;
  const HandlerId id = handlers.add(std::move(handler), type);
  return type == "perfstubs" && own_tool_is_loaded_ ? FLOPWATCH_OK : handlers.start(id);
}

std::shared_ptr<Handler> Forwarding::make(const std::string& type, Log& log,
                                          const Membership& member) {
  try {
    auto handler = forwarder_to(open(type, log, member), log.logger());
    end_callbacks_at_exit();
    return handler;
  } catch (const Unavailable& why) {
    warn_unavailable(type, why, member);
    return nullptr;
  }
}

std::unique_ptr<Tool> Forwarding::open(const std::string& type, const Log& log,
                                       const Membership& member) {
  if (type == "nvtx") return open_nvtx();
  if (type == "perfstubs") {
    auto tool = open_perfstubs(warn_of_lacking);
    if (own_tool_is_loaded_) tool = std::make_unique<OwnTool>();
    return tool;
  }
  auto tool = usable_mpe(member).open();
  const Options options = log.options();
  const Option* option = options.find("-log_mpe");
  const bool named = option != nullptr && !option->value.empty() && !as_flag(option->value);
  const std::lock_guard lock{mutex_};
  mpe_name_ = named ? option->value : program_invocation_short_name;
  return tool;
}

MpeLog& Forwarding::usable_mpe(const Membership& member) {
  if (!mpe_) {
    throw Unavailable{
        "that takes flopwatch-mpi, built with the MPE library; "
        "-log_timeline records a timeline without it"};
  }
  if (member.job() == nullptr)
    throw Unavailable{"MPE works only while MPI runs, on ranks that all report together"};
  return *mpe_;
}

Status Forwarding::finish_mpe(const char* name, const Membership& member) {
  try {
    MpeLog& mpe = usable_mpe(member);
    if (!mpe.is_ours()) return FLOPWATCH_OK;
    std::unique_lock lock{mutex_};
    std::string wanted = name != nullptr && *name != 0 ? name : mpe_name_;
    lock.unlock();
    if (wanted.ends_with(".clog2")) wanted.resize(wanted.rfind('.'));  // MPE adds it
    const std::string used = member.rank() == 0 ? writable_mpe_name(wanted) : "unused";
    mpe.finish(used);
    return member.rank() != 0 || used == wanted ? FLOPWATCH_OK : FLOPWATCH_CANNOT_WRITE;
  } catch (const Unavailable& why) {
    warn_unavailable("mpe", why, member);
    return FLOPWATCH_UNAVAILABLE;
  }
}

void Forwarding::leave_job(const Membership& member) {
  if (mpe_ && mpe_->is_ours()) finish_mpe(nullptr, member);
}

}  // namespace flopwatch::impl
