#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/rank_state.hpp"

namespace flopwatch::impl {

class RankSet {
 public:
  using Range = std::pair<Rank, Rank>;  // the first and the last

  // As a user names them: "0,8-15". Never empty.
  static std::optional<RankSet> from(std::string_view text);

  // In rising order of `first`.
  void add(Rank first, Rank last);

  std::span<const Range> ranges() const { return ranges_; }
  Rank front() const { return ranges_.front().first; }
  bool contains(Rank rank) const;
  std::int64_t size() const { return count_below(INT64_MAX); }
  std::int64_t count_below(std::int64_t end) const;
  // As `from` takes it.
  std::string text() const;

 private:
  std::vector<Range> ranges_;
};

}  // namespace flopwatch::impl
