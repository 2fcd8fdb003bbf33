// The part of a profile that says who ran what.
#pragma once

#include "profile/profile.hpp"
#include "runtime/options.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl {

// Without the program's name.
Words process_arguments();

bool on_main_thread();
// The same with no system call but the first time, and so wrong after a fork by another thread.
inline bool started_as_main_thread() noexcept {
  enum class Answer : char { none, no, yes };
  static constinit thread_local Answer answer = Answer::none;
  if (answer == Answer::none) answer = on_main_thread() ? Answer::yes : Answer::no;
  return answer == Answer::yes;
}
bool has_several_copies_of_flopwatch();

// Fills in the program, machine, user, date and version.
void describe_process(Run& run);

}  // namespace flopwatch::impl
