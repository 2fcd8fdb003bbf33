! What a begin and an end cost from Fortran, timed as in timing.h.
program pairs
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use flopwatch
  implicit none
  integer, parameter :: repeats = 16000, samples = 31
  type(flopwatch_event) :: event

  call flopwatch_init()
  event = flopwatch_event_register("Event")
  call print_best("one_event", by_handle)
  call print_best("by_name", by_name)

contains

  subroutine by_handle()
    integer :: i
    do i = 1, repeats
      call flopwatch_event_begin(event)
      call flopwatch_event_end(event)
    end do
  end subroutine

  subroutine by_name()
    integer :: i
    do i = 1, repeats
      call flopwatch_event_begin("Event")
      call flopwatch_event_end("Event")
    end do
  end subroutine

  subroutine print_best(name, loop)
    character(*), intent(in) :: name
    procedure(by_handle) :: loop
    integer(int64) :: start, finish, rate, best
    integer :: i
    best = huge(best)
    do i = 1, samples
      call system_clock(start, rate)
      call loop()
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    print '("bench ", a, f12.4)', name, 1e9_real64 * best / rate / repeats
  end subroutine
end program
