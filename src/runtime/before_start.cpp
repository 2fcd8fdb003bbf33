#include "runtime/before_start.hpp"

#include <unistd.h>

#include <cstdlib>

#include "ports/gate.hpp"
#include "runtime/boundary.hpp"
#include "runtime/core_options.hpp"
#include "runtime/report_output.hpp"
#include "runtime/run_mode.hpp"
#include "system/earlier_run.hpp"
#include "system/environment.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl {
namespace {

struct SetAside {
  Paths reports;
  pid_t process = getpid();
};

void bring_back_unless_it_ran(int status, void* context) {
  const auto& set_aside = *static_cast<const SetAside*>(context);
  if (status != 0 || (gate::get() & gate::unknown) == 0 || set_aside.process != getpid()) return;
  guarded([&] {
    for (const auto& report : set_aside.reports) bring_earlier_run_back(report);
  });
}

}  // namespace

void prepare_for_failure_before_start() {
  const bool may_be_a_helper =
      run_mode::is_on() && number_in_variable(run_variable::leader) != getpid();
  if (may_be_a_helper || !is_first_rank()) return;
  const Views views = options_in_environment()[option::view];
  if (views.empty()) return;

  static auto* const set_aside = new SetAside;
  for (const View& view : views) {
    if (!view.file.empty() && view.mode == WriteMode::replace)
      set_earlier_run_aside(set_aside->reports.emplace_back(view.file));
  }
  on_exit(bring_back_unless_it_ran, set_aside);
}

}  // namespace flopwatch::impl
