// The saved profile. Every released version must go on opening: see docs/profile-format.md.
#include <bit>
#include <map>
#include <unordered_map>

#include "readers/json_states.hpp"
#include "readers/json_value.hpp"

namespace flopwatch::impl {
namespace {

// The places of the names in one of a profile's lists.
class Places {
 public:
  void add(const JsonValue& name, std::size_t place) {
    if (!places_.emplace(name.text(), place).second) name.refuse("repeats an earlier name");
  }

  std::optional<std::uint32_t> find(const std::string& name) const {
    const auto found = places_.find(name);
    return found != places_.end() ? std::optional{found->second} : std::nullopt;
  }

  std::uint32_t of(const JsonValue& name) const {
    const auto place = find(name.text());
    if (!place) name.refuse("is not among the names listed");
    return *place;
  }

 private:
  std::unordered_map<std::string, std::uint32_t> places_;
};

Run run_in(const JsonValue& from) {
  Run run;
  if (const auto job = from.find("job")) run.job = job->text();
  if (const auto end = from.find("early_end")) run.early_end = end->text();
  if (const auto status = from.find("exit_status"); status && !status->is_null())
    run.exit_status = status->whole(0, 255);
  run.program = from["program"].text();
  run.architecture = from["architecture"].text();
  run.host = from["host"].text();
  run.user = from["user"].text();
  run.date = from["date"].text();
  run.producer = from["producer"].text();
  run.version = from["version"].text();
  run.read_from = from["read_from"].text();
  run.build = from["build"].text();
  run.clock = from["clock"].text();
  run.seconds_per_clock_read = from["seconds_per_clock_read"].number();
  run.seconds_per_pair = from["seconds_per_pair"].number();
  run.job_size = from["job_size"].whole();
  run.counts_mpi = from["counts_mpi"].flag();
  run.synchronised = from["synchronised"].flag();
  run.debug_build = from["debug_build"].flag();
  run.waits_for_gpu = from["waits_for_gpu"].flag();
  run.threshold = from["threshold"].number();
  from["options"].for_each_item([&](const JsonValue& option) {
    run.options.push_back({option["name"].text(), option["value"].text(), option["source"].text()});
  });
  return run;
}

Spread spread_in(const JsonValue& from) {
  const auto rank = [](const JsonValue& value) {
    return value.is_null() ? unknown_rank : value.whole();
  };
  return {from["min"].number(), from["max"].number(), from["sum"].number(), rank(from["min_rank"]),
          rank(from["max_rank"])};
}

class ProfileReader {
 public:
  Profile read(const JsonValue& root) {
    profile_.run = run_in(root["run"]);
    profile_.bin_width = root["bin_width"].whole(1);
    if (!std::has_single_bit(static_cast<std::uint32_t>(profile_.bin_width)))
      root["bin_width"].refuse("is not a power of two");
    read_names(root);
    profile_.total = cell_in(root["total"]);
    if (profile_.ranks() == 0) root["total"].refuse("covers no rank");
    root["stages"].for_each_item([this](const JsonValue& each) { read_stage(each); });
    root["events"].for_each_item([this](const JsonValue& each) {
      auto& rows = profile_.stages[stages_.of(each["stage"])].events;
      if (!rows.emplace(events_.of(each["name"]), cell_in(each)).second)
        each.refuse("repeats an earlier row");
    });
    root["tree"].for_each_item([this](const JsonValue& each) { read_node(each); });
    read_remarks(root);
    profile_.states = states_in(root);
    return std::move(profile_);
  }

 private:
  // Metrics go by name. One that the file does not list was not measured then, and is unknown.
  void read_names(const JsonValue& root) {
    profile_.metrics = standard_metrics();
    std::map<std::string, MetricId, std::less<>> standard;
    for (MetricId id = 0; id < profile_.metrics.size(); ++id) {
      standard[profile_.metrics[id].name] = id;
      profile_.metrics[id].known = false;
    }
    root["metrics"].for_each_item([&](const JsonValue& each) {
      const Metric listed{each["name"].text(), each["unit"].text(), each["known"].flag()};
      if (each["counter"].flag()) {
        constexpr std::size_t most_counters = 1 << 16;
        if (profile_.metrics.size() > most_counters) each.refuse("is past the limit of counters");
        counters_.add(each["name"], profile_.metrics.size());
        profile_.metrics.push_back(listed);
      } else if (const auto id = standard.find(listed.name); id != standard.end()) {
        metrics_.add(each["name"], id->second);
        profile_.metrics[id->second] = listed;
      }
    });
    root["event_names"].for_each_item([&](const JsonValue& each) {
      events_.add(each["name"], profile_.events.size());
      profile_.events.push_back({each["name"].text(), each["class"].text()});
    });
  }

  template <class Visit>
  void for_each_metric(const JsonValue& from, Visit visit) const {
    const auto visit_known = [&](const JsonValue& object, const Places& places) {
      object.for_each_member([&](std::string_view key, const JsonValue& value) {
        if (const auto id = places.find(bytes_of_json_string(key))) visit(*id, value);
      });
    };
    visit_known(from, metrics_);
    if (const auto counters = from.find("counters")) visit_known(*counters, counters_);
  }

  std::vector<Bin> bins_in(const JsonValue& from, std::int32_t ranks) const {
    std::vector<Bin> bins;
    from["rank"].for_each_item([&](const JsonValue& rank) {
      const Rank first = rank.whole();
      if (!bins.empty() &&
          first / profile_.bin_width <= bins.back().first_rank / profile_.bin_width)
        rank.refuse("is out of order");
      bins.push_back({first, 1, {}});
    });
    const auto fill = [&](const JsonValue& column, auto set) {
      auto bin = bins.begin();
      column.for_each_item([&](const JsonValue& item) {
        if (bin == bins.end()) column.refuse("is longer than the list of ranks");
        set(*bin++, item);
      });
      if (bin != bins.end()) column.refuse("is shorter than the list of ranks");
    };
    if (const auto sizes = from.find("ranks"))
      fill(*sizes,
           [&](Bin& bin, const JsonValue& item) { bin.ranks = item.whole(1, profile_.bin_width); });

    std::int64_t covered = 0;
    MetricId size = 0;
    for_each_metric(from, [&](MetricId id, const JsonValue&) { size = std::max(size, id + 1); });
    for (Bin& bin : bins) {
      covered += bin.ranks;
      bin.sums.numbers.resize(size);
    }
    if (covered != ranks) from.refuse("does not cover as many ranks as it should");
    for_each_metric(from, [&](MetricId id, const JsonValue& column) {
      fill(column, [id](Bin& bin, const JsonValue& item) { bin.sums.numbers[id] = item.number(); });
    });
    return bins;
  }

  Cell cell_in(const JsonValue& from) const {
    Cell cell;
    cell.ranks = from["ranks"].whole(0, profile_.ranks() > 0 ? profile_.ranks() : INT32_MAX);
    if (cell.ranks == 0) return cell;
    cell.bins = bins_in(from["per_rank"], cell.ranks);
    for_each_metric(from, [&](MetricId id, const JsonValue& spread) {
      if (id >= cell.spreads.size()) cell.spreads.resize(id + 1, cell.zero());
      cell.spreads[id] = spread_in(spread);
    });
    return cell;
  }

  void read_stage(const JsonValue& from) {
    stages_.add(from["name"], profile_.stages.size());
    StageProfile stage{from["name"].text(), from["visible"].flag(), cell_in(from), {}, {}};
    from["object_counts"].for_each_item([&](const JsonValue& each) {
      stage.objects.push_back({each["class"].text(), each["created"].whole<std::int64_t>(),
                               each["destroyed"].whole<std::int64_t>()});
    });
    profile_.stages.push_back(std::move(stage));
  }

  void read_node(const JsonValue& from) {
    const auto id = static_cast<std::int32_t>(profile_.tree.size());
    from["id"].whole(id, id);
    const auto* const kind =
        std::find(node_kind_names.begin(), node_kind_names.end(), from["kind"].text());
    if (kind == node_kind_names.end()) from["kind"].refuse("is no kind of node");
    TreeNode node{no_parent, static_cast<NodeKind>(kind - node_kind_names.begin()), 0,
                  cell_in(from)};
    if (!from["parent"].is_null())
      node.parent = static_cast<std::uint32_t>(from["parent"].whole(0, id - 1));
    if (node.kind != NodeKind::other_threads)
      node.name = (node.kind == NodeKind::event ? events_ : stages_).of(from["name"]);
    depths_.push_back(node.parent == no_parent ? 0 : depths_[node.parent] + 1);
    if (depths_.back() > max_nesting) from.refuse("is more than 2,100 deep");
    profile_.tree.push_back(std::move(node));
  }

  void read_remarks(const JsonValue& root) {
    root["open_events"].for_each_item([&](const JsonValue& each) {
      profile_.open_events.push_back({each["rank"].whole(), each["thread"].whole(),
                                      each["stage"].text(), each["name"].text(),
                                      each["seconds"].number()});
    });
    root["misuses"].for_each_item([&](const JsonValue& each) {
      profile_.misuses.push_back({each["what"].text(), each["times"].whole<std::int64_t>(),
                                  each["ranks"].whole(), each["first_rank"].whole()});
    });
    root["metadata"].for_each_item([&](const JsonValue& each) {
      profile_.metadata.push_back(
          {each["key"].text(), each["value"].text(), each["differs"].flag()});
    });
    root["sampled_values"].for_each_item([&](const JsonValue& each) {
      profile_.gauges.push_back(
          {each["name"].text(),
           {each["count"].number(), each["sum"].number(), each["min"].number(),
            each["max"].number(), each["squared_deviations"].number()}});
    });
  }

  Profile profile_;
  Places metrics_;
  Places counters_;
  Places events_;
  Places stages_;
  std::vector<std::size_t> depths_;
};

}  // namespace

Profile read_json(const Excerpt& log, const ReadOptions& /*options*/) {
  simdjson::dom::parser parser;
  simdjson::dom::element document;
  auto error = parser.allocate(log.text.size(), max_nesting + 1);
  if (error == simdjson::SUCCESS) error = parser.parse(log.text).get(document);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc{};
  if (error != simdjson::SUCCESS && log.seems_cut_off)
    throw ReadError{"the JSON is cut off", log.line_at(log.text.size())};
  if (error != simdjson::SUCCESS)
    throw ReadError{
        std::string{"the JSON that starts here is not valid: "} + simdjson::error_message(error),
        log.line_at(0)};

  std::string_view format;
  if (document["format"].get(format) != simdjson::SUCCESS || format != json_format_name)
    throw ReadError{"it is JSON, but not a profile saved by flopwatch"};
  const JsonValue root{document};
  if (const auto version = root["version"].whole<std::int64_t>(1); version > json_format_version) {
    throw ReadError{"the profile is in format version " + std::to_string(version) +
                    ", and this flopwatch reads up to " + std::to_string(json_format_version) +
                    "; it takes a newer flopwatch"};
  }
  return ProfileReader{}.read(root);
}

}  // namespace flopwatch::impl
