#include "profile/budget.hpp"

#include <algorithm>
#include <optional>

namespace flopwatch::impl {
namespace {

struct BinUsage {
  std::uint64_t bytes = 0;
  std::uint64_t cells = 0;

  std::uint64_t in(Budget::Unit unit) const { return unit == Budget::Unit::bytes ? bytes : cells; }
};

// Each bin is charged for every metric of its cell. Its own number of them could fall in a merge,
// when sums cancel.
template <class Part>
BinUsage usage_of(const Part& part) {
  constexpr std::size_t allocation = 16;  // the heap's own cost
  BinUsage usage;
  for_each_cell(part, [&](const Cell& cell) {
    std::size_t sparse = 0;
    cell.for_each([&](MetricId id, const Spread& /*spread*/) {
      if (id >= Values::fixed_slots) sparse += sizeof(Values::Entry);
    });
    usage.bytes += cell.bins.size() * (sizeof(Bin) + (sparse > 0 ? sparse + allocation : 0));
    usage.cells += cell.bins.size();
  });
  return usage;
}

// Once single ranks are lost, fine bins would tell little more than coarse ones, in a far larger
// file.
bool rows_fit(const Profile& profile, const Budget& budget) {
  constexpr std::uint64_t bytes_of_binned_rows = 10 << 20;
  const BinUsage all = usage_of(profile);
  const BinUsage tree = usage_of(profile.tree);
  const BinUsage rows{all.bytes - tree.bytes, all.cells - tree.cells};
  const std::uint64_t used = rows.in(budget.unit);
  return used <= budget.limit && (profile.bin_width == 1 || rows.bytes <= bytes_of_binned_rows ||
                                  used <= budget.limit / 16);
}

bool must_sum_tree(const Profile& profile, const Budget& budget) {
  if (profile.tree.empty()) return false;
  return profile.tree_is_summed || profile.bin_width > 1 ||
         (budget.sums_large_tree && profile.has_large_tree()) ||
         usage_of(profile).in(budget.unit) > budget.limit;
}

}  // namespace

void fit_to_budget(Profile& profile, const Budget& budget) {
  profile.tree_is_summed = must_sum_tree(profile, budget);
  if (profile.tree_is_summed)
    for_each_cell(profile.tree, [](Cell& cell) { cell.rebin(all_ranks); });
  for (;; profile.bin_width *= 2) {
    if (profile.bin_width > 1)
      for_each_cell(profile, [&](Cell& cell) { cell.rebin(profile.bin_width); });
    if (profile.total.bins.size() == 1 || rows_fit(profile, budget)) return;
    note_time_outside_mpi(profile);
  }
}

void note_time_outside_mpi(Profile& profile) {
  if (profile.bin_width > 1 || !profile.run.counts_mpi) return;
  const auto note = [](Cell& cell) {
    std::optional<Spread> all;
    for (const Bin& bin : cell.bins) {
      const Spread own = uniform_spread(
          std::max(bin.sums[metric::time] - bin.sums[metric::mpi_time], 0.0), bin.first_rank);
      all = all ? joined(*all, own) : own;
    }
    if (all) cell.set(metric::time_outside_mpi, *all);
  };
  note(profile.total);
  for_each_cell(profile.stages, note);
}

}  // namespace flopwatch::impl
