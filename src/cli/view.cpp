#include <unistd.h>

#include "analysis/selection.hpp"
#include "cli/commands.hpp"
#include "cli/pprof.hpp"
#include "reports/branches.hpp"
#include "reports/findings.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"

namespace flopwatch::impl::cli {
namespace {

// Null for the overview.
const Format* format_for(const ViewRequest& request, const CommonOptions& common) {
  static constexpr Format pprof{"pprof", "", pprof_report, Format::samples};
  const std::string_view name = request.format;
  const bool is_pprof = (name.empty() ? format_name_of_file(common.output) : name) == pprof.name;
  const Format* chosen = is_pprof       ? &pprof
                         : name.empty() ? format_of_file(common.output)
                                        : &format_named(name);
  if (is_pprof && common.output.empty() && is_terminal(STDOUT_FILENO))
    throw std::invalid_argument{"pprof's format is binary, so name a file with -o"};
  const bool is_tree = chosen != nullptr && chosen->name == "tree";
  if (request.depth && !is_tree) throw std::invalid_argument{"--depth needs --format tree"};
  if (chosen == nullptr || chosen->name == "overview") return nullptr;
  const Format& format = *chosen;
  const auto refuse = [&](bool given, const char* options, const char* why) {
    if (given)
      throw std::invalid_argument{
          formatted("{} cannot be used with --format {}: {}", options, format.name, why)};
  };
  refuse(request.order || (request.top && !is_tree), is_tree ? "--sort" : "--sort and --top",
         is_tree ? "its rows fall by time"
                 : "they are for the overview, which is shown without --format, and --top also for "
                   "the tree");
  refuse(format.needs == Format::tree && (request.stage || request.event), "--stage and --event",
         "a tree with holes would not add up");
  refuse(format.name == "findings" && (request.event || request.rank), "--event and --rank",
         "findings compare all events and ranks");
  refuse(format.has(Format::whole_run_only) && (request.stage || request.event || request.rank),
         "--stage, --event and --rank", "it always covers the whole run");
  return &format;
}

Profile selected(Profile profile, const ViewRequest& request) {
  if (request.rank) profile = only_rank(std::move(profile), *request.rank);
  if (request.stage) profile = only_stages(std::move(profile), *request.stage);
  if (request.event) profile = only_events(std::move(profile), *request.event);
  return profile;
}

std::vector<Finding> findings_for(const Profile& whole, const ViewRequest& request) {
  std::vector<Finding> findings = findings_of(whole);
  if (request.stage)
    std::erase_if(findings, [&](const Finding& finding) {
      return !finding.stage.empty() && !matches(*request.stage, finding.stage);
    });
  return findings;
}

std::string draw_overview(const Profile& profile, const ViewRequest& request, const Style& style) {
  OverviewChoices choices;
  choices.style = style;
  choices.order = request.order;
  if (request.top) choices.functions = choices.events = choices.stages = *request.top;
  const std::string findings =
      request.event || request.rank
          ? ""
          : overview_of_findings(findings_for(profile, request), profile, choices);
  if (!request.rank && !request.stage && !request.event)
    return overview(profile, OwnTimes{profile}, choices) + findings;
  // Choosing stages or events takes the tree away.
  const Profile of_ranks = request.rank ? only_rank(profile, *request.rank) : profile;
  return overview(selected(of_ranks, request), OwnTimes{of_ranks}, choices) + findings;
}

std::string draw(Profile profile, const Format* format, const ViewRequest& request,
                 const Style& style) {
  if (format == nullptr) return draw_overview(profile, request, style);
  if (format->name == "findings" && request.stage) {
    selected(profile, request);  // which refuses a stage that is not there
    return findings_text(findings_for(profile, request), profile);
  }
  if (format->needs == Format::tree && profile.tree.empty())
    throw std::invalid_argument{
        "it has no call tree; a profile saved by -log_view :run.json has one, as do PETSc's XML "
        "and flame graph"};
  if (format->name == "tree")
    return tree_report(selected(std::move(profile), request),
                       {request.depth.value_or(SIZE_MAX), request.top.value_or(SIZE_MAX)});
  return format->draw(selected(std::move(profile), request));
}

}  // namespace

ExitStatus view(const ViewRequest& request, const CommonOptions& common) {
  const Format* format = format_for(request, common);
  const std::string& input = request.inputs.front();
  Profile profile = load(request.inputs, common);
  // A saved profile tells it only to those who look for it.
  if (format != nullptr && (!format->has(Format::tells_of_failure) || format->name == "json"))
    warn_if_unfinished(input, profile);
  try {
    deliver(draw(std::move(profile), format, request, style_of_output(common)), common);
  } catch (const std::invalid_argument& problem) {
    throw std::runtime_error{shown_path(input) + ": " + problem.what()};
  }
  return done;
}

}  // namespace flopwatch::impl::cli
