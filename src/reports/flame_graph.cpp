// Folded stacks: a line for each node, with its own microseconds as a mean over ranks, so that the
// lines add up to the run.
#include "reports/branches.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {
namespace {

void add_stacks(std::string& out, std::string& path, const Branch& branch, double ranks) {
  const std::size_t outer = path.size();
  path += folded_name(branch.name);
  const double seconds = branch.self[metric::time].sum + branch.other[metric::time].sum;
  print(out, "{} {:.0f}\n", path, 1e6 * seconds / ranks);
  path += ';';
  for (const Branch& child : branch.children) add_stacks(out, path, child, ranks);
  path.resize(outer);
}

}  // namespace

std::string flame_graph_report(const Profile& profile) {
  std::string out;
  std::string path;
  for (const Branch& root : branches_of(profile)) add_stacks(out, path, root, profile.ranks());
  return out;
}

}  // namespace flopwatch::impl
