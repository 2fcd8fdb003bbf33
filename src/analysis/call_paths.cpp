#include "analysis/call_paths.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace flopwatch::impl {
namespace {

std::string_view name_of_node(const Profile& profile, const TreeNode& node) {
  if (node.kind == NodeKind::other_threads) return "Other threads";
  return node.kind == NodeKind::stage ? profile.stages[node.name].name
                                      : profile.events[node.name].name;
}

std::vector<CallPath> all_paths(std::span<const Profile> profiles) {
  std::vector<CallPath> paths;
  std::map<std::tuple<std::uint32_t, NodeKind, std::string_view>, std::uint32_t> places;
  const std::vector<double> zeros(profiles.size());
  for (std::size_t run = 0; run < profiles.size(); ++run) {
    const Profile& profile = profiles[run];
    std::vector<std::uint32_t> place_of_node;
    for (const TreeNode& node : profile.tree) {
      const std::uint32_t parent =
          node.parent == no_parent ? no_parent : place_of_node[node.parent];
      const std::string_view name = name_of_node(profile, node);
      const auto [place, is_new] = places.try_emplace({parent, node.kind, name}, paths.size());
      place_of_node.push_back(place->second);
      if (is_new) {
        const std::string_view above = parent == no_parent ? "" : paths[parent].stage;
        paths.push_back(
            {parent, node.kind, name, node.kind == NodeKind::stage ? name : above,
             node.kind == NodeKind::event && profile.events[node.name].class_name == mpi_class,
             std::vector<const Cell*>(profiles.size()), zeros, zeros});
      }
      const double seconds = known_or(node.cell[metric::time].sum / profile.ranks(), 0);
      CallPath& path = paths[place->second];
      path.cells[run] = &node.cell;
      path.seconds[run] += seconds;
      path.self_seconds[run] += seconds;
      if (parent != no_parent) paths[parent].self_seconds[run] -= seconds;
    }
  }
  return paths;
}

}  // namespace

std::vector<CallPath> call_paths_of(std::span<const Profile> profiles, std::size_t most) {
  std::vector<CallPath> paths = all_paths(profiles);
  std::vector<double> longest;
  for (CallPath& path : paths) {
    longest.push_back(known_or(*std::max_element(path.seconds.begin(), path.seconds.end()), 0));
    for (std::size_t run = 0; run < profiles.size(); ++run) {
      if (path.self_seconds[run] < 1e-12 * path.seconds[run]) path.self_seconds[run] = 0;
    }
  }
  if (paths.size() <= most) return paths;

  std::vector<double> sorted = longest;
  std::nth_element(sorted.begin(), sorted.begin() + static_cast<std::ptrdiff_t>(most), sorted.end(),
                   std::greater<>{});
  std::vector<CallPath> kept;
  std::vector<std::uint32_t> places(paths.size(), no_parent);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    CallPath& path = paths[i];
    if (path.parent != no_parent) {
      path.parent = places[path.parent];
      if (path.parent == no_parent || longest[i] <= sorted[most]) continue;
    }
    places[i] = static_cast<std::uint32_t>(kept.size());
    kept.push_back(std::move(path));
  }
  return kept;
}

}  // namespace flopwatch::impl
