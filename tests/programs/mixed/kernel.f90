subroutine kernel(callback) bind(c)
  use flopwatch
  implicit none
  interface
    subroutine callback() bind(c)
    end subroutine
  end interface
  call flopwatch_event_begin("Fortran")
  call flopwatch_add_flops(100)
  call callback()
  call flopwatch_event_end("Fortran")
end subroutine
