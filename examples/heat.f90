! Heat spreads along a rod that the ranks share.
!
!   mpifort heat.f90 -o heat $(pkg-config --cflags --libs flopwatch-fortran)
!   mpiexec -n 2 ./heat -log_view
program heat
  use flopwatch
  use mpi_f08
  implicit none
  integer, parameter :: n = 100000, steps = 500
  type(flopwatch_event) :: halo, update
  double precision, allocatable :: u(:)
  double precision :: total
  integer :: rank, ranks, left, right, step

  call MPI_Init()
  call flopwatch_init()
  halo = flopwatch_event_register("Halo")
  update = flopwatch_event_register("Update")

  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  allocate (u(0:n + 1), source=merge(2d0, 1d0, rank == 0))

  call flopwatch_stage_push("Solve")
  do step = 1, steps
    call flopwatch_event_begin(halo)
    call shift(u(1), left, u(n + 1), right)
    call shift(u(n), right, u(0), left)
    call flopwatch_event_end(halo)

    call flopwatch_event_begin(update)
    u(1:n) = 0.5d0 * u(1:n) + 0.25d0 * (u(0:n - 1) + u(2:n + 1))
    call flopwatch_add_flops(4 * n)
    call flopwatch_event_end(update)
  end do
  call flopwatch_stage_pop()

  call flopwatch_event_begin("Total")
  call MPI_Allreduce(sum(u(1:n)), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  call flopwatch_event_end("Total")
  if (rank == 0) print '(a, f0.1)', "The heat adds up to ", total
  call MPI_Finalize()

contains

  subroutine shift(sent, to, received, from)
    double precision, intent(in) :: sent
    double precision, intent(out) :: received
    integer, intent(in) :: to, from
    call MPI_Sendrecv(sent, 1, MPI_DOUBLE_PRECISION, to, 0, received, 1, MPI_DOUBLE_PRECISION, from, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine
end program
