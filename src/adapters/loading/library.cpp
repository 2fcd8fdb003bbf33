#include "adapters/loading/library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "adapters/loading/joint_scope.hpp"

namespace flopwatch::impl {
namespace {

std::string own_folder() {
  const auto own = LoadedObject::holding(address_in(own_folder));
  const std::string path = own ? own->path() : "";
  return path.substr(0, path.rfind('/') + 1);
}

bool sees(const char* library, const char* symbol) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return false;
  const bool found = dlsym(handle, symbol) != nullptr;
  dlclose(handle);
  return found;
}

}  // namespace

Library::Library(const LoadedObject& loaded)
    : handle_{dlopen(*loaded.path() != 0 ? loaded.path() : nullptr, RTLD_LAZY | RTLD_NOLOAD)},
      path_{loaded.path()} {
  if (handle_ == nullptr) throw std::runtime_error{path_ + " cannot be opened"};
}

// The program may have been linked with the same library, from another folder.
Library Library::open_ours(const std::string& file) const {
  const std::string path = own_folder() + file;
  if (void* const linked = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD)) return {linked, path};
  if (access(path.c_str(), F_OK) != 0) throw std::runtime_error{"there is no " + path};
  void* const handle = dlopen(path.c_str(), RTLD_NOW);  // fails if this one was loaded privately
  return {handle != nullptr ? handle : open_beside(path, path_), path};
}

bool program_needs(const char* symbol) {
  if (dlsym(RTLD_NEXT, symbol) == nullptr) return false;
  const std::vector<const char*> needed = LoadedObject::all().front().needed();
  return std::any_of(needed.begin(), needed.end(),
                     [=](const char* name) { return sees(name, symbol); });
}

void* Library::address_of(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace flopwatch::impl
