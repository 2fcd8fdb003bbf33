#include "features/timeline/command/chrome.hpp"

#include <flopwatch/types.h>
#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <utility>

#include "features/timeline/command/caveats.hpp"
#include "features/timeline/command/rate_track.hpp"
#include "profile/formatted.hpp"
#include "profile/json_text.hpp"

namespace flopwatch::impl::timeline {
namespace {

std::string json_string(std::string_view text) {
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

// JSON has no infinity.
double finite(double value) { return std::fmin(value, std::numeric_limits<double>::max()); }

class ChromeWriter final : public TraceWriter {
 public:
  ChromeWriter(JobIndex& index, std::function<void(std::string_view)> write)
      : index_{index},
        write_{std::move(write)},
        steps_{std::clamp<std::size_t>(500'000 / index.ranks.size(), 50, 2000)} {
    put(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  void begin_rank(Rank rank, const IndexedRank& indexed) override {
    rank_ = rank;
    describe("process_name", 0, "name",
             json_string(formatted("rank {} on {}", rank, indexed.identity.host)));
    describe("process_sort_index", 0, "sort_index", std::to_string(rank));
  }

  // Viewers take thread 0 for the system's idle task.
  void add_track(std::uint32_t slot, const Track& track) override {
    const std::uint32_t tid = track.number + 1;
    places_.push_back(formatted(R"(,"pid":{},"tid":{})", rank_, tid));
    if (track.is_the_threads_own) own_tracks_[{rank_, slot}] = own_track_ = track.number;
    describe("thread_name", tid, "name", json_string(track.name));
    describe("thread_sort_index", tid, "sort_index", std::to_string(tid));
  }

  void leave(std::uint32_t track, const Slice& slice) override {
    start_event(start_of_slice(slice.label), track, slice.begin);
    put(R"(,"dur":)");
    put_microseconds(slice.end - slice.begin);
    // speedscope makes arguments part of the name, and so would not add up calls that had any.
    put(slice.is_cut_short ? R"(,"args":{"ended":false}})" : "}");
  }

  void sample(const Label& gauge, Nanoseconds time, double value) override {
    count(gauge.name.text, "value", time, value);
  }

  void spread_work(const Label& metric, double amount, Nanoseconds from, Nanoseconds to) override {
    rates_.try_emplace(metric.number, &metric, index_.cut.from, index_.cut.to, steps_)
        .first->second.track.add(amount, from, to);
  }

  void end_rank() override {
    for (const auto& [number, rate] : std::exchange(rates_, {})) {
      const Name& name = rate.metric->name;
      const std::string title = name.text == flops_metric ? "flop rate" : name.text + " rate";
      rate.track.for_each_change([&](Nanoseconds time, double per_second) {
        count(title, (name.detail.empty() ? "1" : name.detail) + "/s", time, per_second);
      });
    }
  }

  void finish() override {
    std::uint64_t id = 0;
    index_.for_each_message([&](const Message& message) {
      ++id;
      put_end_of_message(R"({"ph":"X","name":"send","dur":0.001)", "to", message.receive.rank,
                         message, message.send, message.send.entered);
      start_arrow(R"({"ph":"s")", id, message.send, message.send.entered);
      print(FMT_COMPILE(R"(,"args":{{"bytes":{},"tag":{},"to":{}}}}})"), message.bytes, message.tag,
            message.receive.rank);
      put_end_of_message(R"({"ph":"X","name":"receive","dur":0)", "from", message.send.rank,
                         message, message.receive, message.receive.done);
      start_arrow(R"({"ph":"f","bp":"e")", id, message.receive, message.receive.done);
      put("}");
    });
    std::vector<std::string> caveats = caveats_of(index_);
    for (std::string& caveat : caveats) caveat = json_string(caveat);
    print(
        "\n],\"otherData\":{{\"producer\":\"flopwatch "
        "{}\",\"program\":{},\"clock_error_seconds\":{},\"caveats\":[{}]}}}}\n",
        FLOPWATCH_VERSION, json_string(index_.ranks.begin()->second.identity.program),
        index_.clock_error_in_seconds(), fmt::join(caveats, ","));
    write_({text_.data(), text_.size()});
  }

 private:
  struct Rate {
    Rate(const Label* its_metric, Nanoseconds from, Nanoseconds to, std::size_t steps)
        : metric{its_metric}, track{from, to, steps} {}

    const Label* metric;
    RateTrack track;
  };

  void put(std::string_view text) { text_.append(text.data(), text.data() + text.size()); }
  template <class Layout, class... Values>
  void print(const Layout& layout, const Values&... values) {
    if constexpr (std::is_array_v<Layout>) {
      put(formatted(fmt::runtime(layout), values...));
    } else {
      fmt::format_to(fmt::appender{text_}, layout, values...);
    }
  }
  void put_microseconds(Nanoseconds time) {
    const fmt::format_int whole{time / 1000};
    const fmt::format_int part{1000 + time % 1000};
    put({whole.data(), whole.size()});
    put(".");
    put({part.data() + 1, 3});
  }

  void start_line() {
    if (text_.size() >= 1 << 20) {
      write_({text_.data(), text_.size()});
      text_.clear();
    }
    put(std::exchange(separator_, ",\n"));
  }
  void start_event(std::string_view start, std::uint32_t track, Nanoseconds time) {
    start_line();
    put(start);
    put(places_[track]);
    put(R"(,"ts":)");
    put_microseconds(time);
  }
  void start_event(std::string_view start, const Endpoint& part, Nanoseconds estimate) {
    start_event(start, own_tracks_.at({part.rank, part.slot}),
                index_.ranks.at(part.rank).clock.corrected(estimate));
  }
  void start_arrow(std::string_view start, std::uint64_t id, const Endpoint& part,
                   Nanoseconds estimate) {
    start_event(start, part, estimate);
    print(FMT_COMPILE(R"(,"name":"message","cat":"MPI","id":{})"), id);
  }
  // Perfetto draws an arrow between two slices, from the one that began first, and shows only their
  // arguments. A receive often begins before its send, so each end gets a slice of its own.
  // A send's begins with its call, and speedscope can only nest it there if it has some length.
  void put_end_of_message(std::string_view start, std::string_view role, Rank peer,
                          const Message& message, const Endpoint& part, Nanoseconds estimate) {
    start_event(start, part, estimate);
    print(FMT_COMPILE(R"(,"cat":"message","args":{{"bytes":{},"tag":{},"{}":{}}}}})"),
          message.bytes, message.tag, role, peer);
  }

  const std::string& start_of_slice(const Label& label) {
    if (label.number >= slice_starts_.size()) slice_starts_.resize(label.number + 1);
    std::string& start = slice_starts_[label.number];
    if (start.empty()) {
      const std::string kind = label.kind == NameKind::stage ? "stage"
                               : label.name.detail.empty()   ? "event"
                                                             : label.name.detail;
      start = formatted(R"({{"ph":"X","name":{},"cat":{})", json_string(label.name.text),
                        json_string(kind));
    }
    return start;
  }

  void describe(const char* what, std::uint32_t tid, const char* key, const std::string& value) {
    start_line();
    print(
        R"({{"ph":"M","name":"{}","cat":"__metadata","pid":{},"tid":{},"ts":0,"args":{{"{}":{}}}}})",
        what, rank_, tid, key, value);
  }

  void count(std::string_view name, std::string_view series, Nanoseconds time, double value) {
    start_event(R"({"ph":"C","cat":"counter")", own_track_, time);
    print(R"(,"name":{},"args":{{{}:{}}}}})", json_string(name), json_string(series),
          finite(value));
  }

  JobIndex& index_;
  std::function<void(std::string_view)> write_;
  std::size_t steps_;  // of a rate
  fmt::memory_buffer text_;
  std::string_view separator_ = "\n";
  Rank rank_ = 0;
  std::uint32_t own_track_ = 0;
  std::vector<std::string> places_;        // by track
  std::vector<std::string> slice_starts_;  // by label
  std::map<std::pair<Rank, std::uint32_t>, std::uint32_t> own_tracks_;
  std::map<std::uint32_t, Rate> rates_;  // by label
};

}  // namespace

std::unique_ptr<TraceWriter> chrome_writer(JobIndex& index,
                                           std::function<void(std::string_view)> write) {
  return std::make_unique<ChromeWriter>(index, std::move(write));
}

}  // namespace flopwatch::impl::timeline
