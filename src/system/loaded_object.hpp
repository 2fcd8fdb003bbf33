// A program or shared library that the dynamic linker has loaded, and its symbol tables.
#pragma once

#include <link.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace flopwatch::impl {

using Address = ElfW(Addr);

template <class T>
Address address_in(T* pointer) {
  return reinterpret_cast<Address>(pointer);
}
template <class T>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class LoadedObject {
 public:
  using Symbol = ElfW(Sym);

  // A place where the linker puts the address of a symbol.
  struct Reference {
    std::string_view name;
    Address* slot;
  };

  // The program comes first. They stay valid until the object is unloaded.
  static std::vector<LoadedObject> all();
  static std::optional<LoadedObject> holding(Address address);
  // The first that does, whether or not its symbols are global.
  static std::optional<LoadedObject> defining(std::string_view name);

  explicit LoadedObject(const dl_phdr_info& info);

  bool operator==(const LoadedObject& other) const { return dynamic_ == other.dynamic_; }

  // Empty for the program.
  const char* path() const { return path_; }
  bool holds(Address address) const;
  // What the linker has added to the addresses in its file.
  Address base() const { return base_; }

  // The libraries that it names.
  std::vector<const char*> needed() const;
  // Null unless this object defines and exports it.
  Symbol* find(std::string_view name) const;
  // The same as the address of a function or a variable.
  template <class T>
  T* find_as(std::string_view name) const {
    const Symbol* const symbol = find(name);
    return symbol != nullptr ? pointer_to<T>(address_of(*symbol)) : nullptr;
  }
  Address address_of(const Symbol& symbol) const { return base_ + symbol.st_value; }
  // Those whose slots hold an address from `least` to `greatest`.
  std::vector<Reference> references(const std::function<bool(const char* name)>& is_wanted,
                                    Address least = 0, Address greatest = ~Address{0}) const;

  struct Store {
    Address* place;
    Address value;
  };
  // What makes the linker find `address` for one of this object's symbols from then on.
  Store definition(Symbol& symbol, Address address) const {
    return {&symbol.st_value, address - base_};
  }
  // Writes into this object, read-only parts included. False if the system forbids it.
  bool store(std::vector<Store> stores) const;

 private:
  template <class T>
  T* table(ElfW(Sxword) tag) const;
  std::uint64_t number(ElfW(Sxword) tag) const;
  const ElfW(Phdr) * segment_with(Address address, ElfW(Word) type) const;
  template <class Test>
  static std::optional<LoadedObject> first_that(Test test);
  bool store_in_page(Address page, Address size, std::span<const Store> stores) const;
  std::string_view name_of(const Symbol& symbol) const { return names_ + symbol.st_name; }

  const char* path_;
  Address base_;
  std::span<const ElfW(Phdr)> segments_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  const char* names_;
};

}  // namespace flopwatch::impl
