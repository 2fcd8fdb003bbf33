// The peers of the program's communicators and windows: what was sent to each, and the numbers by
// which partners choose the same sample of their calls.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "adapters/mpi/host.hpp"
#include "adapters/mpi/sizes.hpp"
#include "system/published_value.hpp"

namespace flopwatch::impl::mpi {

// A communicator's or a window's. The two never have the same.
struct Handle {
  template <class Mpi>
  Handle(Mpi handle) {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_pointer_v<Mpi>) {
      bits = reinterpret_cast<std::uintptr_t>(handle);
    } else {
      bits = static_cast<std::uint32_t>(handle);
    }
  }

  std::uintptr_t bits;
};

// A collective's stream is its place in collective_names, or one of these.
namespace stream {
enum : std::uint32_t { neighbours = collective_names.size(), set_up, access, count };
}

// What a sampled operation needs to tell of its end.
struct Begun {
  std::uint32_t number = 0;  // none if it is not in the sample
  explicit operator bool() const { return number != 0; }
};

// Unless MPI's threads may call at once, counting a known peer takes no lock and makes no call.
class Partners {
 public:
  void note_world(bool is_concurrent) noexcept;
  void note_end_of_world() noexcept;
  // `call` is MPI's function, and `made` may be MPI_COMM_NULL. A copy has the parent's ranks, and
  // need not be ready for use. The parent of an orphan is only a name for its origin.
  enum class Lineage : std::uint8_t { copy, part, orphan, window };
  void note_made(const char* call, Lineage lineage, MPI_Comm parent, Handle made,
                 MPI_Comm as_communicator) noexcept;
  void note_name(Handle handle, const char* name) noexcept;
  // Before it is freed.
  void forget(Handle handle) noexcept;

  // Each of these counts an operation that has succeeded, and tells the host if it is in the
  // sample.
  [[gnu::always_inline]] static Begun sent(MPI_Comm comm, int to, int tag, double bytes,
                                           bool ends) {
    Link* const link = quick_link(comm, to);
    if (link == nullptr) [[unlikely]] {
      return instance().sent_slowly(comm, to, tag, bytes, ends);
    }
    count(link->out, bytes);
    const std::uint32_t number = ++link->sends[slot_of(tag)];
    if (!may_be_in_sample(number)) [[likely]] {
      return {};
    }
    return instance().tell_of_message(CallPart::Kind::send, comm, to, tag, bytes, number, ends, 0);
  }
  [[gnu::always_inline]] static Begun took_part(Handle handle, std::uint32_t stream, int root,
                                                double bytes, bool ends) {
    Peers* const peers = quick_peers(handle);
    const std::uint32_t number =
        peers != nullptr ? ++peers->collectives[stream] : instance().number_slowly(handle, stream);
    if (!may_be_in_sample(number)) [[likely]] {
      return {};
    }
    return instance().tell_of_collective(handle, stream, root, bytes, number, ends, 0);
  }
  // Either size is negative if nothing goes that way.
  void accessed(MPI_Win window, int target, double put, double got) noexcept;
  // It is also for sends under MPI_Pcontrol(0).
  Begun sent_slowly(MPI_Comm comm, int to, int tag, double bytes, bool ends) noexcept;

  // The number of the next receive, or 0; and taking it back, for one that takes no message.
  [[gnu::always_inline]] static std::uint32_t number_receive(MPI_Comm comm, int from, int tag) {
    Link* const link = quick_link(comm, from);
    if (link == nullptr) [[unlikely]] {
      return instance().move_receives(comm, from, tag, 1);
    }
    return ++link->receives[slot_of(tag)];
  }
  void unnumber_receive(MPI_Comm comm, int from, int tag) noexcept {
    move_receives(comm, from, tag, -1);
  }

  [[gnu::always_inline]] static bool may_be_in_sample(std::uint32_t number) {
    return number < sample::favoured || sample::scrambled(number) <= highest_scrambled_.own();
  }
  // These two give nothing unless the number is in the sample.
  Begun tell_of_message(CallPart::Kind kind, MPI_Comm comm, int peer, int tag, double bytes,
                        std::uint32_t number, bool ends, std::int64_t posted) noexcept;
  Begun tell_of_collective(Handle handle, std::uint32_t stream, int root, double bytes,
                           std::uint32_t number, bool ends, std::int64_t posted) noexcept;

  // An intercommunicator always has.
  [[gnu::always_inline]] static bool has_several_ranks(MPI_Comm comm) {
    const Peers* const peers = quick_peers(comm);
    return peers != nullptr ? peers->members->size > 1 || peers->members->is_inter
                            : Group{comm}.has_several();
  }

  // A program that polls waits from its first poll that finds nothing.
  static void note_empty_poll() {
    if (polled_since_.load(std::memory_order_relaxed) == 0 && following_partners()) [[unlikely]] {
      polled_since_.store(host->entered(), std::memory_order_relaxed);
    }
  }
  static void note_completion() { polled_since_.store(0, std::memory_order_relaxed); }

  static Partners& instance() { return lasting<Partners>(); }
  void clear();
  Traffic traffic();

 private:
  // Messages of one tag arrive in order, so tags are numbered apart, unless they share a slot.
  static constexpr std::uint32_t tag_slots = 32;
  static std::uint32_t slot_of(int tag) {
    return sample::scrambled(static_cast<std::uint32_t>(tag)) >> 27;
  }

  struct Volume {
    Published<std::uint64_t> messages;
    Published<std::uint64_t> bytes;
  };
  struct Link {
    Volume out;
    Volume in;  // only what was got from a window
    Rank in_world = unknown_rank;
    std::array<std::uint32_t, tag_slots> sends{};
    std::array<std::uint32_t, tag_slots> receives{};
  };
  // The ranks that a communicator's calls name. MPI's group outlives the communicator.
  struct Members {
    explicit Members(MPI_Comm comm);
    ~Members();
    Members(const Members&) = delete;
    Members& operator=(const Members&) = delete;
    Rank in_world(int rank) const;

    MPI_Group group{};
    std::int32_t size = 0;
    std::int32_t own_rank = 0;
    bool is_world = false;
    bool is_inter = false;
  };
  struct Peers {
    std::uint64_t id = Communicator::unknown_id;
    std::shared_ptr<const Members> members;
    CommunicatorLabel label;
    const CommunicatorLabel* listed_label = nullptr;
    Rank parent = unknown_rank;  // in the tree over its ranks; known with the listed label
    std::uint32_t children = 0;
    std::uint32_t before_first = 0;  // from which its streams count
    std::array<std::uint32_t, stream::count> collectives{};
    std::vector<std::unique_ptr<Link>> links;  // by rank; empty until the first message
  };
  struct CacheEntry {
    std::uintptr_t handle;
    Peers* peers;
    const std::unique_ptr<Link>* links;
    std::size_t link_count;
  };

  static CacheEntry& cache_entry(Handle handle) {
    return cache_[static_cast<std::uint32_t>(handle.bits) * 0x61c8'8647U >> 26];
  }
  [[gnu::always_inline]] static Peers* quick_peers(Handle handle) {
    const CacheEntry& entry = cache_entry(handle);
    return entry.handle == handle.bits ? entry.peers : nullptr;
  }
  [[gnu::always_inline]] static Link* quick_link(Handle handle, int peer) {
    const CacheEntry& entry = cache_entry(handle);
    const auto place = static_cast<std::uint32_t>(peer);
    return entry.handle == handle.bits && place < entry.link_count ? entry.links[place].get()
                                                                   : nullptr;
  }
  [[gnu::always_inline]] static void count(Volume& volume, double bytes) {
    const auto whole = static_cast<std::uint64_t>(static_cast<std::int64_t>(bytes));
    volume.messages.add(1);
    volume.bytes.add(whole);
    sizes_[63 ^ static_cast<unsigned>(std::countl_zero(2 * whole + 1))].add(1);
  }

  // Runs `work` under the lock. It gives the default value if there is no memory.
  template <class Work>
  auto locked(Work work) noexcept;
  std::uint32_t move_receives(MPI_Comm comm, int from, int tag, int step) noexcept;
  std::uint32_t number_slowly(Handle handle, std::uint32_t stream) noexcept;
  // These need the lock, and give null for what is not known.
  Peers* find(Handle handle);
  Link* find_link(Handle handle, int peer);
  void remember(Handle handle, Peers& peers) const;
  void erase(Handle handle);
  void describe(Peers& peers, CallPart& part);
  void add_flows(const Peers& peers, Traffic& traffic) const;
  Begun tell(const CallPart& part) noexcept;
  void set_threshold(sample::Threshold threshold);

  static inline constinit std::array<CacheEntry, 64> cache_{};
  static inline constinit std::array<Published<std::uint64_t>, 64> sizes_{};
  static inline constinit Published<std::uint32_t> highest_scrambled_{UINT32_MAX};
  static inline constinit std::atomic<std::int64_t> polled_since_{0};

  std::atomic<sample::Threshold> threshold_{sample::all};
  std::timed_mutex mutex_;
  bool is_concurrent_ = true;
  Rank own_rank_ = 0;
  std::unordered_map<std::uintptr_t, Peers> entries_;
  std::set<CommunicatorLabel> labels_;
  Traffic of_the_freed_;
};

inline Partners& partners() { return Partners::instance(); }

}  // namespace flopwatch::impl::mpi
