/* clang-format off */
/* The PerfStubs client for preprocessed Fortran. A handle is eight bytes that the caller saves,
   such as an integer(8). Numbers are converted here, and passed by value. */
#ifndef FLOPWATCH_PERFSTUBS_TIMER_F_H
#define FLOPWATCH_PERFSTUBS_TIMER_F_H

#ifdef PERFSTUBS_OFF
#define PS_CALL(what) continue
#else
#define PS_CALL(what) call what
#endif

#define PERFSTUBS_INITIALIZE() PS_CALL(ps_initialize())
#define PERFSTUBS_FINALIZE() PS_CALL(ps_finalize())
#define PERFSTUBS_REGISTER_THREAD() PS_CALL(ps_register_thread())
#define PERFSTUBS_DUMP_DATA() PS_CALL(ps_dump_data())
#define PERFSTUBS_PAUSE_MEASUREMENT() PS_CALL(ps_pause_measurement())
#define PERFSTUBS_RESUME_MEASUREMENT() PS_CALL(ps_resume_measurement())
#define PERFSTUBS_TIMER_CREATE(t, n) PS_CALL(ps_timer_create_fortran(t,n//CHAR(0)))
#define PERFSTUBS_TIMER_START(t) PS_CALL(ps_timer_start_fortran(t))
#define PERFSTUBS_TIMER_STOP(t) PS_CALL(ps_timer_stop_fortran(t))
#define PERFSTUBS_START_STRING(n) PS_CALL(ps_start_string(n//CHAR(0)))
#define PERFSTUBS_STOP_STRING(n) PS_CALL(ps_stop_string(n//CHAR(0)))
#define PERFSTUBS_STOP_CURRENT() PS_CALL(ps_stop_current())
#define PERFSTUBS_SET_PARAMETER(n, v) PS_CALL(ps_set_parameter(n//CHAR(0),%VAL(INT(v,8))))
#define PERFSTUBS_DYNAMIC_PHASE_START(n, i) PS_CALL(ps_dynamic_phase_start(n//CHAR(0),%VAL(INT(i,4))))
#define PERFSTUBS_DYNAMIC_PHASE_STOP(n, i) PS_CALL(ps_dynamic_phase_stop(n//CHAR(0),%VAL(INT(i,4))))
#define PERFSTUBS_CREATE_COUNTER(c, n) PS_CALL(ps_create_counter_fortran(c,n//CHAR(0)))
#define PERFSTUBS_SAMPLE_COUNTER(c, v) PS_CALL(ps_sample_counter_fortran(c,%VAL(REAL(v,8))))
#define PERFSTUBS_METADATA(n, v) PS_CALL(ps_set_metadata(n//CHAR(0),v//CHAR(0)))

#endif
