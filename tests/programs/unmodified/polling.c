/* Polls 3,000 times for each of 100 messages from itself, and then until it has arrived. Prints how
 * often it polled. The arguments are the function, by default MPI_Test, and how many requests it is
 * given, of which the last is the receive. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 40 };

static const char* function = "MPI_Test";
static int count = 1;
static MPI_Request requests[MOST];
static MPI_Message matched;
static int received;

static int is(const char* name) { return strcmp(function, name) == 0; }

static int finds_it(void) {
  int done = 0;
  int indices[MOST];
  MPI_Status* volatile ignored = MPI_STATUSES_IGNORE; /* GCC takes MPICH's for an empty array */
  if (is("MPI_Test")) MPI_Test(requests, &done, MPI_STATUS_IGNORE);
  if (is("MPI_Testany")) MPI_Testany(count, requests, indices, &done, MPI_STATUS_IGNORE);
  if (is("MPI_Testall")) MPI_Testall(count, requests, &done, ignored);
  if (is("MPI_Testsome")) MPI_Testsome(count, requests, &done, indices, ignored);
  if (is("MPI_Iprobe")) MPI_Iprobe(0, 0, MPI_COMM_SELF, &done, MPI_STATUS_IGNORE);
  if (is("MPI_Improbe")) MPI_Improbe(0, 0, MPI_COMM_SELF, &done, &matched, MPI_STATUS_IGNORE);
  return done;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc > 2) {
    function = argv[1];
    count = (int)strtol(argv[2], NULL, 10);
  }
  for (int i = 0; i < MOST; ++i) requests[i] = MPI_REQUEST_NULL;
  long polls = 0;
  for (int message = 0; message < 100; ++message) {
    if (strstr(function, "Test"))
      MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[count - 1]);
    for (int i = 0; i < 3000; ++i, ++polls) finds_it();
    MPI_Request send;
    MPI_Isend(&message, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &send);
    for (++polls; !finds_it();) ++polls;
    if (is("MPI_Iprobe")) MPI_Recv(&received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    if (is("MPI_Improbe")) MPI_Mrecv(&received, 1, MPI_INT, &matched, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
  }
  printf("%ld\n", polls);
  MPI_Finalize();
  return 0;
}
