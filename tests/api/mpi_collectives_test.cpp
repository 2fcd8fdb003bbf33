#include "mpi_test.hpp"

namespace {

struct Collectives : Buffers {
  const int root = 0;
  const bool at_root = rank() == root;
  const std::array<int, 2> counts_array{1, 2};
  const std::array<int, 2> mine_array{1 + rank(), 1 + rank()};
  const std::array<int, 2> offsets_array{0, 16};
  const std::array<MPI_Datatype, 2> types_array{MPI_INT, MPI_DOUBLE};
  const int* counts = counts_array.data();  // rank r's share is r + 1
  const int* mine = mine_array.data();
  const int* offsets = offsets_array.data();
  const MPI_Datatype* types = types_array.data();
};

// Each form of the collective must be one reduction of `bytes`.
#define EXPECT_ONE(bytes, ...) EXPECT_EQ(traffic_of([&] { __VA_ARGS__; }), reductions(1, (bytes)))
#if FLOPWATCH_MPI_HAS_PERSISTENT_COLLECTIVES
#define EXPECT_PERSISTENT(bytes, name, ...)                                                       \
  EXPECT_ONE(bytes, MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &request); MPI_Start(&request); \
             wait(); MPI_Request_free(&request))
#else
#define EXPECT_PERSISTENT(...) static_cast<void>(0)
#endif
#define EXPECT_ALL_FORMS(bytes, name, nonblocking, ...)                \
  EXPECT_ONE(bytes, MPI_##name(__VA_ARGS__));                          \
  EXPECT_ONE(bytes, MPI_##nonblocking(__VA_ARGS__, &request); wait()); \
  EXPECT_PERSISTENT(bytes, name, __VA_ARGS__)

TEST_F(Collectives, ReductionsCountTheirOperand) {
  EXPECT_ALL_FORMS(12, Allreduce, Iallreduce, out, in, 3, MPI_INT, MPI_SUM, world);
  EXPECT_ALL_FORMS(12, Reduce, Ireduce, out, in, 3, MPI_INT, MPI_SUM, root, world);
  EXPECT_ALL_FORMS(12, Scan, Iscan, out, in, 3, MPI_INT, MPI_SUM, world);
  EXPECT_ALL_FORMS(12, Exscan, Iexscan, out, in, 3, MPI_INT, MPI_SUM, world);
  EXPECT_ALL_FORMS(12, Reduce_scatter, Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM, world);
  EXPECT_ALL_FORMS(24, Reduce_scatter_block, Ireduce_scatter_block, out, in, 3, MPI_INT, MPI_SUM,
                   world);
}

TEST_F(Collectives, SpreadingCountsAtTheRoot) {
  EXPECT_ALL_FORMS(at_root ? 12 : 0, Bcast, Ibcast, out, 3, MPI_INT, root, world);
  EXPECT_ALL_FORMS(at_root ? 24 : 0, Scatter, Iscatter, out, 3, MPI_INT, in, 3, MPI_INT, root,
                   world);
  EXPECT_ALL_FORMS(at_root ? 12 : 0, Scatterv, Iscatterv, out, at_root ? counts : nullptr, offsets,
                   MPI_INT, in, *mine, MPI_INT, root, world);
}

TEST_F(Collectives, GatheringCountsEachRanksShare) {
  EXPECT_ALL_FORMS(12, Gather, Igather, out, 3, MPI_INT, in, 3, MPI_INT, root, world);
  EXPECT_ALL_FORMS(12, Allgather, Iallgather, out, 3, MPI_INT, in, 3, MPI_INT, world);
  EXPECT_ALL_FORMS(4 * *mine, Gatherv, Igatherv, out, *mine, MPI_INT, in, counts, offsets, MPI_INT,
                   root, world);
  EXPECT_ALL_FORMS(4 * *mine, Allgatherv, Iallgatherv, out, *mine, MPI_INT, in, counts, offsets,
                   MPI_INT, world);
}

TEST_F(Collectives, AllToAllCountsEveryShare) {
  const std::array<MPI_Datatype, 2> my_types{types[rank()], types[rank()]};
  EXPECT_ALL_FORMS(24, Alltoall, Ialltoall, out, 3, MPI_INT, in, 3, MPI_INT, world);
  EXPECT_ALL_FORMS(12, Alltoallv, Ialltoallv, out, counts, offsets, MPI_INT, in, mine, offsets,
                   MPI_INT, world);
  EXPECT_ALL_FORMS(20, Alltoallw, Ialltoallw, out, counts, offsets, types, in, mine, offsets,
                   my_types.data(), world);
}

TEST_F(Collectives, InPlaceIgnoresTheSendingArguments) {
  MPI_Datatype junk = MPI_DATATYPE_NULL;
  const std::array<int, 2> same{3, 3};
  EXPECT_ONE(12, MPI_Allgather(MPI_IN_PLACE, 99, junk, in, 3, MPI_INT, world));
  EXPECT_ONE(4 * *mine,
             MPI_Allgatherv(MPI_IN_PLACE, 99, junk, in, counts, offsets, MPI_INT, world));
  EXPECT_ONE(24, MPI_Alltoall(MPI_IN_PLACE, 99, junk, in, 3, MPI_INT, world));
  EXPECT_ONE(24, MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, junk, in, same.data(), offsets,
                               MPI_INT, world));
  EXPECT_ONE(12, at_root ? MPI_Gather(MPI_IN_PLACE, 99, junk, in, 3, MPI_INT, root, world)
                         : MPI_Gather(out, 3, MPI_INT, nullptr, 99, junk, root, world));
}

TEST_F(Collectives, NeighbourhoodsCountOnlyNeighboursThatExist) {
  const int ranks = 2;
  const int periodic = 0;
  const std::array<int, 2> threes{3, 3};
  const std::array<MPI_Aint, 2> places{0, 16};
  const std::array<MPI_Datatype, 2> ints{MPI_INT, MPI_INT};
  const int* three = threes.data();
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(world, 1, &ranks, &periodic, 0, &line);
  EXPECT_ALL_FORMS(12, Neighbor_allgather, Ineighbor_allgather, out, 3, MPI_INT, in, 3, MPI_INT,
                   line);
  EXPECT_ALL_FORMS(12, Neighbor_allgatherv, Ineighbor_allgatherv, out, 3, MPI_INT, in, three,
                   offsets, MPI_INT, line);
  EXPECT_ALL_FORMS(12, Neighbor_alltoall, Ineighbor_alltoall, out, 3, MPI_INT, in, 3, MPI_INT,
                   line);
  EXPECT_ALL_FORMS(12, Neighbor_alltoallv, Ineighbor_alltoallv, out, three, offsets, MPI_INT, in,
                   three, offsets, MPI_INT, line);
  EXPECT_ALL_FORMS(12, Neighbor_alltoallw, Ineighbor_alltoallw, out, three, places.data(),
                   ints.data(), in, three, places.data(), ints.data(), line);
  MPI_Comm_free(&line);

  MPI_Comm one_way = MPI_COMM_NULL;
  const int peer = other();
  MPI_Dist_graph_create_adjacent(world, rank(), &peer, three, other(), &peer, three, MPI_INFO_NULL,
                                 0, &one_way);
  EXPECT_ONE(at_root ? 12 : 0, MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, one_way));
  MPI_Comm_free(&one_way);
}

TEST_F(Collectives, AnIntercommunicatorHasSeveralRanks) {
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, world, other(), 0, &inter);
  const int from = at_root ? MPI_ROOT : 0;
  EXPECT_ONE(at_root ? 12 : 0, MPI_Bcast(out, 3, MPI_INT, from, inter));
  EXPECT_ONE(at_root ? 0 : 12, MPI_Gather(out, 3, MPI_INT, in, 3, MPI_INT, from, inter));
  MPI_Comm_free(&inter);
}

TEST_F(Collectives, BarriersLoneRanksAndReportsAreNoReductions) {
  EXPECT_EQ(traffic_of([&] {
              MPI_Barrier(world);
              MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
              flopwatch::view(":/dev/null");
            }),
            Traffic{});
}

#if FLOPWATCH_MPI_HAS_LARGE_COUNTS
TEST_F(Collectives, LargeCountFormsCount) {
  const std::array<MPI_Count, 2> shares{1, 2};
  EXPECT_ONE(12, MPI_Allreduce_c(out, in, 3, MPI_INT, MPI_SUM, world));
  EXPECT_ONE(12, MPI_Reduce_scatter_c(out, in, shares.data(), MPI_INT, MPI_SUM, world));
}
#endif

}  // namespace
