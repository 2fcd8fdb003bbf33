// Folded stacks: "Main Stage;Solve;MatMult 1234", with each node's own microseconds.
#include "profile/tree_index.hpp"
#include "readers/builder.hpp"
#include "readers/reading.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

// Returns the node's place, after adding it and any that are missing above it.
std::uint32_t reach_stack(std::string_view path, std::uint64_t line, Builder& builder,
                          TreeIndex& index) {
  if (static_cast<std::size_t>(std::count(path.begin(), path.end(), ';')) > max_nesting)
    throw ReadError{"a stack is more than 2,100 deep", line};
  const bool is_main = !take(path, "Other threads");
  if (is_main) take(path, "Main Stage");
  std::uint32_t node =
      index.reach(no_parent, is_main ? NodeKind::stage : NodeKind::other_threads, 0);
  while (take(path, ";")) {
    const std::string_view name = path.substr(0, path.find(';'));
    path.remove_prefix(name.size());
    node = index.reach(node, NodeKind::event, builder.event_named(trimmed(name)));
  }
  return node;
}

bool has_a_root(std::string_view path) {
  const std::string_view root = path.substr(0, path.find(';'));
  return root == "Main Stage" || root == "Other threads";
}

}  // namespace

Profile read_flame_graph(const Excerpt& log, const ReadOptions& options) {
  Builder builder{folded_stacks};
  Profile& profile = builder.profile;
  builder.holds({metric::time});
  builder.stage_named("Main Stage");
  TreeIndex index{profile.tree};
  index.reach(no_parent, NodeKind::stage, 0);

  std::vector<double> seconds;
  const bool is_rootless = !has(log.text, "Main Stage");
  bool has_root_line = is_rootless;
  const std::vector<Line> lines = log.lines();
  for (const auto& [number, text] : lines) {
    if (text.empty()) continue;
    const std::size_t space = std::min(text.find_last_of(blanks), text.size());
    const std::string path =
        (is_rootless ? "Main Stage;" : "") + std::string{trimmed(text.substr(0, space))};
    const auto microseconds = number_from<std::int64_t>(trimmed(text.substr(space)));
    if (!microseconds || !has_a_root(path)) {
      report_damage(
          ReadError{"this line of the flame graph cannot be read: " + quote_briefly(text), number},
          options, profile);
      continue;
    }
    const std::uint32_t node = reach_stack(path, number, builder, index);
    has_root_line = has_root_line || node == 0;
    seconds.resize(profile.tree.size());
    seconds[node] += 1e-6 * static_cast<double>(std::max<std::int64_t>(*microseconds, 0));
  }
  if (!has_root_line)
    report_damage(ReadError{"the top of the flame graph is cut off: it has no line for Main Stage",
                            log.line_at(0)},
                  options, profile);
  if (log.seems_cut_off)
    options.warn(ReadError{"the last line has no line end, so it may be cut off",
                           log.line_at(log.text.size())});

  const std::int32_t ranks = std::max(options.assumed_ranks, 1);
  seconds.resize(profile.tree.size());
  for (std::size_t i = profile.tree.size(); i-- > 0;) {
    TreeNode& node = profile.tree[i];
    if (node.parent != no_parent) seconds[node.parent] += seconds[i];
    set_spread(node.cell, metric::count, unknown_spread);
    set_spread(node.cell, metric::time, spread_of_sum(seconds[i] * ranks));
    for (const MetricId id :
         {metric::flops, metric::reductions, metric::messages, metric::message_bytes})
      set_spread(node.cell, id, unknown_spread);
  }
  profile.total = profile.tree.front().cell;
  profile.run.job_size = options.assumed_ranks;
  profile.run.threshold = 0;
  builder.tabulate_tree();
  builder.cover_ranks(ranks);
  return std::move(profile);
}

}  // namespace flopwatch::impl
