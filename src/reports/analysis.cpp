#include "reports/analysis.hpp"

#include <cstdint>

#include "analysis/account.hpp"
#include "analysis/efficiency.hpp"
#include "analysis/findings.hpp"
#include "analysis/waiting.hpp"
#include "reports/functions.hpp"
#include "reports/json_writer.hpp"
#include "reports/over_time.hpp"

namespace flopwatch::impl {
namespace {

void write_name_or_null(JsonWriter& json, std::string_view name) {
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
  write_name_or_null(json.key("line"), finding.line);
  write_name_or_null(json.key("file"), finding.file);
  write_name_or_null(json.key("host"), finding.host);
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

void write_efficiency(JsonWriter& json, const Efficiency& efficiency) {
  for (const EfficiencyField& field : efficiency_fields) {
    if (is_known(efficiency.*field.ratio)) json.key(field.key).value(efficiency.*field.ratio);
  }
}

void write_waiting(JsonWriter& json, const Profile& profile) {
  json.key("mpi_wait_error").value(Row{profile}.mean(metric::mpi_wait_error));
  json.key("share_within_hosts").value(share_within_hosts(profile));
  json.key("call_sites").objects(call_sites_of(profile), [&](const CallSite& site) {
    json.key("call").value(site.function);
    write_name_or_null(json.key("event"), site.event);
    write_name_or_null(json.key("function"), site.caller != nullptr ? site.caller->name : "");
    write_name_or_null(json.key("line"), site.line.text());
    json.key("seconds").value(site.seconds);
    json.key("waiting").value(site.waiting);
    json.key("error").value(site.error);
  });
  json.key("late_ranks").objects(late_ranks_of(Row{profile}), [&](const LateRank& late) {
    json.key("rank").value(late.rank);
    json.key("seconds").value(late.seconds);
    json.key("calls").value(late.calls);
  });
  json.key("communicators").objects(profile.communicators, [&](const CommunicatorUse& use) {
    for_each_field(use, [&](std::string_view key, const auto& field, const Form& /*form*/) {
      json.key(key).value(field);
    });
  });
  json.key("roles").objects(profile.roles, [&](const Role& role) {
    json.key("ranks").value(role.ranks);
    json.key("first_ranks").value(role.first_ranks);
    json.key("busy").value(role.busy.sum / role.ranks);
    json.key("load_balance").value(role.busy.sum / role.ranks / role.busy.max);
  });
  json.key("late_functions").objects(late_code_of(profile), [&](const LateCode& late) {
    json.key("name").value(late.scope->name);
    write_name_or_null(json.key("event"), late.event);
    json.key("seconds").value(late.seconds);
  });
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
    if (const auto efficiency = efficiency_of(Row{profile})) {
      json.key("efficiency").object([&] { write_efficiency(json, *efficiency); });
      json.key("stages").objects(Row{profile}.stages(), [&](const Row& stage) {
        json.key("name").value(stage.stage_name());
        if (const auto own = efficiency_of(stage))
          json.key("efficiency").object([&] { write_efficiency(json, *own); });
      });
    }
    if (tells_waiting(profile)) write_waiting(json, profile);
    if (profile.steps.ranks > 0)
      json.key("steps").object([&] { write_steps(json, profile.steps); });
    json.key("findings").objects(findings_of(profile), [&](const Finding& finding) {
      write_finding(json, finding);
    });
    if (profile.stacks.ranks > 0) write_functions(json, profile, SIZE_MAX);
  });
}

}  // namespace flopwatch::impl
