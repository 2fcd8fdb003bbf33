// Leads the calls of a loaded library's functions to others.
//
// Preloading functions of the same names would not do. They would exist in every process, and
// programs take a symbol that exists for a sign that they have the library. LLNL's GOTCHA changes
// only references, so it has to wrap dlopen and dlsym, whose results depend on who calls them.
// Changing the definitions as well covers whatever is looked up or loaded later.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "system/loaded_object.hpp"

namespace flopwatch::impl {

class Diversion {
 public:
  // With no library, each function is taken from the first object that defines it.
  explicit Diversion(std::optional<LoadedObject> library = {}) : library_{library} {}

  // Returns the library's own function, or null if it has none or that is diverted already.
  // `name` must outlive this.
  template <class Function>
  Function* add(std::string_view name, Function* replacement) {
    return pointer_to<Function>(add(name, address_in(replacement)));
  }
  Address add(std::string_view name, Address replacement);

  // These return false if the system does not let a process change its own linking tables.
  // The first binds one object to the library's own functions, past any that were preloaded.
  bool bind_to_originals(const LoadedObject& caller) const;
  bool apply(std::span<const LoadedObject> exempt_callers = {}) const;

 private:
  struct Entry {
    LoadedObject library;
    LoadedObject::Symbol* symbol;
    Address original;
    Address replacement;
  };

  // `wanted` is given what a slot holds and its entry, and returns what it is to hold.
  template <class Wanted>
  bool change_references(const LoadedObject& caller, Address least, Address greatest,
                         Wanted wanted) const;

  std::optional<LoadedObject> library_;
  std::unordered_map<std::string_view, Entry> entries_;
};

}  // namespace flopwatch::impl
