// Finding the program's libraries, and loading ours.
#pragma once

#include <string>

#include "system/loaded_object.hpp"

namespace flopwatch::impl {

// A library that stays loaded. Its symbols include those of the libraries that it needs.
class Library {
 public:
  // Python loads libraries privately, so it may be one that the program cannot see.
  explicit Library(const LoadedObject& loaded);

  // Opens one of ours for use with this one. Ours name no MPI or PETSc that they need, so that they
  // can never bring in a second one. Throws std::runtime_error with the reason.
  Library open_ours(const std::string& file) const;

  const std::string& path() const { return path_; }
  bool has(const char* symbol) const { return address_of(symbol) != nullptr; }
  // Null if there is none.
  template <class Function>
  Function* function(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  Library(void* handle, std::string path) : handle_{handle}, path_{std::move(path)} {}
  void* address_of(const char* symbol) const;

  void* handle_;
  std::string path_;
};

// Whether the program was linked with a library that has `symbol`. Preloaded ones do not count.
bool program_needs(const char* symbol);

}  // namespace flopwatch::impl
