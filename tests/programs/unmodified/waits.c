/* Two ranks that wait for each other in the way that the argument names. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "../spin.h"

enum { STEPS = 20, LARGE = 1 << 20 };

static int rank;
static double own, other;
static char* large;

__attribute__((noinline)) static void produce(void) { spin(0.02); }
__attribute__((noinline)) static void consume(void) { spin(0.002); }

static void sum(void) { MPI_Allreduce(&own, &other, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }

static void turns(void) {
  for (int slow = 0; slow < 2; ++slow) {
    rank == slow ? produce() : consume();
    sum();
  }
}

/* Only the first of two calls has anything to wait for. */
static void sites(void) {
  if (rank == 0) produce();
  MPI_Barrier(MPI_COMM_WORLD); /* the awaited line */
  MPI_Barrier(MPI_COMM_WORLD);
  consume();
}

static void receive(const char* how) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Message message = MPI_MESSAGE_NULL;
  if (strcmp(how, "probe") == 0) MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (strcmp(how, "matched") == 0) {
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&other, 1, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
    return;
  }
  MPI_Irecv(&other, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
  for (int done = strcmp(how, "poll") != 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void pipeline(const char* how) {
  if (rank == 0) {
    produce();
    MPI_Send(&own, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  } else {
    receive(how);
    consume();
  }
}

static void without_blocking(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) produce();
  MPI_Iallreduce(&own, &other, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void late_receiver(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    produce();
    MPI_Recv(&other, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Issend(&own, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

/* The second message is the late one, and is waited for first. */
static void out_of_order(void) {
  MPI_Request first = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Send(&own, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Irecv(large, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &first);
  pipeline("wait");
  MPI_Wait(&first, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

/* A communicator for each of many reductions must not crowd out the rest. */
static void crowded(void) {
  for (int i = 0; i < 1000; ++i) {
    MPI_Comm own_one = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_SELF, &own_one);
    MPI_Barrier(own_one);
    MPI_Comm_free(&own_one);
  }
  pipeline("wait");
}

static void exchange(void) {
  MPI_Sendrecv(large, LARGE, MPI_CHAR, 1 - rank, 0, large + LARGE, LARGE, MPI_CHAR, 1 - rank, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* More calls than the sample has room for. The sends need no answer, and so no turn on a core. */
static void many(void) {
  for (int i = 0; i < 2000; ++i) {
    if (rank == 0) MPI_Send(&own, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) receive("wait");
  }
  pipeline("wait");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  large = calloc(2, LARGE);
  const char* const how = argv[1];
  for (int step = 0; step < STEPS; ++step) {
    if (strcmp(how, "turns") == 0) {
      turns();
    } else if (strcmp(how, "sites") == 0) {
      sites();
    } else if (strcmp(how, "collective") == 0) {
      without_blocking();
    } else if (strcmp(how, "receiver") == 0) {
      late_receiver();
    } else if (strcmp(how, "swapped") == 0) {
      out_of_order();
    } else if (strcmp(how, "crowded") == 0) {
      crowded();
    } else if (strcmp(how, "large") == 0) {
      exchange();
    } else if (strcmp(how, "many") == 0) {
      many();
    } else {
      pipeline(how);
    }
  }
  free(large);
  return MPI_Finalize();
}
