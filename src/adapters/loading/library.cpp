#include "adapters/loading/library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "adapters/loaded_object.hpp"
#include "adapters/loading/joint_scope.hpp"

namespace flopwatch::impl {
namespace {

Dl_info object_at(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info : Dl_info{};
}

Dl_info this_library() { return object_at(reinterpret_cast<const void*>(object_at)); }

std::string own_folder() {
  const char* const file = this_library().dli_fname;
  const std::string path = file != nullptr ? file : "";
  return path.substr(0, path.rfind('/') + 1);
}

void* seen_from(const char* path, const char* symbol) {
  void* const handle =
      path != nullptr && *path != 0 ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return nullptr;
  void* const address = dlsym(handle, symbol);
  dlclose(handle);
  return object_at(address).dli_fbase != this_library().dli_fbase ? address : nullptr;
}

}  // namespace

void* hidden_definition(const char* symbol, const void* caller) noexcept {
  if (void* const next = dlsym(RTLD_NEXT, symbol)) return next;
  if (void* const near = seen_from(object_at(caller).dli_fname, symbol)) return near;
  try {
    for (const LoadedObject& object : LoadedObject::all()) {
      if (void* const anywhere = seen_from(object.path(), symbol)) return anywhere;
    }
  } catch (const std::bad_alloc&) {
  }
  return nullptr;
}

std::optional<Library> Library::defining(const char* symbol, const void* caller) {
  const char* const path = object_at(hidden_definition(symbol, caller)).dli_fname;
  void* const handle = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr ? std::optional{Library{handle, path}} : std::nullopt;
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
                     [=](const char* name) { return seen_from(name, symbol) != nullptr; });
}

void* Library::address_of(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace flopwatch::impl
