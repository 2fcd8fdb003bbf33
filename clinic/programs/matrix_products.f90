! Products of dense matrices, by whichever BLAS it is linked with.
program matrix_products
  implicit none
  integer, parameter :: n = 400
  double precision, save :: a(n, n), b(n, n), c(n, n)
  integer :: step
  external :: dgemm

  call random_number(a)
  call random_number(b)
  do step = 1, 40
    call dgemm("N", "N", n, n, n, 1d0, a, n, b, n, 0d0, c, n)
  end do
end program
