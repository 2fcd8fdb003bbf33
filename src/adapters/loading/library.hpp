// Finding the program's libraries, and loading ours.
#pragma once

#include <optional>
#include <string>

namespace flopwatch::impl {

// A library that stays loaded. Its symbols include those of the libraries that it needs.
class Library {
 public:
  // The one that defines `symbol`, leaving out this library. Python loads libraries privately, so
  // this looks into those too, and first into what the code at `caller` can see.
  static std::optional<Library> defining(const char* symbol, const void* caller);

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

// What a call of `symbol` from `caller` would have reached without this library. Null if nothing.
void* hidden_definition(const char* symbol, const void* caller) noexcept;

// Whether the program was linked with a library that has `symbol`. Preloaded ones do not count.
bool program_needs(const char* symbol);

}  // namespace flopwatch::impl
