#include "adapters/run/library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <stdexcept>

#include "adapters/loaded_object.hpp"

namespace flopwatch::impl::run {
namespace {

Dl_info object_at(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info : Dl_info{};
}

Dl_info this_library() { return object_at(reinterpret_cast<const void*>(own_folder)); }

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

std::string own_folder() {
  const std::string path = this_library().dli_fname;
  return path.substr(0, path.rfind('/') + 1);
}

std::optional<Library> Library::defining(const char* symbol, const void* caller) {
  const char* const path = object_at(hidden_definition(symbol, caller)).dli_fname;
  void* const handle = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr ? std::optional{Library{handle, path}} : std::nullopt;
}

// The program may have been linked with the same library, from another folder.
Library Library::beside_this_one(const std::string& file) {
  const std::string path = own_folder() + file;
  if (void* const linked = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD)) return {linked, path};
  if (access(path.c_str(), F_OK) != 0) throw std::runtime_error{"there is no " + path};
  if (void* const loaded = dlopen(path.c_str(), RTLD_NOW)) return {loaded, path};
  throw std::runtime_error{dlerror()};
}

void Library::share() const { dlopen(path_.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL); }

void* Library::address_of(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace flopwatch::impl::run
