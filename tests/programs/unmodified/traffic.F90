! The calls of traffic.c, through the binding that is chosen with -Df08, -Dmodule or -Dheader.
program traffic
#if defined(f08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_File) :: file
#else
#if defined(module)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: requests(2), file
#endif
  double precision :: reals(20) = 1
  integer :: rank, other, i, error, out(7) = 0, in(7)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank

  do i = 1, 3
    if (rank == 0) call MPI_Send(reals, 10, MPI_DOUBLE_PRECISION, 1, 0, MPI_COMM_WORLD, error)
    if (rank == 1) call MPI_Recv(reals, 20, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end do
  do i = 1, 2
    call MPI_Irecv(in, 7, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(out, 5, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  call MPI_Recv_init(in, 7, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), error)
  do i = 1, 2
    call MPI_Start(requests(1), error)
    call MPI_Ssend(out, 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
  end do
  call MPI_Request_free(requests(1), error)
  do i = 1, 4
    call MPI_Allreduce(MPI_IN_PLACE, reals, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Bcast(out, 7, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, reals, 1, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
  do i = 1, 5
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do

  call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY + MPI_MODE_DELETE_ON_CLOSE, &
                     MPI_INFO_NULL, file, error)
  call MPI_File_write_all(file, out, 7, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)

  if (rank == 0) print '(i0)', nint(reals(2))
  call MPI_Finalize(error)
end program
