// The saved profile. Every released version must go on opening: see docs/profile-format.md.
#include <bit>
#include <cmath>

#include "readers/json_cells.hpp"
#include "readers/json_fields.hpp"
#include "readers/json_states.hpp"

namespace flopwatch::impl {
namespace {

// It follows the structures' lists of fields. Each `read` is for what those cannot say: names in
// place of positions, and what earlier releases said in words.
class ProfileReader {
 public:
  Profile profile_in(const JsonValue& root) {
    fields(root, profile_);
    if (!std::has_single_bit(static_cast<std::uint32_t>(profile_.bin_width)))
      root["bin_width"].refuse("is not a power of two");
    root["events"].for_each_item([this](const JsonValue& each) {
      auto& rows = profile_.stages[stages_.of(each["stage"])].events;
      if (!rows.emplace(events_.of(each["name"]), cells_.cell_in(each, profile_.bin_width)).second)
        each.refuse("repeats an earlier row");
    });
    const auto columns = root.find("tree_columns");
    if (columns) profile_.tree = cells_.tree_in(*columns);
    check_depth(profile_.tree, columns ? *columns : root["tree"]);
    profile_.states = states_in(root);
    return std::move(profile_);
  }

  void read(const JsonValue& from, Run& run) {
    fields(from, run);
    const auto words = from.find("early_end");
    if (run.is_cut_short || !words) return;
    const std::string text = words->text();
    run.is_cut_short = !text.empty();
    if (std::string_view rest = text; take(rest, "was cut short by ")) run.signal = rest;
  }

  void read(const JsonValue& from, Misuse& misuse) {
    fields(from, misuse);
    if (misuse.id.empty() &&
        misuse.what == "a call failed, as for lack of memory; what it was to record is missing")
      misuse.id = failed_call_id;
  }

  // Metrics go by name. One that the file does not list was not measured then, and is unknown.
  void read(const JsonValue& from, std::vector<Metric>& metrics) {
    metrics = standard_metrics();
    for (Metric& each : metrics) each.known = false;
    from.for_each_item([&](const JsonValue& each) {
      Metric listed;
      fields(each, listed);
      if (each["counter"].flag()) {
        constexpr std::size_t most_counters = 1 << 16;
        if (metrics.size() > most_counters) each.refuse("is past the limit of counters");
        cells_.counters.add(each["name"], metrics.size());
        return metrics.push_back(listed);
      }
      for (MetricId id = 0; id < metric::first_counter; ++id) {
        if (metrics[id].name != listed.name) continue;
        cells_.metrics.add(each["name"], id);
        metrics[id] = listed;
      }
    });
  }

  void read(const JsonValue& from, EventInfo& event) {
    events_.add(from["name"], profile_.events.size() - 1);
    fields(from, event);
  }

  void read(const JsonValue& from, StageProfile& stage) {
    stages_.add(from["name"], profile_.stages.size() - 1);
    fields(from, stage);
  }

  void read(const JsonValue& from, TreeNode& node) {
    const auto id = static_cast<std::int32_t>(profile_.tree.size() - 1);
    from["id"].whole(id, id);
    if (!from["parent"].is_null()) from["parent"].whole(0, id - 1);
    is_in_tree_ = true;
    fields(from, node);
    is_in_tree_ = false;
    if (node.kind != NodeKind::other_threads)
      node.name = (node.kind == NodeKind::event ? events_ : stages_).of(from["name"]);
  }

  void read(const JsonValue& from, Stacks& stacks) {
    fields(from, stacks);
    for (const Scope& scope : stacks.scopes) {
      if (scope.binary != no_position && scope.binary >= stacks.binaries.size())
        from["scopes"].refuse("names a binary that is not listed");
    }
    for (std::uint32_t i = 0; i < stacks.nodes.size(); ++i) {
      const StackNode& node = stacks.nodes[i];
      if (node.scope >= stacks.scopes.size() || (node.parent != no_position && node.parent >= i))
        from["nodes"].refuse("names a scope or a parent that is not listed before it");
      if (!(node.own.seconds >= 0 && std::isfinite(node.own.seconds)))
        from["nodes"].refuse("has a time that is negative or unknown");
    }
    if (stacks.ranks == 0 && !stacks.nodes.empty()) from["ranks"].refuse("is 0");
    check_depth(stacks.nodes, from["nodes"]);
  }

  void read(const JsonValue& from, Steps& steps) {
    fields(from, steps);
    if (!std::has_single_bit(static_cast<std::uint64_t>(steps.width)))
      from["width"].refuse("is not a power of two");
    if (steps.seconds.size() != steps.steps.size() || steps.steps.size() > Steps::max_groups + 1)
      from["seconds"].refuse("does not match the groups of steps");
  }

  void read(const JsonValue& from, Spans& spans) {
    fields(from, spans);
    if (!std::has_single_bit(static_cast<std::uint64_t>(spans.width)))
      from["width"].refuse("is not a power of two");
    if (!spans.is_consistent() || spans.size() > Spans::most_spans(0) + 1)
      from.refuse("does not have one value for each span in each series");
  }

  // The first is the total.
  void read(const JsonValue& from, Cell& cell) {
    cell = cells_.cell_in(from, is_in_tree_ ? profile_.tree_bin_width() : profile_.bin_width);
    if (profile_.ranks() == 0) from.refuse("covers no rank");
  }

 private:
  template <class Structure>
  void fields(const JsonValue& from, Structure& structure) {
    FieldReader{this}.fields(from, structure);
  }

  template <class Node>
  static void check_depth(const std::vector<Node>& nodes, const JsonValue& tree) {
    std::vector<std::size_t> depths;
    for (const Node& node : nodes) {
      depths.push_back(node.parent == no_parent ? 0 : depths[node.parent] + 1);
      if (depths.back() > max_nesting) tree.refuse("is more than 2,100 deep");
    }
  }

  Profile profile_;
  CellReader cells_{profile_};
  NameIndex events_;
  NameIndex stages_;
  bool is_in_tree_ = false;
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
  return ProfileReader{}.profile_in(root);
}

}  // namespace flopwatch::impl
