program app
  use flopwatch
  implicit none
  call flopwatch_init()
  call flopwatch_event_begin("Work")
  call flopwatch_add_flops(1000)
  call flopwatch_event_end("Work")
end program
