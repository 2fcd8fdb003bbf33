#include "reports/analysis.hpp"

#include <cstdint>

#include "analysis/account.hpp"
#include "analysis/findings.hpp"
#include "analysis/row.hpp"
#include "reports/functions.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl {
namespace {

void write_name_or_null(JsonWriter& json, const std::string& name) {
  if (name.empty()) return json.verbatim("null");
  json.value(name);
}

void write_finding(JsonWriter& json, const Finding& finding) {
  json.key("id").value(finding.id);
  json.key("what").value(finding.what);
  json.key("evidence").value(finding.evidence);
  json.key("advice").value(finding.advice);
  json.key("seconds").value(finding.seconds);
  write_name_or_null(json.key("stage"), finding.stage);
  write_name_or_null(json.key("event"), finding.event);
  write_name_or_null(json.key("function"), finding.function);
  json.key("ranks").list(finding.ranks.ranges(), [&](const RankSet::Range& range) {
    for (std::int64_t rank = range.first; rank <= range.second; ++rank) json.value(rank);
  });
}

// The format has finer parts than these two, and which of them their time belongs to is unknown.
void write_account(JsonWriter& json, const std::vector<AccountPart>& account) {
  double rest = 0;
  for (const auto& [name, seconds] : account) {
    if (name == part::mpi || name == part::beside_threads || name == part::rest) {
      rest += seconds;
    } else {
      json.key(name).value(seconds);
    }
  }
  json.key(part::rest).value(rest);
}

}  // namespace

std::string analysis_report(const Profile& profile) {
  return JsonWriter::document([&](JsonWriter& json) {
    json.key("format").value(std::string_view{"flopwatch-analysis"});
    json.key("version").value(1);
    json.key("seconds").value(run_seconds(profile));
    json.key("account").object([&] { write_account(json, account_of(profile)); });
    if (const double seconds = mpi_seconds_of(profile); is_known(seconds))
      json.key("mpi_seconds").value(seconds);
    if (const auto efficiency = efficiency_of(profile)) {
      json.key("efficiency").object([&] {
        json.key("parallel").value(efficiency->parallel);
        json.key("load_balance").value(efficiency->load_balance);
        json.key("communication").value(efficiency->communication);
      });
    }
    json.key("findings").objects(findings_of(profile), [&](const Finding& finding) {
      write_finding(json, finding);
    });
    if (profile.stacks.ranks > 0) write_functions(json, profile, SIZE_MAX);
  });
}

}  // namespace flopwatch::impl
