#include "adapters/mpi/communicators.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include "adapters/mpi/sizes.hpp"

namespace flopwatch::impl::mpi {
namespace {

// What is derived from the unknown is unknown.
std::uint64_t mix(std::uint64_t id, std::uint64_t with) {
  if (id == Communicator::unknown_id) return id;
  constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  const std::uint64_t mixed = (std::rotl(id * odd, 31) + with + 1) * odd;
  return (mixed ^ mixed >> 29) | 2;
}

// Of a few members only, since Open MPI searches the whole job for each.
std::uint64_t fingerprint(MPI_Comm comm, int (*group_of)(MPI_Comm, MPI_Group*)) {
  constexpr std::size_t samples = 8;
  std::array<MPI_Group, 2> groups{};
  auto& [group, world] = groups;
  group_of(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  int size = 0;
  PMPI_Group_size(group, &size);
  const int count = std::min<int>(size, samples);
  std::array<int, samples> ranks{};
  std::array<int, samples> in_world{};
  for (int i = 1; i < count; ++i)
    ranks[static_cast<std::size_t>(i)] =
        static_cast<int>(std::int64_t{i} * (size - 1) / (count - 1));
  PMPI_Group_translate_ranks(group, count, ranks.data(), world, in_world.data());
  for (MPI_Group& each : groups) PMPI_Group_free(&each);

  auto print = static_cast<std::uint64_t>(size);
  for (const int rank : in_world)
    print = rank != MPI_UNDEFINED ? mix(print, static_cast<std::uint64_t>(rank))
                                  : Communicator::unknown_id;
  return print;
}

// Its id tells only who the members are.
Communicator by_members(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL || !communicators().has_world()) return {};
  const Group group{comm};
  const std::uint64_t own = fingerprint(comm, PMPI_Comm_group);
  if (!group.is_inter()) return {own, group.rank()};
  const std::uint64_t other = fingerprint(comm, PMPI_Comm_remote_group);
  return {mix(std::min(own, other), std::max(own, other)), group.rank(), own < other ? 1 : 2};
}

}  // namespace

template <class Change>
void Communicators::change(Change how) noexcept {
  try {
    const std::lock_guard lock{mutex_};
    how();
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
  }
}

Communicator Communicators::next_child_of(MPI_Comm parent) {
  Entry& entry = entries_[parent];
  Communicator child = entry.communicator;
  child.id = mix(child.id, entry.children++);
  return child;
}

void Communicators::note_predefined() noexcept {
  has_world_ = true;
  const Communicator self = by_members(MPI_COMM_SELF);
  const Communicator world{Communicator::world_id, Group{MPI_COMM_WORLD}.rank()};
  change([&] {
    entries_[MPI_COMM_SELF] = {self};
    entries_[MPI_COMM_WORLD] = {world};
  });
}

void Communicators::note_copy(MPI_Comm parent, MPI_Comm made) noexcept {
  change([&] { entries_[made] = {next_child_of(parent)}; });
}

void Communicators::note_part(MPI_Comm parent, MPI_Comm made) noexcept {
  Communicator part = by_members(made);
  change([&] {
    const std::uint64_t lineage = next_child_of(parent).id;
    part.id = lineage != Communicator::unknown_id ? mix(part.id, lineage) : lineage;
    entries_[made] = {part};
  });
}

void Communicators::note_orphan(int tag, MPI_Comm made) noexcept {
  Communicator orphan = by_members(made);
  orphan.id = mix(orphan.id, ~static_cast<std::uint64_t>(tag));
  change([&] {
    orphan.id = mix(orphan.id, orphans_[orphan.id]++);
    entries_[made] = {orphan};
  });
}

void Communicators::forget(MPI_Comm made) noexcept {
  change([&] { entries_.erase(made); });
}

Communicator Communicators::find(MPI_Comm comm) noexcept {
  const std::lock_guard lock{mutex_};
  const auto entry = entries_.find(comm);
  return entry != entries_.end() ? entry->second.communicator : Communicator{};
}

std::uint64_t Communicators::count_collective(MPI_Comm comm) noexcept {
  std::uint64_t earlier = 0;
  change([&] { earlier = entries_[comm].collectives++; });
  return earlier;
}

}  // namespace flopwatch::impl::mpi
