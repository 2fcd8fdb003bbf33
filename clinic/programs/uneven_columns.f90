! The first rank has most of the columns.
module columns
  implicit none
contains
  subroutine radiate(count, flux)
    integer, intent(in) :: count
    double precision, intent(inout) :: flux
    integer :: i
    do i = 1, 400 * count
      flux = flux * 0.999d0 + 0.5d0
    end do
  end subroutine
end module

program uneven_columns
  use mpi_f08
  use columns
  implicit none
  integer :: rank, step, count
  double precision :: flux = 1

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  count = merge(13000, 5000, rank == 0)
  if (command_argument_count() > 0) count = 9000
  do step = 1, 100
    call radiate(count, flux)
    call MPI_Allreduce(MPI_IN_PLACE, flux, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  end do
  call MPI_Finalize()
end program
