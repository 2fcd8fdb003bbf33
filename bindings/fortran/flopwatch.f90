! flopwatch for Fortran. The calls have the names and the meaning of those in flopwatch.h.
!
!   type(flopwatch_event) :: mat_mult
!   mat_mult = flopwatch_event_register("MatMult")
!   call flopwatch_event_begin(mat_mult)
!   call flopwatch_add_flops(2 * nonzeros)
!   call flopwatch_event_end(mat_mult)
!
! Trailing blanks are no part of a name. Every subroutine takes an optional last argument, `status`.
! This is standard Fortran 2018: another compiler can build it, and link the same libraries.
module flopwatch
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: output_unit
  implicit none
  private

  ! `id` is the C handle, which is -1 until registered.
  type, bind(c), public :: flopwatch_event
    integer(c_int32_t) :: id = -1
  end type
  type, bind(c), public :: flopwatch_stage
    integer(c_int32_t) :: id = -1
  end type
  type, bind(c), public :: flopwatch_class
    integer(c_int32_t) :: id = -1
  end type
  type, bind(c), public :: flopwatch_counter
    integer(c_int32_t) :: id = -1
  end type

  type, bind(c), public :: flopwatch_figures
    integer(c_int64_t) :: count, open
    real(c_double) :: time, thread_time, mpi_time, flops
    real(c_double) :: sends, sent_bytes, receives, received_bytes, reductions, reduction_bytes
    real(c_double) :: sync_time, heap_change, passing_memory, peak_rise, resident_change
    real(c_double) :: dof(0:7), errors(0:7)
    real(c_double) :: gpu_flops, gpu_time, copies_to_gpu, bytes_to_gpu, copies_from_gpu, bytes_from_gpu
    real(c_double) :: reserved(25)
  end type

  type(flopwatch_stage), parameter, public :: FLOPWATCH_MAIN_STAGE = flopwatch_stage(0), &
    FLOPWATCH_CURRENT_STAGE = flopwatch_stage(-2), FLOPWATCH_ALL_STAGES = flopwatch_stage(-3)
  integer, parameter, public :: FLOPWATCH_INVALID = -1
  integer, parameter, public :: FLOPWATCH_OK = 0, FLOPWATCH_BAD_HANDLE = 1, FLOPWATCH_BAD_ARGUMENT = 2, &
    FLOPWATCH_UNMATCHED = 3, FLOPWATCH_OVER_LIMIT = 4, FLOPWATCH_NOT_RECORDING = 5, &
    FLOPWATCH_CANNOT_WRITE = 6, FLOPWATCH_FAILED = 7, FLOPWATCH_UNAVAILABLE = 8

  public :: flopwatch_init, flopwatch_event_begin, flopwatch_event_end, flopwatch_add_flops
  public :: flopwatch_stage_push, flopwatch_set_options, flopwatch_option_is_on, flopwatch_summary_start
  public :: flopwatch_tree_start, flopwatch_totals_start, flopwatch_set_metadata, flopwatch_is_recording
  public :: flopwatch_view, flopwatch_view_rank, flopwatch_view_from_options, flopwatch_dump
  public :: flopwatch_finish, flopwatch_status_text, flopwatch_event_register, flopwatch_event_register_in
  public :: flopwatch_stage_register, flopwatch_class_register, flopwatch_counter_register
  public :: flopwatch_event_find, flopwatch_stage_find, flopwatch_class_find, flopwatch_counter_find
  public :: flopwatch_event_name, flopwatch_stage_name, flopwatch_class_name, flopwatch_counter_name
  public :: flopwatch_stage_pop, flopwatch_stage_current, flopwatch_counter_add, flopwatch_add_send
  public :: flopwatch_add_receive, flopwatch_add_reduction, flopwatch_add_copy_to_gpu
  public :: flopwatch_add_copy_from_gpu, flopwatch_add_gpu_flops, flopwatch_add_gpu_time
  public :: flopwatch_event_set_dof, flopwatch_event_set_error, flopwatch_event_set_active
  public :: flopwatch_class_set_active, flopwatch_event_is_active, flopwatch_stage_set_active
  public :: flopwatch_stage_is_active, flopwatch_stage_set_visible, flopwatch_stage_is_visible
  public :: flopwatch_event_mute, flopwatch_event_unmute, flopwatch_pause, flopwatch_resume
  public :: flopwatch_step
  public :: flopwatch_timeline_set_active, flopwatch_event_figures, flopwatch_stage_figures
  public :: flopwatch_totals, flopwatch_event_counter, flopwatch_stage_counter

  ! The hot calls go straight to glue.c. A procedure here would add a call to each.
  interface flopwatch_event_begin
    subroutine begin_by_handle(event, status) bind(c, name="flopwatch_fortran_begin")
      import
      type(flopwatch_event), intent(in) :: event
      integer(c_int), intent(out), optional :: status
    end subroutine
    module procedure begin_by_name
  end interface

  interface flopwatch_event_end
    subroutine end_by_handle(event, status) bind(c, name="flopwatch_fortran_end")
      import
      type(flopwatch_event), intent(in) :: event
      integer(c_int), intent(out), optional :: status
    end subroutine
    module procedure end_by_name
  end interface

  interface flopwatch_add_flops
    subroutine add_double_flops(flops, status) bind(c, name="flopwatch_fortran_add_flops")
      import
      real(c_double), value :: flops
      integer(c_int), intent(out), optional :: status
    end subroutine
    module procedure add_single_flops, add_long_flops, add_integer_flops
  end interface

  interface flopwatch_stage_push
    module procedure push_by_handle, push_by_name
  end interface

  ! The C calls, by their shapes.
  abstract interface
    integer(c_int) function of_nothing() bind(c)
      import
    end function
    integer(c_int) function of_number(number) bind(c)
      import
      integer(c_int), value :: number
    end function
    integer(c_int) function of_two_numbers(first, second) bind(c)
      import
      integer(c_int), value :: first, second
    end function
    integer(c_int) function of_three_numbers(first, second, third) bind(c)
      import
      integer(c_int), value :: first, second, third
    end function
    integer(c_int) function of_amount(amount) bind(c)
      import
      real(c_double), value :: amount
    end function
    integer(c_int) function of_note(event, slot, amount) bind(c)
      import
      integer(c_int), value :: event, slot
      real(c_double), value :: amount
    end function
    integer(c_int) function of_text(text) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function of_two_texts(first, second) bind(c)
      import
      character(kind=c_char), intent(in) :: first(*), second(*)
    end function
    type(c_ptr) function text_of_number(number) bind(c)
      import
      integer(c_int), value :: number
    end function
  end interface

  procedure(of_amount), bind(c, name="flopwatch_add_send") :: call_add_send
  procedure(of_amount), bind(c, name="flopwatch_add_receive") :: call_add_receive
  procedure(of_amount), bind(c, name="flopwatch_add_reduction") :: call_add_reduction
  procedure(of_amount), bind(c, name="flopwatch_add_copy_to_gpu") :: call_add_copy_to_gpu
  procedure(of_amount), bind(c, name="flopwatch_add_copy_from_gpu") :: call_add_copy_from_gpu
  procedure(of_amount), bind(c, name="flopwatch_add_gpu_flops") :: call_add_gpu_flops
  procedure(of_amount), bind(c, name="flopwatch_add_gpu_time") :: call_add_gpu_time
  procedure(of_note), bind(c, name="flopwatch_event_set_dof") :: call_event_set_dof
  procedure(of_note), bind(c, name="flopwatch_event_set_error") :: call_event_set_error
  procedure(of_nothing), bind(c, name="flopwatch_summary_start") :: call_summary_start
  procedure(of_nothing), bind(c, name="flopwatch_tree_start") :: call_tree_start
  procedure(of_nothing), bind(c, name="flopwatch_totals_start") :: call_totals_start
  procedure(of_nothing), bind(c, name="flopwatch_is_recording") :: call_is_recording
  procedure(of_nothing), bind(c, name="flopwatch_view_from_options") :: call_view_from_options
  procedure(of_nothing), bind(c, name="flopwatch_finish") :: call_finish
  procedure(of_nothing), bind(c, name="flopwatch_stage_pop") :: call_stage_pop
  procedure(of_nothing), bind(c, name="flopwatch_stage_current") :: call_stage_current
  procedure(of_nothing), bind(c, name="flopwatch_pause") :: call_pause
  procedure(of_nothing), bind(c, name="flopwatch_resume") :: call_resume
  procedure(of_nothing), bind(c, name="flopwatch_step") :: call_step
  procedure(of_number), bind(c, name="flopwatch_stage_push") :: call_stage_push
  procedure(of_number), bind(c, name="flopwatch_stage_is_active") :: call_stage_is_active
  procedure(of_number), bind(c, name="flopwatch_stage_is_visible") :: call_stage_is_visible
  procedure(of_number), bind(c, name="flopwatch_timeline_set_active") :: call_timeline_set_active
  procedure(of_text), bind(c, name="flopwatch_set_options") :: call_set_options
  procedure(of_text), bind(c, name="flopwatch_option_is_on") :: call_option_is_on
  procedure(of_text), bind(c, name="flopwatch_view") :: call_view
  procedure(of_text), bind(c, name="flopwatch_view_rank") :: call_view_rank
  procedure(of_text), bind(c, name="flopwatch_dump") :: call_dump
  procedure(of_text), bind(c, name="flopwatch_event_register") :: call_event_register
  procedure(of_text), bind(c, name="flopwatch_stage_register") :: call_stage_register
  procedure(of_text), bind(c, name="flopwatch_class_register") :: call_class_register
  procedure(of_text), bind(c, name="flopwatch_event_find") :: call_event_find
  procedure(of_text), bind(c, name="flopwatch_stage_find") :: call_stage_find
  procedure(of_text), bind(c, name="flopwatch_class_find") :: call_class_find
  procedure(of_text), bind(c, name="flopwatch_counter_find") :: call_counter_find
  procedure(of_three_numbers), bind(c, name="flopwatch_event_set_active") :: call_event_set_active
  procedure(of_three_numbers), bind(c, name="flopwatch_class_set_active") :: call_class_set_active
  procedure(of_two_numbers), bind(c, name="flopwatch_event_is_active") :: call_event_is_active
  procedure(of_two_numbers), bind(c, name="flopwatch_stage_set_active") :: call_stage_set_active
  procedure(of_two_numbers), bind(c, name="flopwatch_stage_set_visible") :: call_stage_set_visible
  procedure(of_two_numbers), bind(c, name="flopwatch_event_mute") :: call_event_mute
  procedure(of_two_numbers), bind(c, name="flopwatch_event_unmute") :: call_event_unmute
  procedure(of_two_texts), bind(c, name="flopwatch_set_metadata") :: call_set_metadata
  procedure(of_two_texts), bind(c, name="flopwatch_counter_register") :: call_counter_register
  procedure(text_of_number), bind(c, name="flopwatch_status_text") :: call_status_text
  procedure(text_of_number), bind(c, name="flopwatch_event_name") :: call_event_name
  procedure(text_of_number), bind(c, name="flopwatch_stage_name") :: call_stage_name
  procedure(text_of_number), bind(c, name="flopwatch_class_name") :: call_class_name
  procedure(text_of_number), bind(c, name="flopwatch_counter_name") :: call_counter_name

  interface
    integer(c_int) function call_init(argc, argv) bind(c, name="flopwatch_init")
      import
      integer(c_int), value :: argc
      type(c_ptr), intent(in) :: argv(*)
    end function
    integer(c_int) function call_event_register_in(name, group) bind(c, name="flopwatch_event_register_in")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: group
    end function
    integer(c_int) function call_counter_add(counter, amount) bind(c, name="flopwatch_counter_add")
      import
      integer(c_int), value :: counter
      real(c_double), value :: amount
    end function
    integer(c_int) function call_event_figures(event, stage, figures) bind(c, name="flopwatch_event_figures")
      import
      integer(c_int), value :: event, stage
      type(flopwatch_figures), intent(out) :: figures
    end function
    integer(c_int) function call_stage_figures(stage, figures) bind(c, name="flopwatch_stage_figures")
      import
      integer(c_int), value :: stage
      type(flopwatch_figures), intent(out) :: figures
    end function
    integer(c_int) function call_totals(figures) bind(c, name="flopwatch_totals")
      import
      type(flopwatch_figures), intent(out) :: figures
    end function
    integer(c_int) function call_event_counter(event, stage, counter, amount) bind(c, name="flopwatch_event_counter")
      import
      integer(c_int), value :: event, stage, counter
      real(c_double), intent(out) :: amount
    end function
    integer(c_int) function call_stage_counter(stage, counter, amount) bind(c, name="flopwatch_stage_counter")
      import
      integer(c_int), value :: stage, counter
      real(c_double), intent(out) :: amount
    end function
    integer(c_size_t) function strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! ---- Between the languages ----

  subroutine tell(outcome, status)
    integer(c_int), intent(in) :: outcome
    integer(c_int), intent(out), optional :: status
    if (present(status)) status = outcome
  end subroutine

  ! Its length is not deferred, since GNU Fortran keeps that where all threads share it.
  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, kind=c_char) :: c_text
    c_text(:len(c_text) - 1) = text
    c_text(len(c_text):) = c_null_char
  end function

  subroutine copy_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    if (c_associated(address)) then
      call c_f_pointer(address, letters, [strlen(address)])
      allocate (character(size(letters)) :: text)
      text(:) = transfer(letters, text)
    else
      text = ""
    end if
  end subroutine

  ! What is no number becomes negative, and so is refused with a warning.
  pure real(c_double) function as_double(amount)
    class(*), intent(in) :: amount
    select type (amount)
    type is (real(c_double)); as_double = amount
    type is (real(c_float)); as_double = real(amount, c_double)
    type is (integer(c_int64_t)); as_double = real(amount, c_double)
    type is (integer(c_int32_t)); as_double = real(amount, c_double)
    type is (integer(c_int16_t)); as_double = real(amount, c_double)
    class default; as_double = transfer(-1_c_int64_t, as_double) ! not a number
    end select
  end function

  pure integer(c_int) function as_flag(on)
    logical, intent(in) :: on
    as_flag = merge(1_c_int, 0_c_int, on)
  end function

  ! Fortran has a buffer of its own, whose lines would otherwise come after the report.
  subroutine flush_output()
    integer :: ignored
    flush (output_unit, iostat=ignored)
  end subroutine

  ! ---- Starting, viewing and finishing ----

  ! Takes the -log_* options from the command line.
  subroutine flopwatch_init(status)
    integer(c_int), intent(out), optional :: status
    character(:), allocatable :: word
    character(kind=c_char), allocatable, target :: letters(:)
    type(c_ptr) :: argv(0:command_argument_count())
    integer :: starts(0:size(argv)), last, i
    last = size(argv) - 1
    starts(0) = 1
    do i = 0, last
      call get_command_argument(i, length=starts(i + 1))
      starts(i + 1) = starts(i) + starts(i + 1) + 1
    end do
    allocate (letters(starts(last + 1)))
    do i = 0, last
      word = repeat(" ", starts(i + 1) - starts(i) - 1)
      if (len(word) > 0) call get_command_argument(i, word)
      letters(starts(i):starts(i + 1) - 1) = transfer(word//c_null_char, letters)
      argv(i) = c_loc(letters(starts(i)))
    end do
    call tell(call_init(int(size(argv), c_int), argv), status)
  end subroutine

  subroutine flopwatch_set_options(options, status)
    character(*), intent(in) :: options
    integer(c_int), intent(out), optional :: status
    call tell(call_set_options(c_text(options)), status)
  end subroutine

  logical function flopwatch_option_is_on(name)
    character(*), intent(in) :: name
    flopwatch_option_is_on = call_option_is_on(c_text(name)) /= 0
  end function

  subroutine flopwatch_summary_start(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_summary_start(), status)
  end subroutine

  subroutine flopwatch_tree_start(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_tree_start(), status)
  end subroutine

  subroutine flopwatch_totals_start(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_totals_start(), status)
  end subroutine

  subroutine flopwatch_set_metadata(key, value, status)
    character(*), intent(in) :: key, value
    integer(c_int), intent(out), optional :: status
    call tell(call_set_metadata(c_text(key), c_text(value)), status)
  end subroutine

  logical function flopwatch_is_recording()
    flopwatch_is_recording = call_is_recording() /= 0
  end function

  subroutine flopwatch_view(spec, status)
    character(*), intent(in), optional :: spec
    integer(c_int), intent(out), optional :: status
    call flush_output()
    if (present(spec)) call tell(call_view(c_text(spec)), status)
    if (.not. present(spec)) call tell(call_view(c_null_char), status)
  end subroutine

  subroutine flopwatch_view_rank(spec, status)
    character(*), intent(in), optional :: spec
    integer(c_int), intent(out), optional :: status
    call flush_output()
    if (present(spec)) call tell(call_view_rank(c_text(spec)), status)
    if (.not. present(spec)) call tell(call_view_rank(c_null_char), status)
  end subroutine

  subroutine flopwatch_view_from_options(status)
    integer(c_int), intent(out), optional :: status
    call flush_output()
    call tell(call_view_from_options(), status)
  end subroutine

  subroutine flopwatch_dump(name, status)
    character(*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    call tell(call_dump(c_text(name)), status)
  end subroutine

  subroutine flopwatch_finish(status)
    integer(c_int), intent(out), optional :: status
    call flush_output()
    call tell(call_finish(), status)
  end subroutine

  function flopwatch_status_text(status) result(text)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: text
    call copy_text(call_status_text(status), text)
  end function

  ! ---- Names ----

  type(flopwatch_event) function flopwatch_event_register(name) result(event)
    character(*), intent(in) :: name
    event%id = call_event_register(c_text(name))
  end function

  type(flopwatch_event) function flopwatch_event_register_in(name, group) result(event)
    character(*), intent(in) :: name
    type(flopwatch_class), intent(in) :: group
    event%id = call_event_register_in(c_text(name), group%id)
  end function

  type(flopwatch_stage) function flopwatch_stage_register(name) result(stage)
    character(*), intent(in) :: name
    stage%id = call_stage_register(c_text(name))
  end function

  type(flopwatch_class) function flopwatch_class_register(name) result(group)
    character(*), intent(in) :: name
    group%id = call_class_register(c_text(name))
  end function

  type(flopwatch_counter) function flopwatch_counter_register(name, unit) result(counter)
    character(*), intent(in) :: name
    character(*), intent(in), optional :: unit
    if (present(unit)) counter%id = call_counter_register(c_text(name), c_text(unit))
    if (.not. present(unit)) counter%id = call_counter_register(c_text(name), c_null_char)
  end function

  type(flopwatch_event) function flopwatch_event_find(name) result(event)
    character(*), intent(in) :: name
    event%id = call_event_find(c_text(name))
  end function

  type(flopwatch_stage) function flopwatch_stage_find(name) result(stage)
    character(*), intent(in) :: name
    stage%id = call_stage_find(c_text(name))
  end function

  type(flopwatch_class) function flopwatch_class_find(name) result(group)
    character(*), intent(in) :: name
    group%id = call_class_find(c_text(name))
  end function

  type(flopwatch_counter) function flopwatch_counter_find(name) result(counter)
    character(*), intent(in) :: name
    counter%id = call_counter_find(c_text(name))
  end function

  function flopwatch_event_name(event) result(text)
    type(flopwatch_event), intent(in) :: event
    character(:), allocatable :: text
    call copy_text(call_event_name(event%id), text)
  end function

  function flopwatch_stage_name(stage) result(text)
    type(flopwatch_stage), intent(in) :: stage
    character(:), allocatable :: text
    call copy_text(call_stage_name(stage%id), text)
  end function

  function flopwatch_class_name(group) result(text)
    type(flopwatch_class), intent(in) :: group
    character(:), allocatable :: text
    call copy_text(call_class_name(group%id), text)
  end function

  function flopwatch_counter_name(counter) result(text)
    type(flopwatch_counter), intent(in) :: counter
    character(:), allocatable :: text
    call copy_text(call_counter_name(counter%id), text)
  end function

  ! ---- Recording ----

  subroutine begin_by_name(name, status)
    character(*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    call begin_by_handle(flopwatch_event_register(name), status)
  end subroutine

  subroutine end_by_name(name, status)
    character(*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    call end_by_handle(flopwatch_event_register(name), status)
  end subroutine

  subroutine push_by_handle(stage, status)
    type(flopwatch_stage), intent(in) :: stage
    integer(c_int), intent(out), optional :: status
    call tell(call_stage_push(stage%id), status)
  end subroutine

  subroutine push_by_name(name, status)
    character(*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    call push_by_handle(flopwatch_stage_register(name), status)
  end subroutine

  subroutine flopwatch_stage_pop(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_stage_pop(), status)
  end subroutine

  type(flopwatch_stage) function flopwatch_stage_current() result(stage)
    stage%id = call_stage_current()
  end function

  subroutine add_single_flops(flops, status)
    real(c_float), intent(in) :: flops
    integer(c_int), intent(out), optional :: status
    call add_double_flops(real(flops, c_double), status)
  end subroutine

  subroutine add_long_flops(flops, status)
    integer(c_int64_t), intent(in) :: flops
    integer(c_int), intent(out), optional :: status
    call add_double_flops(real(flops, c_double), status)
  end subroutine

  subroutine add_integer_flops(flops, status)
    integer(c_int32_t), intent(in) :: flops
    integer(c_int), intent(out), optional :: status
    call add_double_flops(real(flops, c_double), status)
  end subroutine

  subroutine flopwatch_counter_add(counter, amount, status)
    type(flopwatch_counter), intent(in) :: counter
    class(*), intent(in) :: amount
    integer(c_int), intent(out), optional :: status
    call tell(call_counter_add(counter%id, as_double(amount)), status)
  end subroutine

  subroutine flopwatch_add_send(bytes, status)
    class(*), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    call tell(call_add_send(as_double(bytes)), status)
  end subroutine

  subroutine flopwatch_add_receive(bytes, status)
    class(*), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    call tell(call_add_receive(as_double(bytes)), status)
  end subroutine

  subroutine flopwatch_add_reduction(bytes, status)
    class(*), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    call tell(call_add_reduction(as_double(bytes)), status)
  end subroutine

  subroutine flopwatch_add_copy_to_gpu(bytes, status)
    class(*), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    call tell(call_add_copy_to_gpu(as_double(bytes)), status)
  end subroutine

  subroutine flopwatch_add_copy_from_gpu(bytes, status)
    class(*), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    call tell(call_add_copy_from_gpu(as_double(bytes)), status)
  end subroutine

  subroutine flopwatch_add_gpu_flops(flops, status)
    class(*), intent(in) :: flops
    integer(c_int), intent(out), optional :: status
    call tell(call_add_gpu_flops(as_double(flops)), status)
  end subroutine

  subroutine flopwatch_add_gpu_time(seconds, status)
    class(*), intent(in) :: seconds
    integer(c_int), intent(out), optional :: status
    call tell(call_add_gpu_time(as_double(seconds)), status)
  end subroutine

  subroutine flopwatch_event_set_dof(event, slot, dof, status)
    type(flopwatch_event), intent(in) :: event
    integer, intent(in) :: slot
    class(*), intent(in) :: dof
    integer(c_int), intent(out), optional :: status
    call tell(call_event_set_dof(event%id, int(slot, c_int), as_double(dof)), status)
  end subroutine

  subroutine flopwatch_event_set_error(event, slot, error, status)
    type(flopwatch_event), intent(in) :: event
    integer, intent(in) :: slot
    class(*), intent(in) :: error
    integer(c_int), intent(out), optional :: status
    call tell(call_event_set_error(event%id, int(slot, c_int), as_double(error)), status)
  end subroutine

  ! ---- Switches ----

  subroutine flopwatch_event_set_active(event, stage, active, status)
    type(flopwatch_event), intent(in) :: event
    type(flopwatch_stage), intent(in) :: stage
    logical, intent(in) :: active
    integer(c_int), intent(out), optional :: status
    call tell(call_event_set_active(event%id, stage%id, as_flag(active)), status)
  end subroutine

  subroutine flopwatch_class_set_active(group, stage, active, status)
    type(flopwatch_class), intent(in) :: group
    type(flopwatch_stage), intent(in) :: stage
    logical, intent(in) :: active
    integer(c_int), intent(out), optional :: status
    call tell(call_class_set_active(group%id, stage%id, as_flag(active)), status)
  end subroutine

  logical function flopwatch_event_is_active(event, stage)
    type(flopwatch_event), intent(in) :: event
    type(flopwatch_stage), intent(in) :: stage
    flopwatch_event_is_active = call_event_is_active(event%id, stage%id) /= 0
  end function

  subroutine flopwatch_stage_set_active(stage, active, status)
    type(flopwatch_stage), intent(in) :: stage
    logical, intent(in) :: active
    integer(c_int), intent(out), optional :: status
    call tell(call_stage_set_active(stage%id, as_flag(active)), status)
  end subroutine

  logical function flopwatch_stage_is_active(stage)
    type(flopwatch_stage), intent(in) :: stage
    flopwatch_stage_is_active = call_stage_is_active(stage%id) /= 0
  end function

  subroutine flopwatch_stage_set_visible(stage, visible, status)
    type(flopwatch_stage), intent(in) :: stage
    logical, intent(in) :: visible
    integer(c_int), intent(out), optional :: status
    call tell(call_stage_set_visible(stage%id, as_flag(visible)), status)
  end subroutine

  logical function flopwatch_stage_is_visible(stage)
    type(flopwatch_stage), intent(in) :: stage
    flopwatch_stage_is_visible = call_stage_is_visible(stage%id) /= 0
  end function

  subroutine flopwatch_event_mute(event, stage, status)
    type(flopwatch_event), intent(in) :: event
    type(flopwatch_stage), intent(in) :: stage
    integer(c_int), intent(out), optional :: status
    call tell(call_event_mute(event%id, stage%id), status)
  end subroutine

  subroutine flopwatch_event_unmute(event, stage, status)
    type(flopwatch_event), intent(in) :: event
    type(flopwatch_stage), intent(in) :: stage
    integer(c_int), intent(out), optional :: status
    call tell(call_event_unmute(event%id, stage%id), status)
  end subroutine

  subroutine flopwatch_step(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_step(), status)
  end subroutine

  subroutine flopwatch_pause(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_pause(), status)
  end subroutine

  subroutine flopwatch_resume(status)
    integer(c_int), intent(out), optional :: status
    call tell(call_resume(), status)
  end subroutine

  subroutine flopwatch_timeline_set_active(active, status)
    logical, intent(in) :: active
    integer(c_int), intent(out), optional :: status
    call tell(call_timeline_set_active(as_flag(active)), status)
  end subroutine

  ! ---- This rank's figures so far ----

  subroutine flopwatch_event_figures(event, stage, figures, status)
    type(flopwatch_event), intent(in) :: event
    type(flopwatch_stage), intent(in) :: stage
    type(flopwatch_figures), intent(out) :: figures
    integer(c_int), intent(out), optional :: status
    call tell(call_event_figures(event%id, stage%id, figures), status)
  end subroutine

  subroutine flopwatch_stage_figures(stage, figures, status)
    type(flopwatch_stage), intent(in) :: stage
    type(flopwatch_figures), intent(out) :: figures
    integer(c_int), intent(out), optional :: status
    call tell(call_stage_figures(stage%id, figures), status)
  end subroutine

  subroutine flopwatch_totals(figures, status)
    type(flopwatch_figures), intent(out) :: figures
    integer(c_int), intent(out), optional :: status
    call tell(call_totals(figures), status)
  end subroutine

  subroutine flopwatch_event_counter(event, stage, counter, amount, status)
    type(flopwatch_event), intent(in) :: event
    type(flopwatch_stage), intent(in) :: stage
    type(flopwatch_counter), intent(in) :: counter
    real(c_double), intent(out) :: amount
    integer(c_int), intent(out), optional :: status
    call tell(call_event_counter(event%id, stage%id, counter%id, amount), status)
  end subroutine

  subroutine flopwatch_stage_counter(stage, counter, amount, status)
    type(flopwatch_stage), intent(in) :: stage
    type(flopwatch_counter), intent(in) :: counter
    real(c_double), intent(out) :: amount
    integer(c_int), intent(out), optional :: status
    call tell(call_stage_counter(stage%id, counter%id, amount), status)
  end subroutine

end module
