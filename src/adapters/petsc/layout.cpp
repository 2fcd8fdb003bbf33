#include "adapters/petsc/layout.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "system/loaded_object.hpp"

namespace flopwatch::impl::petsc {
namespace {

constexpr const char* handler_type = "flopwatch";
constexpr std::size_t longest_handler = 2048;  // in bytes; they have about 600

template <class T>
T& field_of(const Object* object, std::size_t offset) {
  return *pointer_to<T>(address_in(object) + offset);
}

bool starts_unmapped_page(Address address) {
  unsigned char is_resident = 0;
  return address % static_cast<Address>(getpagesize()) == 0 &&
         mincore(pointer_to<void>(address), 1, &is_resident) != 0;
}

// The object's size is unknown, so the search for a pointer that it lacks may pass its end.
std::optional<std::size_t> offset_of(const void* pointer, const Object* object) {
  for (std::size_t offset = 0; offset < longest_handler; offset += sizeof pointer) {
    if (starts_unmapped_page(address_in(object) + offset)) break;
    if (field_of<const void*>(object, offset) == pointer) return offset;
  }
  return {};
}

// Whether PETSc's public function `call` calls what is in `slot`, which is left empty.
template <class... Parameters, class... Arguments>
bool reaches(Error (*&slot)(Parameters...), auto* call, Arguments... arguments) {
  static constinit bool was_called = false;
  was_called = false;
  slot = [](Parameters...) {
    was_called = true;
    return success;
  };
  const Error result = call(arguments...);
  slot = nullptr;
  return result == success && was_called;
}

// Setting the type comes last, since only that call reads more of the header than the class.
bool is_table_of(Object* handler, Callbacks& table) {
  const Callbacks empty{};
  Object* const none = nullptr;
  return std::memcmp(&table, &empty, sizeof table) == 0 &&
         reaches(table.begin, PetscLogHandlerEventBegin, handler, 0, none, none, none, none) &&
         reaches(table.end, PetscLogHandlerEventEnd, handler, 0, none, none, none, none) &&
         reaches(table.create_object, PetscLogHandlerObjectCreate, handler, handler) &&
         reaches(table.destroy_object, PetscLogHandlerObjectDestroy, handler, handler) &&
         reaches(table.push, PetscLogHandlerStagePush, handler, 0) &&
         reaches(table.pop, PetscLogHandlerStagePop, handler, 0) &&
         PetscLogHandlerRegister(handler_type, [](Object*) { return success; }) == success &&
         reaches(table.destroy, PetscLogHandlerSetType, handler, handler_type);
}

}  // namespace

// Public calls put two known pointers into the handler, and a search finds where.
std::optional<Layout> Layout::find_in(Object* handler, State* state) {
  const char* name = nullptr;
  if (PetscObjectSetName(handler, handler_type) != success ||
      PetscObjectGetName(handler, &name) != success ||
      PetscLogHandlerSetState(handler, state) != success)
    return {};
  const auto name_offset = offset_of(name, handler);
  const auto state_offset = offset_of(state, handler);
  if (!name_offset || !state_offset || *state_offset <= *name_offset + sizeof(Callbacks)) return {};
  const Layout layout{*name_offset, *state_offset - sizeof(Callbacks)};
  if (!is_table_of(handler, layout.callbacks_of(handler))) return {};
  return layout;
}

Callbacks& Layout::callbacks_of(Object* handler) const {
  return field_of<Callbacks>(handler, callbacks_);
}

const char* Layout::name_of(const Object* object) const {
  return field_of<const char*>(object, name_);
}

}  // namespace flopwatch::impl::petsc
