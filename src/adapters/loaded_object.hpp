// A program or shared library that the dynamic linker has loaded, and its symbol tables.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace flopwatch::impl {

class LoadedObject {
 public:
  using Symbol = ElfW(Sym);
  using Address = ElfW(Addr);

  // A place where the linker puts the address of a symbol.
  struct Reference {
    std::string_view name;
    Address* slot;
  };

  // The program comes first. They stay valid until the object is unloaded.
  static std::vector<LoadedObject> all();

  explicit LoadedObject(const dl_phdr_info& info);

  // Empty for the program.
  const char* path() const { return path_; }
  bool holds(Address address) const;

  // The libraries that it names.
  std::vector<const char*> needed() const;
  std::span<Symbol> symbols() const;
  std::string_view name_of(const Symbol& symbol) const { return names_ + symbol.st_name; }
  Address address_of(const Symbol& symbol) const { return base_ + symbol.st_value; }
  std::vector<Reference> references(bool (*is_wanted)(std::string_view name)) const;

  // Makes the linker find `address` for one of this object's symbols from now on.
  bool define(Symbol& symbol, Address address) const {
    return store(symbol.st_value, address - base_);
  }
  // Writes into this object, read-only parts included. False if the system forbids it.
  bool store(Address& place, Address value) const;

 private:
  template <class T>
  T* table(ElfW(Sxword) tag) const;
  std::uint64_t number(ElfW(Sxword) tag) const;
  const ElfW(Phdr) * segment_with(Address address, ElfW(Word) type) const;
  std::size_t count_symbols() const;

  const char* path_;
  Address base_;
  std::span<const ElfW(Phdr)> segments_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  const char* names_;
};

}  // namespace flopwatch::impl
