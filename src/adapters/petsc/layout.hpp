// Finds the two private fields of PETSc's that the bridge needs. Their places depend on the header
// that starts each object, which changes with the release and the configure options.
#pragma once

#include <cstddef>
#include <optional>

#include "adapters/petsc/petsc_abi.hpp"

namespace flopwatch::impl::petsc {

// A handler's table, which lies between its header and its pointer to the state.
struct Callbacks {
  Error (*destroy)(Object*);
  Error (*begin)(Object*, EventId, Object*, Object*, Object*, Object*);
  Error (*end)(Object*, EventId, Object*, Object*, Object*, Object*);
  void (*sync)();
  Error (*create_object)(Object*, Object*);
  Error (*destroy_object)(Object*, Object*);
  Error (*push)(Object*, StageId);
  Error (*pop)(Object*, StageId);
  void (*view)();
};

class Layout {
 public:
  // `handler` must be new. On success it has a name, `state` and a type, and still no callbacks.
  // Otherwise it can only be destroyed.
  static std::optional<Layout> find_in(Object* handler, State* state);

  Callbacks& callbacks_of(Object* handler) const;
  // Null if it has none. PetscObjectGetName would make one up, which is a collective operation.
  const char* name_of(const Object* object) const;

 private:
  Layout(std::size_t name, std::size_t callbacks) : name_{name}, callbacks_{callbacks} {}

  std::size_t name_;  // these are offsets in bytes
  std::size_t callbacks_;
};

}  // namespace flopwatch::impl::petsc
