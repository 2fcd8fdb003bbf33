#include "readers/reading.hpp"

#include <algorithm>

#include "profile/formatted.hpp"
#include "system/rank_files.hpp"

namespace flopwatch::impl {

void Excerpt::add(std::uint64_t number, std::string_view line) {
  if (text.size() + line.size() > max_log_bytes)
    throw ReadError{"the log is larger than the limit of 1 GiB", number};
  if (jumps_.empty() || number - jumps_.back().second != count_ - jumps_.back().first)
    jumps_.emplace_back(count_, number);
  ++count_;
  // Copying a large text again and again would take as long as parsing it. Spare room costs nothing
  // until it is used, and the JSON parser needs a little.
  const std::size_t needed = text.size() + line.size() + 256;
  if (needed > text.capacity()) text.reserve(std::min(8 * needed, max_log_bytes + 256));
  text.append(line).push_back('\n');
}

std::vector<Line> Excerpt::lines() const {
  std::vector<Line> all;
  all.reserve(count_);
  auto jump = jumps_.begin();
  std::uint64_t number = 0;
  for (std::string_view rest = text; !rest.empty();
       rest.remove_prefix(all.back().text.size() + 1)) {
    number = jump != jumps_.end() && jump->first == all.size() ? (jump++)->second : number + 1;
    all.push_back({number, rest.substr(0, rest.find('\n'))});
  }
  return all;
}

std::uint64_t Excerpt::line_at(std::size_t offset) const {
  if (jumps_.empty()) return 0;
  const std::string_view before =
      std::string_view{text}.substr(0, std::min(offset, text.size() - 1));
  const auto place = static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n'));
  const auto jump = std::prev(std::partition_point(
      jumps_.begin(), jumps_.end(), [&](const auto& each) { return each.first <= place; }));
  return jump->second + (place - jump->first);
}

void report_damage(const ReadError& damage, const ReadOptions& options, Profile& profile) {
  if (!options.keep_going)
    throw ReadError{damage.what() + std::string{" (--keep-going reads the rest)"}, damage.line};
  report_gap(damage, options, profile);
}

void report_gap(const ReadError& sign, const ReadOptions& options, Profile& profile) {
  options.warn(sign);
  if (!profile.is_incomplete())
    profile.metadata.push_back({std::string{incomplete_key}, sign.what()});
}

std::size_t choose_job(const std::vector<std::string>& jobs, std::size_t usual,
                       const ReadOptions& options) {
  if (options.log > jobs.size())
    throw ReadError{formatted("there is no job {}; it holds {}", options.log, jobs.size())};
  if (options.log > 0) return options.log - 1;
  if (jobs.size() > 1) options.warn(ReadError{choice_among_jobs(jobs, usual)});
  return usual;
}

}  // namespace flopwatch::impl
