! OpenMP threads in procedures with megabytes on the stack, for as many seconds as its argument says.
module heat
  implicit none
contains
  recursive subroutine step(n, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: total
    real(8) :: field(n)
    integer :: i
    do i = 1, n
      field(i) = sqrt(total + i)
    end do
    if (n > 100000) call step(n / 2, total)
    total = sum(field) / n
  end subroutine
end module

program large_frames
  use heat
  implicit none
  character(16) :: argument
  real(8) :: seconds, now, total
  call get_command_argument(1, argument)
  read (argument, *) seconds
  !$omp parallel private(total, now) num_threads(2)
  total = 1
  now = 0
  do while (now < seconds)
    call step(400000, total)
    call cpu_time(now)
  end do
  !$omp end parallel
  print '(a)', 'done'
end program
