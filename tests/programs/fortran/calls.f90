! Uses every call of the module, and stops with a message if one gives the wrong answer.
program calls
  use, intrinsic :: iso_fortran_env, only: int16, int64, real32, real64
  use flopwatch
  implicit none
  character(20), parameter :: padded = "Work"
  type(flopwatch_event) :: work, grouped, never_registered
  type(flopwatch_stage) :: solve, current
  type(flopwatch_class) :: group
  type(flopwatch_counter) :: cells
  type(flopwatch_figures) :: figures
  real(real64) :: amount
  integer :: status

  call flopwatch_init(status)
  call expect(status == FLOPWATCH_OK, "init")
  call expect(flopwatch_is_recording(), "is_recording")
  call check_names()
  call check_work()
  call check_switches()
  call check_threads()
  call check_views()

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine check_names()
    type(flopwatch_event) :: found
    type(flopwatch_counter) :: bare
    work = flopwatch_event_register(padded)
    found = flopwatch_event_find("Work")
    call expect(found%id == work%id, "trailing blanks")
    call expect(len(flopwatch_event_name(work)) == 4, "event_name")
    call expect(flopwatch_event_name(never_registered) == "", "no name")
    group = flopwatch_class_register("Group")
    grouped = flopwatch_event_register_in("Grouped", flopwatch_class_find("Group"))
    solve = flopwatch_stage_register("Solve")
    cells = flopwatch_counter_register("Cells", "cells")
    bare = flopwatch_counter_register("Bare")
    call expect(flopwatch_class_name(group) == "Group", "class_name")
    call expect(flopwatch_stage_name(flopwatch_stage_find("Solve")) == "Solve", "stage_name")
    call expect(flopwatch_counter_name(flopwatch_counter_find("Bare")) == "Bare", "counter_name")
  end subroutine

  subroutine check_work()
    call flopwatch_stage_push(solve)
    current = flopwatch_stage_current()
    call expect(current%id == solve%id, "stage_current")
    call flopwatch_event_begin(work, status)
    call flopwatch_step()
    call flopwatch_add_flops(1)
    call flopwatch_add_flops(10.0_real32)
    call flopwatch_add_flops(100.0_real64)
    call flopwatch_add_flops(5000000000_int64, status=status)
    call flopwatch_counter_add(cells, 7_int16)
    call flopwatch_add_send(8)
    call flopwatch_add_receive(16.0)
    call flopwatch_add_reduction(24_int64)
    call flopwatch_add_gpu_flops(1000)
    call flopwatch_add_gpu_time(0.5)
    call flopwatch_add_copy_to_gpu(3)
    call flopwatch_add_copy_from_gpu(4)
    call flopwatch_event_set_dof(work, 0, 64)
    call flopwatch_event_set_error(work, 7, 2d0)
    call flopwatch_event_end(padded)

    call flopwatch_event_figures(work, FLOPWATCH_CURRENT_STAGE, figures)
    call expect(nint(figures%flops, int64) == 5000001111_int64, "flops")
    call expect(all(nint([figures%sent_bytes, figures%received_bytes, figures%reduction_bytes, figures%dof(0), &
                          figures%errors(7), 2 * figures%gpu_time, figures%bytes_to_gpu, figures%bytes_from_gpu]) &
                    == [8, 16, 24, 64, 2, 1, 3, 4]), "figures")
    call flopwatch_stage_pop()
    call flopwatch_stage_figures(solve, figures)
    call expect(figures%count == 1, "stage_figures")
    call flopwatch_totals_start()
    call flopwatch_totals(figures)
    call expect(nint(figures%sends) == 1, "totals")
    call flopwatch_event_counter(work, FLOPWATCH_ALL_STAGES, cells, amount)
    call expect(nint(amount) == 7, "event_counter")
    call flopwatch_stage_counter(solve, cells, amount)
    call expect(nint(amount) == 7, "stage_counter")

    call flopwatch_event_begin(never_registered, status)
    call expect(status == FLOPWATCH_BAD_HANDLE, "bad handle")
    call expect(flopwatch_status_text(status) == "the handle is not registered", "status_text")
    call flopwatch_add_send("many", status)
    call expect(status == FLOPWATCH_BAD_ARGUMENT, "no number")
  end subroutine

  subroutine check_switches()
    call flopwatch_class_set_active(group, FLOPWATCH_ALL_STAGES, .false.)
    call expect(.not. flopwatch_event_is_active(grouped, solve), "class_set_active")
    call flopwatch_event_set_active(grouped, FLOPWATCH_MAIN_STAGE, .true.)
    call flopwatch_event_mute(grouped, FLOPWATCH_MAIN_STAGE)
    call flopwatch_event_begin(grouped)
    call flopwatch_event_end(grouped)
    call flopwatch_event_unmute(grouped, FLOPWATCH_MAIN_STAGE)
    call flopwatch_stage_push("Solve")
    call flopwatch_pause()
    call flopwatch_event_begin("Paused")
    call flopwatch_event_end("Paused")
    call flopwatch_resume()
    call flopwatch_stage_pop()
    call flopwatch_stage_set_active(solve, .false.)
    call flopwatch_stage_set_visible(solve, .false.)
    call expect(.not. flopwatch_stage_is_active(solve), "stage_set_active")
    call expect(.not. flopwatch_stage_is_visible(solve), "stage_set_visible")
    call flopwatch_timeline_set_active(.true.)
  end subroutine

  subroutine check_threads()
    character(12), parameter :: names(0:1) = [character(12) :: "Even", "NotQuiteEven"]
    integer :: i
    !$omp parallel do num_threads(4)
    do i = 1, 20000
      call flopwatch_event_begin(names(mod(i, 2)))
      call flopwatch_add_flops(2)
      call flopwatch_event_end(names(mod(i, 2)))
    end do
  end subroutine

  subroutine check_views()
    call flopwatch_summary_start()
    call flopwatch_tree_start()
    call flopwatch_set_options("-log_sync")
    call expect(flopwatch_option_is_on("-log_sync"), "set_options")
    call flopwatch_set_metadata("mesh  ", "fine  ")
    print '(a)', "Before the view"
    call flopwatch_view()
    call flopwatch_view_rank(":rank.txt")
    call flopwatch_view_from_options()
    call flopwatch_dump("dump")
    call flopwatch_finish(status)
    call expect(status == FLOPWATCH_OK, "finish")
  end subroutine
end program
