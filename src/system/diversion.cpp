#include "system/diversion.hpp"

#include <algorithm>
#include <bitset>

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

// A large program has millions of references, most of which the first letter rules out.
template <class Visit>
bool Diversion::for_each_reference(const LoadedObject& caller, Visit visit) const {
  std::bitset<256> initials;
  for (const auto& [name, entry] : entries_) initials.set(static_cast<unsigned char>(name[0]));
  const auto is_wanted = [&](std::string_view name) {
    return !name.empty() && initials[static_cast<unsigned char>(name[0])] &&
           entries_.contains(name);
  };
  return std::ranges::all_of(caller.references(is_wanted), [&](const auto& reference) {
    return visit(*reference.slot, entries_.at(reference.name));
  });
}

bool Diversion::bind_to_originals(const LoadedObject& caller) const {
  return for_each_reference(caller, [&](Address& slot, const Entry& entry) {
    return slot == entry.original || caller.store(slot, entry.original);
  });
}

bool Diversion::apply(std::span<const LoadedObject> exempt_callers) const {
  const auto divert_definition = [&](const auto& entry) {
    return entry.second.library.define(*entry.second.symbol, entry.second.replacement);
  };
  const auto divert_references = [&](const LoadedObject& caller) {
    return std::count(exempt_callers.begin(), exempt_callers.end(), caller) > 0 ||
           for_each_reference(caller, [&](Address& slot, const Entry& entry) {
             return slot != entry.original || caller.store(slot, entry.replacement);
           });
  };
  return entries_.empty() || (std::ranges::all_of(entries_, divert_definition) &&
                              std::ranges::all_of(LoadedObject::all(), divert_references));
}

}  // namespace flopwatch::impl
