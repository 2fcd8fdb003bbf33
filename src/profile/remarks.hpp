// The parts of a profile that list what was noticed beside the figures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/fields.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// How many open events, kinds of misuse, hosts and placements a merged profile lists. The first
// ones are kept.
inline constexpr std::size_t max_listed = 4096;

struct OpenEvent {
  Rank rank = 0;
  std::int32_t thread = 0;  // the slot; 0 is the main thread
  std::string stage;
  std::string event;
  double seconds = 0;

  static void fields(auto& self, auto&& field) {
    field("rank", self.rank);
    field("thread", self.thread);
    field("stage", self.stage);
    field("name", self.event);
    field("seconds", self.seconds);
  }
  bool operator==(const OpenEvent&) const = default;
};

void join_part(std::vector<OpenEvent>& into, std::vector<OpenEvent>& from);
void keep_rank_of_part(std::vector<OpenEvent>& part, Rank rank);

inline constexpr std::string_view failed_call_id = "failed-call";

struct Misuse {
  std::string what;  // for people
  std::int64_t times = 0;
  std::int32_t ranks = 0;
  Rank first_rank = 0;
  std::string id{};  // for code; empty unless some code needs to tell this kind from the others

  // Calls of flopwatch that failed, and so left figures out.
  static Misuse of_failed_calls(std::int64_t times, Rank rank);

  static void fields(auto& self, auto&& field) {
    field("what", self.what);
    field("times", self.times);
    field("ranks", self.ranks);
    field("first_rank", self.first_rank);
    field("id", self.id, Form{.is_optional = true});
  }
  bool operator==(const Misuse&) const = default;
};

void join_part(std::vector<Misuse>& into, std::vector<Misuse>& from);

struct Metadata {
  std::string key;
  std::string value;     // of the first rank that set it
  bool differs = false;  // some other rank set another value

  static void fields(auto& self, auto&& field) {
    field("key", self.key);
    field("value", self.value);
    field("differs", self.differs);
  }
  bool operator==(const Metadata&) const = default;
};

void join_part(std::vector<Metadata>& into, std::vector<Metadata>& from);

// Readings of something that goes up and down, such as a queue's length.
struct Samples {
  double count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;
  double squared_deviations = 0;  // from the mean; a plain sum of squares would lose their digits

  double mean() const { return count > 0 ? sum / count : 0; }

  void add(const Samples& more);

  static void fields(auto& self, auto&& field) {
    field("count", self.count);
    field("sum", self.sum);
    field("min", self.min);
    field("max", self.max);
    field("squared_deviations", self.squared_deviations);
  }
  bool operator==(const Samples&) const = default;
};

struct Gauge {
  std::string name;
  Samples samples;  // of all threads and ranks

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field(flattened, self.samples);
  }
  bool operator==(const Gauge&) const = default;
};

void join_part(std::vector<Gauge>& into, std::vector<Gauge>& from);
// They are known only for the whole job, so none is left.
void keep_rank_of_part(std::vector<Gauge>& part, Rank rank);

}  // namespace flopwatch::impl
