#include "runtime/timeline/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "profile/printable.hpp"
#include "system/files.hpp"

namespace flopwatch::impl {
namespace {

// Such as "500M", "1.5GB" or "20000".
std::optional<std::int64_t> size_in(std::string_view text) {
  const std::string lower = lower_case(text);
  double number = 0;
  std::string_view unit{std::from_chars(lower.data(), lower.data() + lower.size(), number).ptr};
  if (unit.ends_with('b')) unit.remove_suffix(1);
  const double base = unit.size() == 2 && unit[1] == 'i' ? 1024 : 1000;
  if (base == 1024) unit.remove_suffix(1);
  const std::size_t prefix = std::string_view{"kmgt"}.find(unit);
  if (unit.size() > 1 || prefix == std::string_view::npos) return std::nullopt;
  if (!unit.empty()) number *= std::pow(base, static_cast<double>(prefix + 1));
  if (!(number >= 1e4 && number <= 1e18)) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

}  // namespace

void TimelineSettings::apply(const Option& option, Problems& problems) {
  const auto take = [&](auto& setting, auto value, const char* what) {
    if (value) {
      setting = std::move(value);
    } else {
      problems.push_back(option.name + " takes " + what + ", so " + quote(option.value) +
                         " was ignored");
    }
  };
  if (option.name == "-log_timeline")
    folder = as_flag(option.value) == false ? "" : absolute_path(option.value);
  if (option.name == "-log_timeline_ranks")
    take(ranks, RankSet::from(option.value), "ranks such as 0,8-15");
  if (option.name == "-log_timeline_limit")
    take(size_limit, size_in(option.value), "a size from 10k up, such as 500M or 2G");
  if (option.name == "-log_timeline_stages") {
    stages = split(option.value, ',');
    std::erase(stages, "");
  }
}

std::string TimelineSettings::why_idle_in(std::int32_t job_size) const {
  if (folder.empty() && (ranks || size_limit || !stages.empty()))
    return "there is no timeline: its other options need -log_timeline DIR";
  if (ranks && ranks->count_below(job_size) == 0)
    return "there is no timeline: -log_timeline_ranks names none of the job's ranks";
  return {};
}

std::int64_t TimelineSettings::size_limit_in(std::int32_t job_size) const {
  constexpr std::int64_t for_one_rank = 1'000'000'000;
  constexpr std::int64_t for_the_job = 100 * for_one_rank;
  const std::int64_t recording = ranks ? ranks->count_below(job_size) : job_size;
  return size_limit.value_or(
      std::min(for_one_rank, for_the_job / std::max<std::int64_t>(recording, 1)));
}

}  // namespace flopwatch::impl
