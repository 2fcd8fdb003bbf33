/* Messages that are hard to pair, on four ranks. Each has a size of its own: 4 times (1 + its
 * number on its sender + 100 times the sender's rank). */
#include <mpi.h>
#include <string.h>

#ifdef MARKED
#include <flopwatch/flopwatch.h>
#endif

enum { ROOM = 500 };
static int rank, sent;
static int out[ROOM], in[4][ROOM];

static int next_count(void) { return ++sent + 100 * rank; }

static void post_send(int to, int tag, MPI_Comm comm, MPI_Request* request) {
  MPI_Isend(out, next_count(), MPI_INT, to, tag, comm, request);
}

/* Each of the first three receives could take the next one's message. */
static void exchange(int peer, MPI_Comm comm) {
  MPI_Request requests[8];
  MPI_Message message;
  MPI_Irecv(in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
  MPI_Recv_init(in[1], ROOM, MPI_INT, peer, 7, comm, &requests[1]);
  MPI_Start(&requests[1]);
  for (int i = 4; i < 8; ++i) post_send(peer, 7, comm, &requests[i]);
  MPI_Mprobe(MPI_ANY_SOURCE, 7, comm, &message, MPI_STATUS_IGNORE);
  MPI_Recv(in[3], ROOM, MPI_INT, peer, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[2], ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  MPI_Request_free(&requests[1]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  for (int i = 4; i < 8; ++i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
}

/* The same ranks and tag, received in the other order. */
static void cross(int peer, MPI_Comm first, MPI_Comm second) {
  MPI_Request requests[2];
  post_send(peer, 0, first, &requests[0]);
  post_send(peer, 0, second, &requests[1]);
  MPI_Recv(in[0], ROOM, MPI_INT, peer, 0, second, MPI_STATUS_IGNORE);
  MPI_Recv(in[0], ROOM, MPI_INT, peer, 0, first, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2; ++i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

/* Receives that are freed, cancelled or too small, before the one that gets an arrow. */
static void lose_sight(int peer) {
  MPI_Request request;
  MPI_Comm comm;
#if MPI_VERSION >= 4
  MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &comm, &request);
#else
  MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
#endif
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Irecv(in[0], ROOM, MPI_INT, peer, 0, comm, &request);
  MPI_Cancel(&request);
  MPI_Request_free(&request);
  MPI_Barrier(comm);
  for (int i = 0; i < 4; ++i) MPI_Send(out, 2 + i, MPI_INT, peer, 0, comm);
  MPI_Irecv(in[1], ROOM, MPI_INT, peer, 0, comm, &request);
  MPI_Request_free(&request);
  MPI_Recv(in[2], 1, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
  MPI_Irecv(in[2], 1, MPI_INT, peer, 0, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Recv(in[3], ROOM, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Comm halves;
  MPI_Comm copy;
  MPI_Comm between;
  MPI_Comm pairs;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc > 1 && strcmp(argv[1], "unseen") == 0) {
    lose_sight(rank ^ 1);
    return MPI_Finalize();
  }
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &halves);
  MPI_Comm_dup(halves, &copy);
  MPI_Intercomm_create(halves, 0, MPI_COMM_WORLD, 3 - rank % 2, 99, &between);

  exchange(rank ^ 1, MPI_COMM_WORLD);
#ifdef MARKED
  flopwatch_stage_push(flopwatch_stage_register("Halves"));
#endif
  exchange(rank / 2, halves);
  cross(rank / 2, halves, copy);
#ifdef MARKED
  flopwatch_stage_pop();
#endif
  exchange(rank / 2, between);
  MPI_Bcast(in[0], 5, MPI_INT, rank % 2 == 1 ? 0 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, between);
  MPI_Comm_free(&copy);
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &pairs);
  exchange(1 - rank % 2, pairs);
  MPI_Gather(out, 3, MPI_INT, in[0], 3, MPI_INT, 1, pairs);
  MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, pairs);

  if (argc > 1 && strcmp(argv[1], "abort") == 0) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2) MPI_Abort(MPI_COMM_WORLD, 5);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
