// The programs that `flopwatch run` leaves alone, as FLOPWATCH_SKIP lists them.
#pragma once

#include <string>

namespace flopwatch::impl {

bool is_skipped(const std::string& program);

// A listed program that a run's script has started already has the libraries. With this, it and its
// children go on as if there were no run. Call it before reading any variable of the run.
void leave_run_if_skipped() noexcept;

// Unlike unsetenv, which shells replace, it may be called before a program's constructors.
void hide_variable(const char* name) noexcept;

}  // namespace flopwatch::impl
