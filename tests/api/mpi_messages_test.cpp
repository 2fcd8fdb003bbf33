#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include "mpi_test.hpp"

namespace {

using Messages = Buffers;

TEST_F(Messages, EveryKindOfSendCountsWhatReallyArrives) {
  std::vector<char> room(4096);
  MPI_Buffer_attach(room.data(), static_cast<int>(room.size()));
  const auto exchange = [&](auto send) {
    return traffic_of([&] {
      MPI_Request receiving = MPI_REQUEST_NULL;
      MPI_Irecv(in, 64, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &receiving);
      MPI_Barrier(world);
      send();
      MPI_Wait(&receiving, MPI_STATUS_IGNORE);
    });
  };
  for (auto* send : {MPI_Send, MPI_Bsend, MPI_Rsend, MPI_Ssend}) {
    EXPECT_EQ(exchange([&] { send(out, 3, MPI_DOUBLE, other(), 0, world); }),
              messages(1, 24, 1, 24));
  }
  for (auto* send : {MPI_Isend, MPI_Ibsend, MPI_Irsend, MPI_Issend}) {
    EXPECT_EQ(exchange([&] {
                send(out, 3, MPI_DOUBLE, other(), 0, world, &request);
                wait();
              }),
              messages(1, 24, 1, 24));
  }
  void* detached = nullptr;
  int size = 0;
  MPI_Buffer_detach(&detached, &size);
}

TEST_F(Messages, BlockingReceivesKeepTheCallersStatus) {
  MPI_Status status{};
  EXPECT_EQ(traffic_of([&] {
              MPI_Isend(out, 1, MPI_INT, other(), 7, world, &request);
              MPI_Recv(in, 64, MPI_INT, other(), MPI_ANY_TAG, world, &status);
              wait();
              MPI_Sendrecv(out, 1 + rank(), MPI_INT, other(), 0, in, 64, MPI_INT, other(), 0, world,
                           MPI_STATUS_IGNORE);
              MPI_Sendrecv_replace(in, 0, MPI_INT, other(), 0, other(), 0, world,
                                   MPI_STATUS_IGNORE);
            }),
            messages(3, 8 + 4 * rank(), 3, 8 + 4 * other()));
  EXPECT_EQ(status.MPI_TAG, 7);
}

TEST_F(Messages, ADerivedTypeCountsItsDataAndNotItsGaps) {
  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 4, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  EXPECT_EQ(traffic_of([&] {
              MPI_Irecv(in, 2, strided, other(), 0, world, &request);
              MPI_Send(out, 1, strided, other(), 0, world);
              MPI_Type_free(&strided);
              wait();
            }),
            messages(1, 24, 1, 24));
}

TEST_F(Messages, NothingMovesToOrFromNobody) {
  EXPECT_EQ(traffic_of([&] {
              const int nobody = MPI_PROC_NULL;
              MPI_Send(out, 1, MPI_INT, nobody, 0, world);
              MPI_Recv(in, 1, MPI_INT, nobody, 0, world, MPI_STATUS_IGNORE);
              MPI_Sendrecv_replace(in, 1, MPI_INT, nobody, 0, nobody, 0, world, MPI_STATUS_IGNORE);
              MPI_Irecv(in, 1, MPI_INT, nobody, 0, world, &request);
              wait();
              MPI_Message message = MPI_MESSAGE_NULL;
              MPI_Mprobe(nobody, 0, world, &message, MPI_STATUS_IGNORE);
              MPI_Imrecv(in, 1, MPI_INT, &message, &request);
              wait();
            }),
            Traffic{});
}

TEST_F(Messages, CancelledAndFailedCallsMoveNothing) {
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  EXPECT_EQ(traffic_of([&] {
              MPI_Irecv(in, 1, MPI_INT, other(), 99, world, &request);
              MPI_Cancel(&request);
              wait();
              EXPECT_NE(MPI_Send(out, 1, MPI_DATATYPE_NULL, other(), 0, world), MPI_SUCCESS);
              EXPECT_NE(MPI_Irecv(in, 1, MPI_INT, 5, 0, world, &request), MPI_SUCCESS);
            }),
            Traffic{});
  MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
}

TEST_F(Messages, AReceiveCountsWhereItCompletes) {
  EXPECT_EQ(traffic_of([&] {
              MPI_Irecv(in, 1, MPI_INT, other(), 0, world, &request);
              MPI_Send(out, 1, MPI_INT, other(), 0, world);
            }),
            messages(1, 4, 0, 0));
  EXPECT_EQ(traffic_of([&] { wait(); }), messages(0, 0, 1, 4));
}

TEST_F(Messages, EveryWaitAndTestSeesEachReceiveOnce) {
  constexpr int count = 80;
  std::array<MPI_Request, count> all{};
  std::array<MPI_Status, count> statuses{};
  std::array<int, count> indices{};
  int index = 0;
  int flag = 0;
  const auto first_active = [&] {
    return std::find_if(all.begin(), all.end(), [](auto each) { return each != MPI_REQUEST_NULL; });
  };
  for (MPI_Status* status : {statuses.data(), static_cast<MPI_Status*>(MPI_STATUSES_IGNORE)}) {
    for (const auto& complete_some : std::vector<std::function<void()>>{
             [&] { MPI_Wait(first_active(), status); },
             [&] { MPI_Test(first_active(), &flag, status); },
             [&] { MPI_Waitall(count, all.data(), status); },
             [&] { MPI_Testall(count, all.data(), &flag, status); },
             [&] { MPI_Waitany(count, all.data(), &index, status); },
             [&] { MPI_Testany(count, all.data(), &index, &flag, status); },
             [&] { MPI_Waitsome(count, all.data(), &index, indices.data(), status); },
             [&] { MPI_Testsome(count, all.data(), &index, indices.data(), status); }}) {
      EXPECT_EQ(traffic_of([&] {
                  MPI_Request* next = all.data();
                  for (int i = 0; i < count / 2; ++i) {
                    MPI_Isend(out, i % 2 + 1, MPI_INT, other(), i, world, next++);
                    MPI_Irecv(in + i, 2, MPI_INT, other(), i, world, next++);
                  }
                  while (first_active() != all.end()) complete_some();
                }),
                messages(40, 240, 40, 240));
    }
  }
}

TEST_F(Messages, PersistentOnesCountAtEachStart) {
  std::array<MPI_Request, 2> both{};
  std::array<MPI_Status, 2> statuses{};
  EXPECT_EQ(traffic_of([&] {
              MPI_Recv_init(in, 64, MPI_INT, other(), 0, world, both.data());
              MPI_Send_init(out, 2, MPI_INT, other(), 0, world, &both[1]);
              MPI_Waitall(2, both.data(), statuses.data());
            }),
            Traffic{});
  EXPECT_EQ(traffic_of([&] {
              MPI_Startall(2, both.data());
              MPI_Waitall(2, both.data(), statuses.data());
              MPI_Waitall(2, both.data(), statuses.data());
              for (MPI_Request& each : both) MPI_Start(&each);
              for (MPI_Request& each : both) MPI_Wait(&each, MPI_STATUS_IGNORE);
            }),
            messages(2, 16, 2, 16));
  for (MPI_Request& each : both) MPI_Request_free(&each);
}

TEST_F(Messages, MatchedProbesCount) {
  EXPECT_EQ(traffic_of([&] {
              MPI_Message message = MPI_MESSAGE_NULL;
              for (int size = 1; size <= 2; ++size) {
                MPI_Request sending = MPI_REQUEST_NULL;
                MPI_Isend(out, size, MPI_INT, other(), 0, world, &sending);
                MPI_Mprobe(other(), 0, world, &message, MPI_STATUS_IGNORE);
                if (size == 1) MPI_Mrecv(in, 64, MPI_INT, &message, MPI_STATUS_IGNORE);
                if (size == 2) MPI_Imrecv(in, 64, MPI_INT, &message, &request);
                wait();
                MPI_Wait(&sending, MPI_STATUS_IGNORE);
              }
            }),
            messages(2, 12, 2, 12));
}

TEST_F(Messages, TimeInsideMpiIsPartOfTheEventsTime) {
  const flopwatch::Event event = new_event();
  event.begin();
  MPI_Barrier(world);
  event.end();
  const flopwatch::Figures figures = event.figures();
  EXPECT_GT(figures.mpi_time, 0);
  EXPECT_LE(figures.mpi_time, figures.time);
}

TEST_F(Messages, TwoThreadsThatSendAThousandEachSendTwoThousand) {
  int threading = 0;
  MPI_Query_thread(&threading);
  if (threading != MPI_THREAD_MULTIPLE) GTEST_SKIP() << "MPI runs without threads";
  // Each rank talks to itself: four threads that spin on two processors would take minutes.
  const auto exchange = [this](int tag) {
    for (int i = 0; i < 1000; ++i) {
      std::array<MPI_Request, 2> both{};
      std::array<MPI_Status, 2> statuses{};
      MPI_Irecv(in + tag, 2, MPI_INT, rank(), tag, world, both.data());
      MPI_Isend(out, 1, MPI_INT, rank(), tag, world, &both[1]);
      MPI_Waitall(2, both.data(), statuses.data());
    }
  };
  EXPECT_EQ(traffic_of([&] {
              const std::jthread first{exchange, 1};
              const std::jthread second{exchange, 2};
            }),
            messages(2000, 8000, 2000, 8000));
}

#if FLOPWATCH_MPI_HAS_LARGE_COUNTS
TEST_F(Messages, LargeCountFormsCount) {
  EXPECT_EQ(traffic_of([&] {
              MPI_Irecv_c(in, 64, MPI_INT, other(), 0, world, &request);
              MPI_Send_c(out, 3, MPI_INT, other(), 0, world);
              wait();
            }),
            messages(1, 12, 1, 12));
}
#endif

#if FLOPWATCH_MPI_HAS_ISENDRECV
TEST_F(Messages, NonblockingExchangesCount) {
  EXPECT_EQ(traffic_of([&] {
              MPI_Isendrecv(out, 3, MPI_INT, other(), 0, in, 3, MPI_INT, other(), 0, world,
                            &request);
              wait();
            }),
            messages(1, 12, 1, 12));
}
#endif

#if FLOPWATCH_MPI_HAS_PARTITIONS
TEST_F(Messages, APartitionedOneCountsOnce) {
  EXPECT_EQ(traffic_of([&] {
              if (rank() == 0)
                MPI_Psend_init(out, 2, 3, MPI_INT, 1, 0, world, MPI_INFO_NULL, &request);
              if (rank() == 1)
                MPI_Precv_init(in, 2, 3, MPI_INT, 0, 0, world, MPI_INFO_NULL, &request);
              MPI_Start(&request);
              if (rank() == 0) MPI_Pready_range(0, 1, request);
              wait();
              MPI_Request_free(&request);
            }),
            rank() == 0 ? messages(1, 24, 0, 0) : messages(0, 0, 1, 24));
}
#endif

}  // namespace
