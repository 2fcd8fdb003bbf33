#include "features/timeline/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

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

std::optional<std::int64_t> parse_size(const Option& option, Problems& problems) {
  const auto size = size_in(option.value);
  return size ? size : refuse(option, "a size from 10k up, such as 500M or 2G", problems);
}

std::optional<RankSet> parse_ranks(const Option& option, Problems& problems) {
  auto ranks = RankSet::from(option.value);
  return ranks ? ranks : refuse(option, "ranks such as 0,8-15", problems);
}

constexpr TypedOption<parse_folder> timeline_folder{
    {"-log_timeline", "DIR", "Makes each rank record a timeline in DIR"}};
constexpr TypedOption<parse_ranks> timeline_ranks{
    {"-log_timeline_ranks", "RANKS", "Limits the timeline to these ranks"}};
constexpr TypedOption<parse_names> timeline_stages{
    {"-log_timeline_stages", "STAGE,...", "Limits the timeline to these stages"}};
constexpr TypedOption<parse_size> timeline_limit{
    {"-log_timeline_limit", "SIZE", "Limits the size of each rank's timeline"}};

}  // namespace

OptionSpecs TimelineSettings::options() {
  return {&timeline_folder, &timeline_ranks, &timeline_stages, &timeline_limit};
}

TimelineSettings::TimelineSettings(const Options& options)
    : folder{options[timeline_folder]},
      ranks{options.given(timeline_ranks)},
      stages{options[timeline_stages]},
      size_limit{options.given(timeline_limit)} {}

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
