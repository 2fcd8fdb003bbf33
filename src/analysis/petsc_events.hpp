// What is known of PETSc's events, by their names.
#pragma once

#include <cstdint>
#include <string_view>

namespace flopwatch::impl {

enum class EventKind : std::uint8_t {
  not_petscs,
  other,
  solver,
  callback,
  set_up,
  factorisation,
  coarsening,  // these two are parts of setting up multigrid
  galerkin_product,
  grid_transfer,
  reduction,  // in these three, ranks wait for each other
  exchange,
  synchronising,
  gpu_copy,
};

struct PetscEvent {
  std::string_view name;  // with a '*' at its end, it stands for all that start so
  EventKind kind;
  // The event that it usually runs inside, if that ran, or else inside that one's; or nothing.
  std::string_view inside;
};

// PETSc indents some names, and a text log loses that.
std::string_view without_indent(std::string_view name);

// For any other name, the kind is `not_petscs`.
const PetscEvent& petsc_event(std::string_view name);

bool waits_for_other_ranks(std::string_view event);

}  // namespace flopwatch::impl
