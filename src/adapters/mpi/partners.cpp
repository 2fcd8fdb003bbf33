#include "adapters/mpi/partners.hpp"

#include <chrono>
#include <new>
#include <utility>

#include "adapters/mpi/communicators.hpp"

namespace flopwatch::impl::mpi {
namespace {

constexpr std::size_t most_labels = 256;
// Later ones are not told apart, so that a communicator for each step makes no list without end.
constexpr std::uint32_t most_numbered_children = 16;
constexpr std::size_t longest_origin = 200;

// Unknown stays unknown.
std::uint64_t derived(std::uint64_t id, std::uint64_t with) {
  return id != Communicator::unknown_id ? (id * 0x9e37'79b9'7f4a'7c15U + with) * 2 + 1 : id;
}

CallPart::Kind kind_of_collective(std::uint32_t place) {
  using Kind = CallPart::Kind;
  if (place >= stream::neighbours)
    return place == stream::neighbours ? Kind::neighbours
           : place == stream::set_up   ? Kind::among_all
                                       : Kind::unpaired;
  const std::string_view name = collective_names[place];
  if (name == "Bcast" || name.starts_with("Scatter")) return Kind::from_root;
  const bool may_end_early =
      name == "Reduce" || name.starts_with("Gather") || name.ends_with("can");
  return may_end_early ? Kind::to_root : Kind::among_all;
}

}  // namespace

Partners::Members::Members(MPI_Comm comm)
    : size{Group{comm}.peers()},
      own_rank{Group{comm}.rank()},
      is_world{comm == MPI_COMM_WORLD},
      is_inter{Group{comm}.is_inter()} {
  (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
}

Partners::Members::~Members() { PMPI_Group_free(&group); }

Rank Partners::Members::in_world(int rank) const {
  if (is_world) return rank;
  MPI_Group world{};
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  int found = MPI_UNDEFINED;
  PMPI_Group_translate_ranks(group, 1, &rank, world, &found);
  PMPI_Group_free(&world);
  return found != MPI_UNDEFINED ? found : unknown_rank;
}

template <class Work>
auto Partners::locked(Work work) noexcept {
  try {
    const std::lock_guard lock{mutex_};
    return work();
  } catch (const std::bad_alloc&) {
    host->ran_out_of_memory();
    return decltype(work())();
  }
}

// ---- Communicators and windows ----

void Partners::note_world(bool is_concurrent) noexcept {
  locked([&] {
    is_concurrent_ = is_concurrent;
    own_rank_ = Group{MPI_COMM_WORLD}.rank();
    for (const auto& [comm, name] :
         {std::pair{MPI_COMM_WORLD, "MPI_COMM_WORLD"}, {MPI_COMM_SELF, "MPI_COMM_SELF"}}) {
      Peers peers;
      peers.id = communicators().find(comm).id;
      peers.members = std::make_shared<Members>(comm);
      peers.label = {name, name, peers.members->size};
      entries_[Handle{comm}.bits] = std::move(peers);
    }
  });
}

void Partners::note_end_of_world() noexcept {
  locked([&] {
    cache_ = {};
    entries_.clear();
  });
}

void Partners::note_made(const char* call, Lineage lineage, MPI_Comm parent, Handle made,
                         MPI_Comm as_communicator) noexcept {
  if (!communicators().has_world()) return;
  locked([&] {
    erase(made);
    Peers* const older = lineage != Lineage::orphan ? find(parent) : nullptr;
    const std::uint32_t child = older != nullptr ? ++older->children : 0;
    const bool has_parents_ranks = lineage == Lineage::copy || lineage == Lineage::window;
    if (has_parents_ranks ? older == nullptr : as_communicator == MPI_COMM_NULL) return;

    Peers peers;
    peers.id = lineage == Lineage::window ? derived(older->id, ~std::uint64_t{child})
                                          : communicators().find(as_communicator).id;
    peers.members = has_parents_ranks ? older->members : std::make_shared<Members>(as_communicator);
    // Otherwise the first operations of countless communicators would fill the sample, or all leave
    // it.
    if (child == 0 || child > most_numbered_children || older->before_first > 0)
      peers.before_first = sample::favoured + static_cast<std::uint32_t>(peers.id >> 34);
    peers.collectives.fill(peers.before_first);
    std::string origin = call;
    if (child > 0 && child <= most_numbered_children) origin += ' ' + std::to_string(child);
    if (child > 0) origin += " of " + older->label.name.substr(0, longest_origin);
    peers.label = {origin, origin, peers.members->size};
    entries_[made.bits] = std::move(peers);
  });
}

void Partners::note_name(Handle handle, const char* name) noexcept {
  locked([&] {
    Peers* const peers = find(handle);
    if (peers == nullptr || name == nullptr) return;
    peers->label.name = *name != '\0' ? name : peers->label.origin;
    peers->listed_label = nullptr;
  });
}

void Partners::forget(Handle handle) noexcept {
  locked([&] { erase(handle); });
}

void Partners::erase(Handle handle) {
  if (quick_peers(handle) != nullptr) cache_entry(handle) = {};
  const auto entry = entries_.extract(handle.bits);
  if (entry && !entry.mapped().links.empty()) {
    add_flows(entry.mapped(), of_the_freed_);
    of_the_freed_.normalise();
  }
}

Partners::Peers* Partners::find(Handle handle) {
  const auto entry = entries_.find(handle.bits);
  return entry != entries_.end() ? &entry->second : nullptr;
}

void Partners::remember(Handle handle, Peers& peers) const {
  if (!is_concurrent_)
    cache_entry(handle) = {handle.bits, &peers, peers.links.data(), peers.links.size()};
}

Partners::Link* Partners::find_link(Handle handle, int peer) {
  Peers* const peers = find(handle);
  if (peers == nullptr || peer < 0 || peer >= peers->members->size) return nullptr;
  peers->links.resize(static_cast<std::size_t>(peers->members->size));
  remember(handle, *peers);
  std::unique_ptr<Link>& link = peers->links[static_cast<std::size_t>(peer)];
  if (!link) {
    link = std::make_unique<Link>();
    link->in_world = peers->members->in_world(peer);
    link->sends.fill(peers->before_first);
    link->receives.fill(peers->before_first);
  }
  return link.get();
}

// ---- Counting ----

Begun Partners::sent_slowly(MPI_Comm comm, int to, int tag, double bytes, bool ends) noexcept {
  const std::uint32_t number = locked([&] {
    Link* const link = find_link(comm, to);
    if (counting()) link != nullptr ? count(link->out, bytes) : void(++of_the_freed_.left_out);
    return link != nullptr ? ++link->sends[slot_of(tag)] : 0;
  });
  return tell_of_message(CallPart::Kind::send, comm, to, tag, bytes, number, ends, 0);
}

std::uint32_t Partners::move_receives(MPI_Comm comm, int from, int tag, int step) noexcept {
  return locked([&] {
    Link* const link = find_link(comm, from);
    return link != nullptr ? link->receives[slot_of(tag)] += static_cast<std::uint32_t>(step) : 0;
  });
}

std::uint32_t Partners::number_slowly(Handle handle, std::uint32_t stream) noexcept {
  return locked([&] {
    Peers* const peers = find(handle);
    if (peers == nullptr) return 0U;
    remember(handle, *peers);
    return ++peers->collectives[stream];
  });
}

void Partners::accessed(MPI_Win window, int target, double put, double got) noexcept {
  const auto count_on = [&](Link* link) {
    if (link == nullptr) return void(++of_the_freed_.left_out);
    if (put >= 0) count(link->out, put);
    if (got >= 0) count(link->in, got);
  };
  Link* const link = quick_link(window, target);
  link != nullptr ? count_on(link) : locked([&] { count_on(find_link(window, target)); });
  took_part(window, stream::access, 0, 0, true);
}

// ---- The sample ----

void Partners::describe(Peers& peers, CallPart& part) {
  const Members& members = *peers.members;
  if (peers.listed_label == nullptr) {
    const bool has_room = labels_.size() < most_labels || labels_.contains(peers.label);
    peers.listed_label = &*labels_.insert(has_room ? peers.label : CommunicatorLabel{}).first;
    if (members.own_rank > 0 && !members.is_inter)
      peers.parent = members.in_world(parent_in_collective(members.own_rank));
  }
  part.label = peers.listed_label;
  part.members = members.size;
  part.rank = members.own_rank;
  part.polled_since = polled_since_.load(std::memory_order_relaxed);
  if (peers.id == Communicator::unknown_id) part.kind = CallPart::Kind::unpaired;
}

Begun Partners::tell_of_message(CallPart::Kind kind, MPI_Comm comm, int peer, int tag, double bytes,
                                std::uint32_t number, bool ends, std::int64_t posted) noexcept {
  if (number == 0 || !counting() || !sample::has(threshold_, number)) return {};
  CallPart part{.kind = kind,
                .ends = ends,
                .number = number,
                .posted = posted,
                .bytes = static_cast<float>(bytes),
                .tag = tag};
  locked([&] {
    const Link* const link = find_link(comm, peer);
    if (link == nullptr) return;
    Peers& peers = *find(comm);
    part.stream = derived(peers.id, slot_of(tag));
    part.peer = link->in_world;
    if (part.peer == unknown_rank) part.kind = CallPart::Kind::unpaired;
    describe(peers, part);
  });
  return tell(part);
}

Begun Partners::tell_of_collective(Handle handle, std::uint32_t stream, int root, double bytes,
                                   std::uint32_t number, bool ends, std::int64_t posted) noexcept {
  if (number == 0 || !counting() || !sample::has(threshold_, number)) return {};
  CallPart part{.kind = kind_of_collective(stream),
                .ends = ends,
                .number = number,
                .posted = posted,
                .bytes = static_cast<float>(bytes)};
  locked([&] {
    Peers* const peers = find(handle);
    if (peers == nullptr) return;
    describe(*peers, part);
    part.stream = derived(peers->id, tag_slots + stream);
    part.is_root = root == part.rank;
    part.peer = peers->parent;
    if (peers->members->is_inter || (part.rank > 0 && part.peer == unknown_rank))
      part.kind = CallPart::Kind::unpaired;
  });
  return tell(part);
}

Begun Partners::tell(const CallPart& part) noexcept {
  if (part.label == nullptr) return {};
  if (const sample::Threshold wanted = host->sampled(part); wanted < threshold_)
    set_threshold(wanted);
  return {part.number};
}

void Partners::set_threshold(sample::Threshold threshold) {
  threshold_ = threshold;
  highest_scrambled_.set(static_cast<std::uint32_t>(
      std::min<sample::Threshold>(threshold / sample::favoured, UINT32_MAX)));
}

// ---- Reading ----

void Partners::add_flows(const Peers& peers, Traffic& traffic) const {
  const auto add = [&](Rank from, Rank to, const Volume& volume) {
    const auto messages = static_cast<double>(volume.messages.get());
    if (from == unknown_rank || to == unknown_rank) {
      traffic.left_out += messages;
    } else if (messages > 0) {
      traffic.flows.push_back({from, to, messages, static_cast<double>(volume.bytes.get())});
    }
  };
  for (const auto& link : peers.links) {
    if (!link) continue;
    add(own_rank_, link->in_world, link->out);
    add(link->in_world, own_rank_, link->in);
  }
}

// A dying rank may be stuck in a signal handler with the lock.
Traffic Partners::traffic() {
  const std::unique_lock lock{mutex_, std::chrono::system_clock::now() + std::chrono::seconds{1}};
  if (!lock) return {};
  Traffic traffic = of_the_freed_;
  traffic.ranks = 1;
  for (const auto& [handle, peers] : entries_) add_flows(peers, traffic);
  traffic.normalise();
  for (const auto& count : sizes_) traffic.sizes.push_back(static_cast<double>(count.get()));
  while (!traffic.sizes.empty() && traffic.sizes.back() == 0) traffic.sizes.pop_back();
  return traffic;
}

void Partners::clear() {
  const std::lock_guard lock{mutex_};
  of_the_freed_ = {};
  for (auto& count : sizes_) count.set(0);
  for (auto& [handle, peers] : entries_) {
    for (const auto& link : peers.links) {
      if (!link) continue;
      for (Volume* volume : {&link->out, &link->in}) {
        volume->messages.set(0);
        volume->bytes.set(0);
      }
    }
  }
  set_threshold(sample::all);
}

}  // namespace flopwatch::impl::mpi
