#include "reports/findings.hpp"

#include <algorithm>
#include <functional>

#include "analysis/account.hpp"
#include "analysis/functions.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"

namespace flopwatch::impl {
namespace {

std::string sentence_on_busiest_function(const Profile& profile) {
  const std::vector<FunctionRow> functions = functions_of(profile.stacks);
  if (functions.empty() || !has_enough_samples(profile.stacks)) return {};
  const auto on_a_core = [](const FunctionRow& row) { return row.of_all_threads() - row.asleep; };
  return " Most time on a core goes to " +
         quote(std::ranges::max_element(functions, {}, on_a_core)->scope->name) + '.';
}

std::string sentence_on_longest_event(const Profile& profile) {
  std::vector<Row> events;
  for (const Row& stage : Row{profile}.stages())
    std::ranges::copy(stage.events(), std::back_inserter(events));
  const Row* const longest = innermost_of_the_worst(events, std::mem_fn(&Row::seconds));
  if (longest == nullptr) return {};
  return formatted(" {} of its time{} is in {}.",
                   say::share(longest->seconds() / run_seconds(profile)),
                   profile.ranks() > 1 ? ", on the slowest rank," : "", say::place(*longest));
}

}  // namespace

std::string what_ran(const Profile& profile) {
  const std::string& path = profile.run.program;
  std::string text =
      path.empty() ? "(unnamed program)" : printable(path.substr(path.rfind('/') + 1));
  if (profile.knows_ranks()) text += " on " + counted(profile.ranks(), "rank");
  const double seconds = run_seconds(profile);
  return is_known(seconds) ? text + ", " + say::duration(seconds) : text;
}

std::string words_for_no_findings(const Profile& profile) {
  if (!is_known(Row{profile}.seconds())) return "Without the run's time, nothing can be judged.";
  if (!profile.knows_stages() || profile.is_incomplete())
    return "In the little that this log holds, nothing stands out. A whole summary would tell "
           "more.";
  const std::vector<ShownPart> parts = shown_parts(profile);
  std::string place = sentence_on_busiest_function(profile);
  if (place.empty()) place = sentence_on_longest_event(profile);
  if (parts.empty())
    return "In what was measured of this run, nothing stands out." + place +
           " Cores, files and waiting were not examined; 'flopwatch run' measures them.";
  const auto rest = std::ranges::find(parts, part::rest, &ShownPart::name);
  const ShownPart& most = *std::ranges::max_element(parts, {}, &ShownPart::seconds);
  return formatted(
      "In the {} of this run that was examined, nothing stands out. The largest part is {}, with "
      "{}{}.{}",
      say::share(1 - (rest != parts.end() ? rest->share : 0)), most.label, say::share(most.share),
      profile.ranks() > 1 ? " on average" : "", place);
}

std::string place_in_code(const Finding& finding) {
  if (finding.function.empty()) return {};
  return quote(finding.function) + (finding.line.empty() ? "" : " at " + finding.line);
}

std::string findings_text(std::span<const Finding> findings, const Profile& profile,
                          const Style& style) {
  if (findings.empty()) return wrapped("  " + words_for_no_findings(profile), style.width, 2);
  std::string out;
  std::size_t number = 0;
  for (const Finding& finding : findings) {
    const std::string stake =
        !is_known(finding.seconds)
            ? ""
            : formatted("At stake: about {}, {} of the run. ", say::duration(finding.seconds),
                        say::share(finding.seconds / run_seconds(profile)));
    constexpr std::size_t indent = 5;
    const auto paragraph = [&](const std::string& text) {
      return wrapped(std::string(indent, ' ') + text, style.width, indent);
    };
    out += style.bold(wrapped(formatted("{:3}. {}", ++number, finding.what), style.width, indent));
    out += paragraph(stake + finding.evidence);
    if (const std::string place = place_in_code(finding); !place.empty())
      out += paragraph("Where: " + place + '.');
    out += paragraph("Next: " + finding.advice);
  }
  return out;
}

std::string findings_report(const Profile& profile) {
  return "flopwatch findings for " + what_ran(profile) + "\n\n" +
         findings_text(findings_of(profile), profile);
}

}  // namespace flopwatch::impl
