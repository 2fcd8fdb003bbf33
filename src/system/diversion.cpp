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

template <class Visit>
bool Diversion::for_each_reference(const LoadedObject& caller, Address least, Address greatest,
                                   Visit visit) const {
  const auto is_wanted = [this](const char* name) { return entries_.contains(name); };
  return std::ranges::all_of(
      caller.references(is_wanted, least, greatest),
      [&](const auto& reference) { return visit(*reference.slot, entries_.at(reference.name)); });
}

bool Diversion::bind_to_originals(const LoadedObject& caller) const {
  return for_each_reference(caller, 0, ~Address{0}, [&](Address& slot, const Entry& entry) {
    return slot == entry.original || caller.store(slot, entry.original);
  });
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
  const auto divert_definition = [&](const auto& entry) {
    return entry.second.library.define(*entry.second.symbol, entry.second.replacement);
  };
  const auto divert_references = [&](const LoadedObject& caller) {
    return std::count(exempt_callers.begin(), exempt_callers.end(), caller) > 0 ||
           for_each_reference(caller, least, greatest, [&](Address& slot, const Entry& entry) {
             return slot != entry.original || caller.store(slot, entry.replacement);
           });
  };
  return entries_.empty() || (std::ranges::all_of(entries_, divert_definition) &&
                              std::ranges::all_of(LoadedObject::all(), divert_references));
}

}  // namespace flopwatch::impl
