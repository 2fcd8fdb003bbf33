/* Lawful ways to use MPI that are easy to miscount, on two ranks. The first argument names one. */
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
enum { large = 1000000, rounds = 10 };
static int rank;
static char bytes[large];
static MPI_Request request;
static char* program;

static void barriers(int count) {
  for (int i = 0; i < count; ++i) MPI_Barrier(MPI_COMM_WORLD);
}

static void receive(int count) {
  MPI_Recv(bytes, count, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Open MPI gives the request another handle while its last message is still in the buffer. */
static void restarted(void) {
  static char room[rounds * (large + MPI_BSEND_OVERHEAD)];
  MPI_Buffer_attach(room, sizeof room);
  if (rank == 0) MPI_Bsend_init(bytes, large, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  for (int i = 0; rank == 0 && i < rounds; ++i) {
    i % 2 == 0 ? MPI_Start(&request) : MPI_Startall(1, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  barriers(1);
  for (int i = 0; rank == 1 && i < rounds; ++i) receive(large);
}

/* Rank 1 posts a receive of 8 bytes, and `finish` ends it. Then a send may get its handle. */
static void receive_then_send(void (*finish)(void)) {
  if (rank == 0) {
    MPI_Send(bytes, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    receive(large);
    return;
  }
  static char room[100];
  MPI_Irecv(room, sizeof room, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  finish();
  MPI_Issend(bytes, large, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int wait_on_deletion(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key, (void)value, (void)state;
  return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void wait_in_a_callback(void) {
  int key = 0;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, wait_on_deletion, &key, NULL);
  MPI_Comm_dup(MPI_COMM_SELF, &copy);
  MPI_Comm_set_attr(copy, key, NULL);
  MPI_Comm_free(&copy);
}

static void peek_until_done(void) {
  for (int done = 0; !done;) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
}
static void peek_and_free(void) { peek_until_done(), MPI_Request_free(&request); }
static void peek_and_wait(void) { peek_until_done(), MPI_Wait(&request, MPI_STATUS_IGNORE); }

static void free_at_once(void) { MPI_Request_free(&request); }

static void abandoned(void) { receive_then_send(free_at_once); }
static void in_callback(void) { receive_then_send(wait_in_a_callback); }
static void freed(void) { receive_then_send(peek_and_free); }
static void seen_twice(void) { receive_then_send(peek_and_wait); }

static jmp_buf way_back;
/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void jump_back(MPI_Comm* comm, int* code, ...) {
  (void)comm, (void)code;
  longjmp(way_back, 1);
}

static void jump(void) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(jump_back, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  if (setjmp(way_back) == 0) MPI_Send(bytes, 1, MPI_BYTE, 999, 0, MPI_COMM_WORLD);
  barriers(rounds);
}

static void controlled(void) {
  MPI_Pcontrol(0);
  barriers(100);
  MPI_Pcontrol(1);
  barriers(2);
  MPI_Pcontrol(2); /* only a request to flush */
  barriers(3);
}

static int (*const volatile in_a_table)(MPI_Comm) = MPI_Barrier;
static int (*volatile chosen_early)(MPI_Comm);
static void pointers(void) { in_a_table(MPI_COMM_WORLD), chosen_early(MPI_COMM_WORLD); }

static void files(void) {
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_preallocate(file, 4096);
  MPI_File_set_atomicity(file, 1);
  MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
  MPI_File_close(&file);
}

static void spawn(void) {
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_get_parent(&others);
  char* arguments[] = {"spawn", NULL};
  if (others == MPI_COMM_NULL)
    MPI_Comm_spawn(program, arguments, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others,
                   MPI_ERRCODES_IGNORE);
  barriers(1);
}

static void forked(void) { barriers(1); }

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static void exchange(void) {
  MPI_Isendrecv(&rank, 4, MPI_BYTE, 1 - rank, 0, bytes, large, MPI_BYTE, 1 - rank, 0,
                MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static MPI_Comm all_ranks_of_a_new(MPI_Session* own) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, own);
  MPI_Group_from_session_pset(*own, "mpi://WORLD", &all);
  MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&all);
  return comm;
}

static int session(void) {
  MPI_Session own = MPI_SESSION_NULL;
  MPI_Comm comms[2] = {all_ranks_of_a_new(&own)};
  MPI_Comm_split(comms[0], 0, 0, &comms[1]);
  MPI_Barrier(comms[1]);
  for (int i = 0; i < 2; ++i) MPI_Comm_free(&comms[i]);
  return MPI_Session_finalize(&own);
}

/* Rank 1 comes late to MPI_Init, which no longer has to wait for it. */
static int session_first(void) {
  MPI_Session own = MPI_SESSION_NULL;
  MPI_Comm comm = all_ranks_of_a_new(&own);
  MPI_Comm_rank(comm, &rank);
  MPI_Barrier(comm);
  if (rank == 1) usleep(200000);
  MPI_Init(NULL, NULL);
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return MPI_Session_finalize(&own);
}
#else
static void exchange(void) { puts("needs MPI 4"); }
static int session(void) { return puts("needs MPI 4") < 0; }
static int session_first(void) { return session(); }
#endif
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char** argv) {
  program = argv[0];
  chosen_early = MPI_Barrier;
  if (strcmp(argv[1], "session") == 0) return session();
  if (strcmp(argv[1], "forked") == 0 && fork() != 0) return wait(NULL) < 0;
  if (strcmp(argv[1], "session_first") == 0) return session_first();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#define PLAY(scenario) (strcmp(argv[1], #scenario) == 0 ? scenario() : (void)0)
  PLAY(restarted), PLAY(in_callback), PLAY(freed), PLAY(seen_twice), PLAY(jump), PLAY(controlled);
  PLAY(pointers), PLAY(files), PLAY(spawn), PLAY(forked), PLAY(exchange), PLAY(abandoned);
  return MPI_Finalize();
}
