#include "record/amounts.hpp"

namespace flopwatch::impl {

Amounts::~Amounts() { delete table_.own(); }

// Neighbouring metrics fill neighbouring slots, so the probe takes long steps.
Amounts::Slot& Amounts::Table::slot_for(MetricId id) const {
  const std::uint32_t step = id * 0x9e37'79b1U >> 8 | 1;
  std::uint32_t index = id & mask;
  while (slots[index].id.own() != id && slots[index].id.own() != unused)
    index = (index + step) & mask;
  return slots[index];
}

void Amounts::add_slow(MetricId id, double amount) {
  Table* table = table_.own();
  if (table == nullptr || table->slot_for(id).id.own() == unused) {
    if (table == nullptr || 2 * table->used > table->mask) table = &grow();
    table->slot_for(id).id.set(id);
    ++table->used;
  }
  table->slot_for(id).sum.add(amount);
}

Amounts::Table& Amounts::grow() {
  const HostGuard guard;
  Table* const old = table_.own();
  const std::uint32_t size = old != nullptr ? 2 * (old->mask + 1) : 4;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  auto* const table = new Table{std::make_unique<Slot[]>(size), size - 1};
  for (const Slot& slot : slots()) {
    if (slot.id.own() == unused) continue;
    Slot& moved = table->slot_for(slot.id.own());
    moved.id.set(slot.id.own());
    moved.sum.set(slot.sum.own());
    ++table->used;
  }
  table->previous.reset(old);
  table_.set(table);
  return *table;
}

}  // namespace flopwatch::impl
