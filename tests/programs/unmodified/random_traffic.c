/* Seeded messages and one-sided accesses over derived communicators. All ranks draw the same
 * numbers, and rank 0 prints the matrix that they make. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 4, KINDS = 6, ROUNDS = 6, MESSAGES = 24, MOST = 100 };

static int rank;
static long messages[RANKS][RANKS], bytes[RANKS][RANKS];
static int out[MOST], in[MOST];
static unsigned seed;

static int below(int limit) { return rand_r(&seed) % limit; }

static void expect(int from, int to, int count) {
  ++messages[from][to];
  bytes[from][to] += count * (long)sizeof(int);
}

/* The last two kinds join ranks of equal and of unequal parity. */
static MPI_Comm make(int kind) {
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  if (kind == 0) MPI_Comm_dup(MPI_COMM_WORLD, &made);
  if (kind == 1) MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &made);
  if (kind == 2) MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 0, &made);
  if (kind == 3) {
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &half);
    MPI_Comm_idup(half, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
  }
  if (kind >= 4) MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, kind == 4 ? &made : &half);
  if (kind == 5) MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &made);
  if (half != MPI_COMM_NULL) MPI_Comm_free(&half);
  return made;
}

static int place_in(int kind, int world) {
  return kind == 1 || kind == 3 ? RANKS - 1 - world : kind >= 4 ? world / 2 : world;
}

static void send(int manner, int count, int to, int tag, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (manner == 0) MPI_Send(out, count, MPI_INT, to, tag, comm);
  if (manner == 1) MPI_Isend(out, count, MPI_INT, to, tag, comm, &request);
  if (manner == 2) {
    MPI_Send_init(out, count, MPI_INT, to, tag, comm, &request);
    MPI_Start(&request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
  if (manner == 2) MPI_Request_free(&request);
  MPI_Send(out, count, MPI_INT, MPI_PROC_NULL, tag, comm);
}

static void pass_messages(int kind, MPI_Comm comm) {
  for (int i = 0; i < MESSAGES; ++i) {
    const int from = below(RANKS);
    const int step = kind == 4 ? 2 : kind == 5 ? 1 + 2 * below(2) : 1 + below(RANKS - 1);
    const int to = (from + step) % RANKS;
    const int count = below(MOST);
    const int tag = below(100);
    const int manner = below(3);
    expect(from, to, count);
    if (rank == from) send(manner, count, place_in(kind, to), tag, comm);
    if (rank == to)
      MPI_Recv(in, MOST, MPI_INT, place_in(kind, from), MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
  }
}

static void use_window(MPI_Comm comm) {
  int* memory = NULL;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(sizeof in, sizeof(int), MPI_INFO_NULL, comm, &memory, &window);
  for (int i = 0; i < 6; ++i) {
    const int origin = below(RANKS);
    const int target = below(RANKS);
    const int count = below(MOST);
    const int place = place_in(1, target);
    i % 3 == 0 ? expect(target, origin, count) : expect(origin, target, count);
    MPI_Win_fence(0, window);
    if (rank != origin) continue;
    if (i % 3 == 0) MPI_Get(in, count, MPI_INT, place, 0, count, MPI_INT, window);
    if (i % 3 == 1) MPI_Put(out, count, MPI_INT, place, 0, count, MPI_INT, window);
    if (i % 3 == 2) MPI_Accumulate(out, count, MPI_INT, place, 0, count, MPI_INT, MPI_SUM, window);
  }
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  int provided = 0;
  seed = (unsigned)atoi(argv[1]);
  MPI_Init_thread(&argc, &argv, seed % 2 ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < ROUNDS; ++round) {
    const int kind = round % KINDS;
    MPI_Comm comm = make(kind);
    if (kind == 2) MPI_Comm_set_name(comm, "grid");
    pass_messages(kind, comm);
    if (kind == 1) use_window(comm);
    if (kind != 2) MPI_Comm_free(&comm);
  }
  if (rank == 0) puts("from,to,messages,bytes");
  for (int i = 0; i < RANKS * RANKS && rank == 0; ++i) {
    const int from = i / RANKS;
    const int to = i % RANKS;
    if (messages[from][to] > 0)
      printf("%d,%d,%ld,%ld\n", from, to, messages[from][to], bytes[from][to]);
  }
  return MPI_Finalize();
}
