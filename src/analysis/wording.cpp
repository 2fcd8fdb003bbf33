#include "analysis/wording.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <initializer_list>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::say {
namespace {

// Three digits, with the unit that suits them. Each unit is a thousand of the one before.
std::string scaled(double value, std::initializer_list<const char*> units) {
  if (!is_known(value)) return "n/a";
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return (std::abs(value) >= 999.5 && std::abs(value) < 1e9 ? formatted("{:.0f}", value)
                                                            : formatted("{:.3g}", value)) +
         *unit;
}

}  // namespace

std::string number(double value) {
  return std::abs(value) < 1e4 ? scaled(value, {""})
                               : scaled(value, {"", "k", "M", "G", "T", "P", "E"});
}

std::string duration(double seconds) {
  return seconds == 0 ? "0 s" : scaled(seconds * 1e9, {" ns", " us", " ms", " s"});
}

std::string long_time(double seconds) {
  if (!(seconds >= 120 && seconds < 1e12)) return duration(seconds);
  const auto minutes = static_cast<std::int64_t>(seconds / 60);
  return minutes < 120 ? formatted("{} min", minutes)
                       : formatted("{} h {} min", minutes / 60, minutes % 60);
}

std::string whole(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : formatted("{},{:03}", whole(count / 1000), count % 1000);
}

std::string share(double fraction) {
  if (!is_known(fraction)) return "n/a";
  return formatted("{:.{}f}%", 100 * fraction,
                   fraction != 0 && std::abs(fraction) < 0.0095 ? 1 : 0);
}

std::string change(double fraction) {
  if (!is_known(fraction)) return "n/a";
  if (std::isinf(fraction)) return "from 0";
  return fraction == 0 ? "0%" : formatted("{:+.1f}%", 100 * fraction);
}

std::string bytes(double count) { return scaled(count, {" B", " kB", " MB", " GB", " TB", " PB"}); }

std::string list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != &items.front()) text += &item == &items.back() ? " and " : ", ";
    text += item;
  }
  return text;
}

std::string some_of(std::vector<std::string> items, std::size_t most) {
  if (const std::size_t count = items.size(); count > most) {
    items.resize(most);
    items.back() = formatted("{} more", count - most + 1);
  }
  return list(items);
}

std::string ranks(const RankSet& set) {
  constexpr std::size_t most_ranges = 4;
  if (set.size() == 1) return formatted("rank {}", set.front());
  std::vector<std::string> ranges;
  for (const auto& [first, last] : set.ranges().first(std::min(set.ranges().size(), most_ranges)))
    ranges.push_back(first == last ? std::to_string(first) : formatted("{}-{}", first, last));
  if (set.ranges().size() > most_ranges) ranges.emplace_back("...");
  return formatted("{} ranks ({})", whole(set.size()), fmt::join(ranges, ", "));
}

std::string name(const Row& row) {
  return row.is_event() ? quote(row.event_name()) : "stage " + quote(row.stage_name());
}

std::string place(const Row& row) {
  const bool needs_stage = row.is_event() && row.stages().size() > 1;
  return name(row) + (needs_stage ? " in stage " + quote(row.stage_name()) : "");
}

}  // namespace flopwatch::impl::say
