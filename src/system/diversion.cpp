#include "system/diversion.hpp"

#include <algorithm>

namespace flopwatch::impl {

Address Diversion::add(std::string_view name, Address replacement) {
  const std::optional<LoadedObject> library = library_ ? library_ : LoadedObject::defining(name);
  LoadedObject::Symbol* const symbol = library ? library->find(name) : nullptr;
  if (symbol == nullptr || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) return 0;
  const Address original = library->address_of(*symbol);
  if (!library->holds(original)) return 0;
  entries_.insert({name, {*library, symbol, original, replacement}});
  return original;
}

template <class Wanted>
bool Diversion::change_references(const LoadedObject& caller, Address least, Address greatest,
                                  Wanted wanted) const {
  const auto is_diverted = [this](const char* name) { return entries_.contains(name); };
  std::vector<LoadedObject::Store> stores;
  for (const auto& [name, slot] : caller.references(is_diverted, least, greatest)) {
    if (const Address value = wanted(*slot, entries_.at(name)); value != *slot)
      stores.push_back({slot, value});
  }
  return caller.store(std::move(stores));
}

bool Diversion::bind_to_originals(const LoadedObject& caller) const {
  return change_references(caller, 0, ~Address{0},
                           [](Address /*held*/, const Entry& entry) { return entry.original; });
}

bool Diversion::apply(std::span<const LoadedObject> exempt_callers) const {
  // A large program has millions of references. Their addresses rule most out, with no look at
  // their names.
  Address least = ~Address{0};
  Address greatest = 0;
  for (const auto& [name, entry] : entries_) {
    least = std::min(least, entry.original);
    greatest = std::max(greatest, entry.original);
  }
  const auto divert_definitions = [&](const LoadedObject& library) {
    std::vector<LoadedObject::Store> stores;
    for (const auto& [name, entry] : entries_) {
      if (entry.library == library)
        stores.push_back(library.definition(*entry.symbol, entry.replacement));
    }
    return library.store(std::move(stores));
  };
  const auto divert_references = [&](const LoadedObject& caller) {
    return std::count(exempt_callers.begin(), exempt_callers.end(), caller) > 0 ||
           change_references(caller, least, greatest, [](Address held, const Entry& entry) {
             return held == entry.original ? entry.replacement : held;
           });
  };
  if (entries_.empty()) return true;
  const std::vector<LoadedObject> all = LoadedObject::all();
  return (library_ ? divert_definitions(*library_)
                   : std::ranges::all_of(all, divert_definitions)) &&
         std::ranges::all_of(all, divert_references);
}

}  // namespace flopwatch::impl
