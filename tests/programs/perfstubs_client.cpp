// Uses PerfStubs alone. Its first argument names the scenario.
#include <perfstubs_api/timer.h>

#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

// These are in no namespace, because compilers spell the anonymous one differently.
static void scoped() { PERFSTUBS_SCOPED_TIMER("Scoped"); }

static void every_macro() {
  PERFSTUBS_METADATA("mesh", "fine");
  PERFSTUBS_DYNAMIC_PHASE_START("Step", 7);
  for (const double value : {-1.0, 5.0}) {
    PERFSTUBS_TIMER_START(timer, "Loop");
    PERFSTUBS_SAMPLE_COUNTER("Queue", value);
    PERFSTUBS_TIMER_STOP(timer);
  }
  PERFSTUBS_DYNAMIC_PHASE_STOP("Step", 7);
  PERFSTUBS_SAMPLE_COUNTER_SIMPLE("Queue", 2);
  PERFSTUBS_SET_PARAMETER("Size", 5'000'000'000);
  PERFSTUBS_START_STRING("One");
  PERFSTUBS_START_STRING("Two");
  PERFSTUBS_STOP_STRING("One");
  PERFSTUBS_STOP_CURRENT();
  std::thread{scoped}.join();
  PERFSTUBS_PAUSE_MEASUREMENT();
  scoped();
  PERFSTUBS_RESUME_MEASUREMENT();
#line 1 "file.cpp"
  PERFSTUBS_TIMER_START_FUNC(here);
  PERFSTUBS_TIMER_STOP_FUNC(here);
}

namespace {

void queries() {
  every_macro();
  ps_tool_timer_data_t timers{};
  ps_get_timer_data_(&timers, 1);
  std::printf("of another tool: %u\n", timers.num_timers);
  ps_get_timer_data_(&timers);
  const double* values = timers.values;
  for (unsigned timer = 0; timer < timers.num_timers; ++timer) {
    for (unsigned thread = 0; thread < timers.num_threads; ++thread, values += timers.num_metrics) {
      if (values[0] > 0 && values[1] >= 0)
        std::printf("timer %s on %u: %g\n", timers.timer_names[timer], thread, values[0]);
    }
  }
  ps_free_timer_data_(&timers, 0);

  ps_tool_counter_data_t counters{};
  ps_get_counter_data_(&counters);
  for (unsigned i = 0; i < counters.num_counters * counters.num_threads; ++i) {
    std::printf("counter %s: %g %g %g %g %g\n", counters.counter_names[i / counters.num_threads],
                counters.num_samples[i], counters.value_total[i], counters.value_min[i],
                counters.value_max[i], counters.value_sumsqr[i]);
  }
  ps_free_counter_data_(&counters);

  ps_tool_metadata_t metadata{};
  ps_get_metadata_(&metadata);
  for (unsigned i = 0; i < metadata.num_values; ++i)
    std::printf("metadata %s: %s\n", metadata.names[i], metadata.values[i]);
  ps_free_metadata_(&metadata);
}

void mistakes() {
  PERFSTUBS_STOP_CURRENT();
  PERFSTUBS_STOP_STRING("Stray");
  PERFSTUBS_DYNAMIC_PHASE_STOP("Stray", 0);
  PERFSTUBS_SAMPLE_COUNTER("Odd", std::nan(""));
  ps_timer_start_(ps_timer_create_(nullptr));
  PERFSTUBS_METADATA("key", nullptr);
  scoped();
}

void overlapping_phases() {
  PERFSTUBS_DYNAMIC_PHASE_START("P", 0);
  PERFSTUBS_DYNAMIC_PHASE_START("Q", 0);
  PERFSTUBS_DYNAMIC_PHASE_STOP("P", 0);
  scoped();
  PERFSTUBS_DYNAMIC_PHASE_STOP("Q", 0);
  scoped();
}

void many_phases() {
  PERFSTUBS_PAUSE_MEASUREMENT();
  for (int step = -200; step < 20'000; ++step) {
    if (step == 0) ps_resume_measurement_();
    PERFSTUBS_DYNAMIC_PHASE_START("Step", step);
    scoped();
    PERFSTUBS_DYNAMIC_PHASE_STOP("Step", step);
  }
}

void across_a_pause() {
  PERFSTUBS_START_STRING("Before");
  PERFSTUBS_PAUSE_MEASUREMENT();
  PERFSTUBS_PAUSE_MEASUREMENT();
  PERFSTUBS_STOP_STRING("Before");
  PERFSTUBS_START_STRING("During");
  PERFSTUBS_RESUME_MEASUREMENT();
  PERFSTUBS_STOP_STRING("During");
  scoped();
}

void again() {
  scoped();
  PERFSTUBS_INITIALIZE();
  PERFSTUBS_FINALIZE();
  scoped();
  PERFSTUBS_INITIALIZE();
  scoped();
}

void dump_and_die() {
  scoped();
  PERFSTUBS_DUMP_DATA();
  std::fflush(stdout);
  std::_Exit(0);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> scenarios{{"every_macro", every_macro},
                                                    {"queries", queries},
                                                    {"mistakes", mistakes},
                                                    {"overlapping_phases", overlapping_phases},
                                                    {"many_phases", many_phases},
                                                    {"across_a_pause", across_a_pause},
                                                    {"again", again},
                                                    {"dump_and_die", dump_and_die}};
  scoped();  // too early to count, and must not spoil its timer
  PERFSTUBS_INITIALIZE();
  scenarios.at(argv[1])();
  PERFSTUBS_FINALIZE();
  return perfstubs_initialized;
}
