#include "reports/findings.hpp"

#include <algorithm>

#include "analysis/functions.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {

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
  const std::vector<FunctionRow> functions = functions_of(profile.stacks);
  if (functions.empty() || !has_enough_samples(profile.stacks))
    return "In this run, nothing stands out.";
  const auto on_a_core = [](const FunctionRow& row) { return row.of_all_threads() - row.asleep; };
  const FunctionRow& busiest = *std::ranges::max_element(functions, {}, on_a_core);
  double asleep = 0;
  for (const FunctionRow& row : functions) asleep += row.asleep;
  const double share = asleep / Row{profile}.mean(metric::time);
  if (share > 0.5 && on_a_core(busiest) < asleep / 10)
    return "The program sleeps or waits for " + say::share(share) + " of the run.";
  return "In this run, nothing stands out as a problem. Most time on a core goes to " +
         quote(busiest.scope->name) + '.';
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
    out += paragraph(stake + finding.evidence) + paragraph("Next: " + finding.advice);
  }
  return out;
}

std::string findings_report(const Profile& profile) {
  return "flopwatch findings for " + what_ran(profile) + "\n\n" +
         findings_text(findings_of(profile), profile);
}

}  // namespace flopwatch::impl
