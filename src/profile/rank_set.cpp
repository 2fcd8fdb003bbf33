#include "profile/rank_set.hpp"

#include <algorithm>
#include <charconv>

namespace flopwatch::impl {

std::optional<RankSet> RankSet::from(std::string_view text) {
  const auto take_rank = [&] {
    Rank rank = -1;
    const char* const end = std::from_chars(text.data(), text.data() + text.size(), rank).ptr;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return rank;
  };
  const auto take = [&](char mark) {
    const bool is_there = text.starts_with(mark);
    if (is_there) text.remove_prefix(1);
    return is_there;
  };

  std::vector<Range> ranges;
  do {
    const Rank first = take_rank();
    const Rank last = take('-') ? take_rank() : first;
    if (first < 0 || last < first) return std::nullopt;
    ranges.emplace_back(first, last);
  } while (take(','));
  if (!text.empty()) return std::nullopt;
  std::sort(ranges.begin(), ranges.end());
  RankSet set;
  for (const auto& [first, last] : ranges) set.add(first, last);
  return set;
}

void RankSet::add(Rank first, Rank last) {
  if (ranges_.empty() || first - 1 > ranges_.back().second) {
    ranges_.emplace_back(first, last);
    return;
  }
  ranges_.back().second = std::max(ranges_.back().second, last);
}

bool RankSet::contains(Rank rank) const {
  return std::any_of(ranges_.begin(), ranges_.end(), [=](const Range& range) {
    return range.first <= rank && rank <= range.second;
  });
}

std::int64_t RankSet::count_below(std::int64_t end) const {
  std::int64_t count = 0;
  for (const auto& [first, last] : ranges_)
    count += std::max<std::int64_t>(std::min(std::int64_t{last} + 1, end) - first, 0);
  return count;
}

std::string RankSet::text() const {
  std::string text;
  for (const auto& [first, last] : ranges_) {
    text.append(text.empty() ? "" : ",").append(std::to_string(first));
    if (last > first) text.append("-").append(std::to_string(last));
  }
  return text;
}

}  // namespace flopwatch::impl
