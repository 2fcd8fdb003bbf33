#include "ports/option_list.hpp"

#include "runtime/boundary.hpp"
#include "runtime/options.hpp"

void flopwatch_internal_list_options(flopwatch::impl::TakeOption* take, void* context) {
  using namespace flopwatch::impl;
  guarded([=] {
    for (const OptionSpec* spec : all_options()) {
      take(context, std::string{spec->name}.c_str(), std::string{spec->argument}.c_str(),
           description_of(*spec).c_str());
    }
  });
}
