// How many bytes a call's arguments stand for. Only for calls that have succeeded, whose arguments
// are therefore valid.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace flopwatch::impl::mpi {

// Remembers the sizes of predefined types, which is quicker than asking. A slot is filled once.
class TypeSizes {
 public:
  [[gnu::always_inline]] static double of(MPI_Datatype type) {
    Slot& slot = slot_of(type);
    return slot.type.load(std::memory_order_acquire) == type ? slot.size : ask(type);
  }

 private:
  struct alignas(32) Slot {
    std::atomic<MPI_Datatype> type;
    double size;
    std::atomic<bool> is_taken;
  };

  static Slot& slot_of(MPI_Datatype type) {
    return slots_[static_cast<std::uint32_t>(std::hash<MPI_Datatype>{}(type)) * 0x61c8'8647U >> 25];
  }
  static double ask(MPI_Datatype type);

  static inline constinit std::array<Slot, 128> slots_{};
};

// With a count of 0, the type may be MPI_DATATYPE_NULL.
inline double size_of(MPI_Count count, MPI_Datatype type) {
  return count > 0 ? static_cast<double>(count) * TypeSizes::of(type) : 0;
}

// What really arrived, which may be less than was asked for.
inline double size_received(const MPI_Status& status) {
#if defined(OPEN_MPI) && !(MPI_ABI_VERSION > 0)
  return static_cast<double>(
      status._ucount);  // part of its ABI; asking would divide, and cost more
#else
  int bytes = 0;
  PMPI_Get_count(&status, MPI_BYTE, &bytes);
  if (bytes != MPI_UNDEFINED) return bytes;
  MPI_Count many_bytes = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &many_bytes);
  return static_cast<double>(many_bytes);
#endif
}

// In what follows, `counts` and `types` are each an array, or one value for all shares.
template <class Counts, class Types>
double size_of_share(int share, Counts counts, Types types) {
  if constexpr (!std::is_same_v<Types, MPI_Datatype>) {
    return size_of_share(share, counts, types[share]);
  } else if constexpr (std::is_pointer_v<Counts>) {
    return size_of(counts[share], types);
  } else {
    return size_of(counts, types);
  }
}

template <class Counts, class Types>
double size_of_all(int shares, Counts counts, Types types) {
  if constexpr (!std::is_pointer_v<Counts>) {
    return shares * size_of(counts, types);
  } else if constexpr (std::is_same_v<Types, MPI_Datatype>) {
    MPI_Count count = 0;
    for (int share = 0; share < shares; ++share) count += counts[share];
    return size_of(count, types);
  } else {
    double bytes = 0;
    for (int share = 0; share < shares; ++share) bytes += size_of_share(share, counts, types);
    return bytes;
  }
}

// The processes of a communicator, which may be an intercommunicator.
class Group {
 public:
  explicit Group(MPI_Comm comm) : comm_{comm} {}

  int rank() const { return ask(PMPI_Comm_rank); }
  int size() const { return ask(PMPI_Comm_size); }
  bool is_inter() const { return ask(PMPI_Comm_test_inter) != 0; }
  bool has_several() const { return size() > 1 || is_inter(); }
  // How many shares a scatter or an all-to-all sends.
  int peers() const { return is_inter() ? ask(PMPI_Comm_remote_size) : size(); }
  bool is_root(int root) const { return root == MPI_ROOT || (root == rank() && !is_inter()); }

  // Calls `visit` with the number of each share of a neighbourhood call that goes to a process.
  template <class Visit>
  void for_each_neighbour(Visit visit) const {
    const int topology = ask(PMPI_Topo_test);
    if (topology == MPI_CART) {
      for (int dimension = 0, all = ask(PMPI_Cartdim_get); dimension < all; ++dimension) {
        int below = MPI_PROC_NULL;
        int above = MPI_PROC_NULL;
        PMPI_Cart_shift(comm_, dimension, 1, &below, &above);
        if (below != MPI_PROC_NULL) visit(2 * dimension);
        if (above != MPI_PROC_NULL) visit(2 * dimension + 1);
      }
      return;
    }
    int in = 0;
    int out = 0;
    int weighted = 0;
    if (topology == MPI_GRAPH) PMPI_Graph_neighbors_count(comm_, rank(), &out);
    if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(comm_, &in, &out, &weighted);
    for (int share = 0; share < out; ++share) visit(share);
  }

 private:
  int ask(int (*question)(MPI_Comm, int*)) const {
    int answer = 0;
    question(comm_, &answer);
    return answer;
  }

  MPI_Comm comm_;
};

// False in the root's own group of an intercommunicator.
inline bool sends_to(int root) { return root != MPI_ROOT && root != MPI_PROC_NULL; }

template <class Counts, class Types>
double size_for_neighbours(const Group& group, Counts counts, Types types) {
  double bytes = 0;
  group.for_each_neighbour([&](int share) { bytes += size_of_share(share, counts, types); });
  return bytes;
}

}  // namespace flopwatch::impl::mpi
