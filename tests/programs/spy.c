/* Preloaded, it prints how often a rank made the calls that flopwatch communicates with. It also
 * plays another tool that wraps MPI, and a clock that races. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int calls;

#define SPY_ON(name, parameters, arguments)   \
  int name parameters {                       \
    __typeof__(name)* real = NULL;            \
    *(void**)&real = dlsym(RTLD_NEXT, #name); \
    ++calls;                                  \
    return real arguments;                    \
  }

SPY_ON(PMPI_Comm_dup, (MPI_Comm comm, MPI_Comm* newcomm), (comm, newcomm))
SPY_ON(PMPI_Barrier, (MPI_Comm comm), (comm))
SPY_ON(PMPI_Send,
       (const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm),
       (buf, count, datatype, dest, tag, comm))
SPY_ON(PMPI_Recv,
       (void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
        MPI_Status* status),
       (buf, count, datatype, source, tag, comm, status))

int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  puts("the other tool saw MPI_Allreduce");
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

double PMPI_Wtime(void) {
  static double now;
  return now += 1e-2;
}

__attribute__((destructor)) static void tell(void) { printf("spied %d\n", calls); }
