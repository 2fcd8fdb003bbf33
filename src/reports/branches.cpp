#include "reports/branches.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "reports/layout.hpp"

namespace flopwatch::impl {
namespace {

// Adds and subtracts cells rank by rank.
class CellSum {
 public:
  explicit CellSum(const Profile& profile) : width_{profile.tree_bin_width()} {}

  void add(const Cell& cell) {
    for (const Bin& bin : cell.bins) {
      Bin& sum =
          bins_.try_emplace(bin.first_rank / width_, Bin{bin.first_rank, 0, {}}).first->second;
      sum.ranks = std::max(sum.ranks, bin.ranks);
      sum.sums.add(bin.sums);
    }
  }

  // Takes a child from its parent, which keeps its count.
  void subtract(const Cell& child) {
    for (const Bin& bin : child.bins) {
      Values& sums = bins_[bin.first_rank / width_].sums;
      bin.sums.for_each([&](MetricId id, double amount) {
        const double left = sums[id] - amount;
        if (id != metric::count) sums.set(id, left <= rounding * amount ? 0 : left);
      });
    }
  }

  Cell result() const {
    std::vector<Bin> bins;
    bins.reserve(bins_.size());
    for (const auto& [key, bin] : bins_) bins.push_back(bin);
    return Cell::of_bins(std::move(bins));
  }

 private:
  static constexpr double rounding = 1e-12;

  std::int32_t width_;
  std::map<Rank, Bin> bins_;
};

class TreeBuilder {
 public:
  TreeBuilder(const Profile& profile, std::size_t most_children)
      : profile_{profile}, most_children_{most_children}, children_(profile.tree.size()) {
    double total = 0;
    for (std::uint32_t i = 0; i < profile.tree.size(); ++i) {
      const TreeNode& node = profile.tree[i];
      (node.parent == no_parent ? roots_ : children_[node.parent]).push_back(i);
      if (node.parent == no_parent && node.kind == NodeKind::stage) total = greatest_time(i);
    }
    least_time_ = total * profile.run.threshold / 100;
  }

  std::vector<Branch> roots() {
    std::sort(roots_.begin(), roots_.end(), [this](std::uint32_t a, std::uint32_t b) {
      return profile_.tree[a].kind < profile_.tree[b].kind;
    });
    return build_all(roots_);
  }

 private:
  double greatest_time(std::uint32_t node) const {
    return profile_.tree[node].cell[metric::time].max;
  }

  std::string name_of(const TreeNode& node) const {
    if (node.kind == NodeKind::other_threads) return "Other threads";
    if (node.kind == NodeKind::stage) {
      return apart_from({"self", "other"}, profile_.stages[node.name].name, "stage");
    }
    return apart_from({"self", "other"}, profile_.events[node.name].name);
  }

  std::vector<Branch> build_all(const std::vector<std::uint32_t>& siblings) {
    std::set<std::string> events;
    for (const std::uint32_t node : siblings) {
      if (profile_.tree[node].kind == NodeKind::event) events.insert(name_of(profile_.tree[node]));
    }
    std::vector<Branch> branches(siblings.size());
    for (std::size_t i = 0; i < siblings.size(); ++i) {
      const TreeNode& node = profile_.tree[siblings[i]];
      std::string& name = branches[i].name = name_of(node);
      while (node.kind == NodeKind::stage && events.contains(name)) name += " (stage)";
      build(branches[i], siblings[i]);
    }
    return branches;
  }

  void build(Branch& branch, std::uint32_t node) {
    branch.cell = &profile_.tree[node].cell;
    std::ranges::stable_sort(children_[node], std::greater{},
                             [this](std::uint32_t child) { return greatest_time(child); });
    branch.children = build_all(sort_out(branch, node));
  }

  // Fills in `self` and `other`, and returns the children that are kept.
  std::vector<std::uint32_t> sort_out(Branch& branch, std::uint32_t node) const {
    CellSum all{profile_};
    CellSum other{profile_};
    std::vector<std::uint32_t> kept;
    for (const std::uint32_t child : children_[node]) {
      all.add(profile_.tree[child].cell);
      if (greatest_time(child) >= least_time_ && kept.size() < most_children_) {
        kept.push_back(child);
      } else {
        other.add(profile_.tree[child].cell);
        ++branch.pruned;
      }
    }
    CellSum self{profile_};
    self.add(*branch.cell);
    self.subtract(all.result());
    branch.self = self.result();
    branch.other = other.result();
    return kept;
  }

  const Profile& profile_;
  std::size_t most_children_;
  std::vector<std::uint32_t> roots_;
  std::vector<std::vector<std::uint32_t>> children_;
  double least_time_ = 0;
};

}  // namespace

std::vector<Branch> branches_of(const Profile& profile, std::size_t most_children) {
  return TreeBuilder{profile, most_children}.roots();
}

double total_time(const std::vector<Branch>& roots) {
  return roots.empty() ? 0 : (*roots.front().cell)[metric::time].max;
}

}  // namespace flopwatch::impl
