// What the kernel says of this process. Whatever it does not give is unknown.
#pragma once

#include <string>
#include <vector>

#include "profile/hosts.hpp"

namespace flopwatch::impl::kernel {

// In seconds, since the process started.
struct Usage {
  double elapsed = 0;
  double cpu = 0;  // of all threads
  double main_cpu = 0;
  double main_no_core = 0;

  Usage operator-(const Usage& before) const {
    return {elapsed - before.elapsed, cpu - before.cpu, main_cpu - before.main_cpu,
            main_no_core - before.main_no_core};
  }
};
Usage usage();

struct Thread {
  bool is_main = false;
  double cpu = 0;
  double no_core = 0;
  std::string cpus;
};
// Those that have not ended.
std::vector<Thread> threads();

double peak_resident();
double memory_of_host();
// Empty if the processor does not say.
std::string processor_model();

// The tightest of the control groups that the process is in. The arguments are the texts of
// /proc/self/cgroup and /proc/self/mountinfo.
struct Limits {
  Allowance cores;
  Allowance memory;
};
Limits limits_of(const std::string& groups, const std::string& mounts);

}  // namespace flopwatch::impl::kernel
