// The figures of a run over time, in a bounded number of spans that line up across ranks.
//
// The first span is the start-up, or the first step. Each later one is `width` steps or units of
// time, and the last has whatever is left.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/cell.hpp"
#include "profile/fields.hpp"

namespace flopwatch::impl {

// The parts of the account are figures too, under their own names.
namespace span_figure {
inline constexpr std::string_view time = "time";
inline constexpr std::string_view flops = "flops";
inline constexpr std::string_view messages = "messages";
inline constexpr std::string_view message_bytes = "message_bytes";
inline constexpr std::string_view collectives = "collectives";
inline constexpr std::string_view file_calls = "file_calls";
inline constexpr std::string_view file_bytes = "file_bytes";
// These three are levels at a span's end. The second leaves out mapped files and shared memory, and
// the third has also the private pages that were never touched.
inline constexpr std::string_view resident = "resident";
inline constexpr std::string_view private_memory = "private_memory";
inline constexpr std::string_view allocated = "allocated";
}  // namespace span_figure

// A figure, or the seconds of an event or a function, in each span.
struct SpanSeries {
  std::string stage;
  std::string name;         // empty for all events that are not listed
  std::vector<double> sum;  // over the ranks that have the span
  // These three are empty for one rank.
  std::vector<double> min{};
  std::vector<double> max{};
  std::vector<Rank> max_rank{};
  // These two are sums, and only events have them.
  std::vector<double> count{};
  std::vector<double> flops{};

  double total() const;

  static void fields(auto& self, auto&& field) {
    const Form optional{.is_optional = true};  // GCC 16.2 crashes if it is constexpr
    field("stage", self.stage, optional);
    field("name", self.name);
    field("sum", self.sum);
    field("min", self.min, optional);
    field("max", self.max, optional);
    field("max_rank", self.max_rank, optional);
    field("count", self.count, optional);
    field("flops", self.flops, optional);
  }
  bool operator==(const SpanSeries&) const = default;
};

struct SpanTable {
  static constexpr std::size_t max_events = 256;
  static constexpr std::size_t max_functions = 32;
  // After the first. Many events get fewer spans, so that the size stays bounded.
  static std::size_t most_spans(std::size_t events);

  std::int64_t width = 1;  // a power of two
  Rank first_rank = 0;
  std::vector<std::int32_t> ranks;  // how many have each span
  std::vector<SpanSeries> figures;
  std::vector<SpanSeries> events;     // with the events inside them
  std::vector<SpanSeries> functions;  // the main thread's own time, as sampled

  std::size_t size() const { return ranks.size(); }
  // Null if it was not measured.
  const SpanSeries* figure(std::string_view name) const;
  // `min_rank` is not known.
  Spread spread(const SpanSeries& series, std::size_t span) const;
  double mean(const SpanSeries& series, std::size_t span) const {
    return series.sum[span] / ranks[span];
  }
  double mean(std::string_view name, std::size_t span) const {
    return figure(name) != nullptr ? mean(*figure(name), span) : unknown;
  }
  // Whether each series has a value for each span.
  bool is_consistent() const;

  static void fields(auto& self, auto&& field) {
    field("width", self.width, Form{.least = 1, .most = std::int64_t{1} << 48});
    field("first_rank", self.first_rank);
    field("ranks", self.ranks);
    field("figures", self.figures);
    field("events", self.events);
    field("functions", self.functions);
  }
  bool operator==(const SpanTable&) const = default;
};

struct Spans : SpanTable {
  static constexpr double unit_of_time = 1.0 / 16;

  bool are_steps = false;
  // The same run in ever wider spans, down to one. Extremes over ranks cannot be added up, so these
  // keep them exact for a merge with ranks that ran for longer.
  std::vector<SpanTable> wider;
  // When each span of one rank ended, in its ticks. They are neither sent nor saved.
  std::vector<std::int64_t> ends;

  static void fields(auto& self, auto&& field) {
    field("are_steps", self.are_steps);
    SpanTable::fields(self, field);
    field("wider", self.wider, Form{.is_saved = false});
  }
  bool operator==(const Spans& other) const {
    return are_steps == other.are_steps && SpanTable::operator==(other);
  }
};

// Keeps the longest events and functions, and widens the spans as the events require.
void limit_spans(Spans& spans);

// A rank without steps has its whole run in the first step of those that have some.
void join_part(Spans& into, Spans& from);
// They are known only for the whole job, so none is left.
void keep_rank_of_part(Spans& part, Rank rank);

}  // namespace flopwatch::impl
