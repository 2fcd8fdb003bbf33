// The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base's chapter on
// exception frames.
#include "features/sampling/unwind_table.hpp"

namespace flopwatch::impl::sampling {
namespace {

constexpr Address longest_entry = 1 << 18;

// After a failure it gives zeros. Arithmetic is unsigned, so that junk wraps around.
class TableReader {
 public:
  TableReader(ProcessMemory& memory, Address start) : memory_{memory}, at_{start} {}

  bool is_good() const { return is_good_; }
  Address position() const { return at_; }
  void move_to(Address position) { at_ = position; }
  void fail() { is_good_ = false; }

  template <class T>
  Address take() {
    const std::optional<T> value = is_good_ ? memory_.read<T>(at_) : std::nullopt;
    is_good_ = value.has_value();
    at_ += sizeof(T);
    return static_cast<Address>(value.value_or(0));
  }
  Address byte() { return take<std::uint8_t>(); }

  Address leb128(bool is_signed = false) {
    Address value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const Address part = byte();
      value |= (part & 0x7f) << shift;
      if ((part & 0x80) != 0) continue;
      return is_signed && (part & 0x40) != 0 && shift < 57 ? value | ~Address{0} << (shift + 7)
                                                           : value;
    }
    return fail(), 0;
  }
  Address signed_leb128() { return leb128(true); }

  Address pointer(Address encoding) {
    constexpr Address relative_to_itself = 0x10;
    const Address base = (encoding & 0x70) == relative_to_itself ? at_ : 0;
    switch (encoding & 0x0f) {
      case 0x1:
        return base + leb128();
      case 0x2:
        return base + take<std::uint16_t>();
      case 0x3:
        return base + take<std::uint32_t>();
      case 0x9:
        return base + signed_leb128();
      case 0xa:
        return base + take<std::int16_t>();
      case 0xb:
        return base + take<std::int32_t>();
      default:
        return base + take<std::uint64_t>();
    }
  }

  // Of an entry that starts here.
  Address end_of_entry() {
    const Address length = take<std::uint32_t>();
    if (length > longest_entry) fail();
    return at_ + length;
  }

 private:
  ProcessMemory& memory_;
  Address at_;
  bool is_good_ = true;
};

// What the entries of many functions share: a CIE.
struct CommonEntry {
  Address code_factor = 0;
  Address data_factor = 0;
  Address pointer_encoding = 0;
  bool has_augmentation = false;
  bool is_signal_frame = false;
  Address end = 0;
};

// Leaves the reader at its instructions.
CommonEntry read_common_entry(TableReader& in) {
  CommonEntry common;
  common.end = in.end_of_entry();
  if (in.take<std::uint32_t>() != 0) in.fail();
  const Address version = in.byte();
  std::array<char, 8> letters{};
  for (char& letter : letters) {
    letter = static_cast<char>(in.byte());
    if (letter == 0) break;
  }
  common.code_factor = in.leb128();
  common.data_factor = in.signed_leb128();
  if ((version == 1 ? in.byte() : in.leb128()) != reg::return_address) in.fail();
  common.has_augmentation = letters.front() == 'z';
  if (!common.has_augmentation) return common;

  const Address length = in.leb128();
  const Address instructions = in.position() + length;
  for (const char letter : letters) {
    if (letter == 'R') common.pointer_encoding = in.byte();
    if (letter == 'P') in.pointer(in.byte());
    if (letter == 'L') in.byte();
    if (letter == 'S') common.is_signal_frame = true;
  }
  in.move_to(instructions);
  return common;
}

ValueRule rule_of(Address base, Address offset, bool is_in_memory) {
  if (base > ValueRule::frame_address) return {};
  return {static_cast<std::uint8_t>(base), is_in_memory, static_cast<std::int32_t>(offset)};
}

// Runs the instructions of an entry as far as one address.
class RowBuilder {
 public:
  RowBuilder(const CommonEntry& common, Address pc, Address begin, Address end)
      : common_{common}, pc_{pc}, row_{begin, end, begin, {}, common.is_signal_frame} {
    for (std::size_t i = 0; i < reg::followed.size(); ++i)
      row_.rules.saved[i] = rule_of(reg::followed[i], 0, false);
  }

  void run(TableReader& in, Address end) {
    for (Address steps_left = longest_entry; in.is_good() && !is_past_ && in.position() < end;) {
      if (--steps_left == 0) return in.fail();
      step(in, in.byte());
    }
  }
  void keep_as_initial() { initial_ = row_.rules; }
  UnwindRow row() const {
    return is_for_one_address_ ? UnwindRow{pc_, pc_ + 1, row_.function, row_.rules} : row_;
  }

 private:
  enum Instruction : std::uint8_t {
    nop = 0x00,
    advance_loc1 = 0x02,
    advance_loc2,
    advance_loc4,
    offset_extended,
    restore_extended,
    undefined,
    same_value,
    in_register,
    remember_state,
    restore_state,
    def_cfa,
    def_cfa_register,
    def_cfa_offset,
    def_cfa_expression,
    expression,
    offset_extended_sf,
    def_cfa_sf,
    def_cfa_offset_sf,
    negate_ra_state = 0x2d,
    args_size,
    // These have an operand in their low six bits.
    advance_loc = 0x40,
    offset = 0x80,
    restore = 0xc0,
  };

  void step(TableReader& in, Address code) {
    const Address low = code & 0x3f;
    switch (code >= advance_loc ? code - low : code) {
      case advance_loc:
        return advance(low);
      case advance_loc1:
        return advance(in.byte());
      case advance_loc2:
        return advance(in.take<std::uint16_t>());
      case advance_loc4:
        return advance(in.take<std::uint32_t>());
      case offset:
        return set(low, saved_at(in.leb128()));
      case restore:
        return reset(low);
      case remember_state:
        if (depth_ == remembered_.size()) return in.fail();
        return void(remembered_[depth_++] = row_.rules);
      case restore_state:
        if (depth_ == 0) return in.fail();
        return void(row_.rules = remembered_[--depth_]);
      case def_cfa_offset:
        return set_frame_address(row_.rules.frame_address.base, in.leb128());
      case def_cfa_offset_sf:
        return set_frame_address(row_.rules.frame_address.base,
                                 in.signed_leb128() * common_.data_factor);
      case def_cfa_expression:
        return void(row_.rules.frame_address = evaluate(in));
      case nop:
      case negate_ra_state:
        return;
      default:
        return step_with_register(in, code, in.leb128());
    }
  }

  void step_with_register(TableReader& in, Address code, Address number) {
    switch (code) {
      case offset_extended:
        return set(number, saved_at(in.leb128()));
      case offset_extended_sf:
        return set(number, saved_at(in.signed_leb128()));
      case restore_extended:
        return reset(number);
      case undefined:
        return set(number, {ValueRule::undefined});
      case same_value:
        return set(number, rule_of(number, 0, false));
      case in_register:
        return set(number, rule_of(in.leb128(), 0, false));
      case expression: {
        const ValueRule place = evaluate(in);
        return set(number,
                   place.is_in_memory ? ValueRule{} : ValueRule{place.base, true, place.offset});
      }
      case def_cfa:
        return set_frame_address(number, in.leb128());
      case def_cfa_sf:
        return set_frame_address(number, in.signed_leb128() * common_.data_factor);
      case def_cfa_register:
        return set_frame_address(number, static_cast<Address>(row_.rules.frame_address.offset));
      case args_size:
        return;
      default:
        return in.fail();
    }
  }

  // Compilers write a register plus an offset, for stacks that they realign and for signal frames,
  // and linkers one formula for all entries of a PLT. Nothing else is understood.
  ValueRule evaluate(TableReader& in) {
    constexpr Address first_register = 0x70;
    constexpr Address dereference = 0x06;
    constexpr Address first_literal = 0x30;
    constexpr Address length_for_plt = 11;

    const Address length = in.leb128();
    const Address end = in.position() + length;
    const Address base = in.byte() - first_register;
    const Address distance = in.signed_leb128();
    ValueRule rule;
    if (in.position() == end) {
      rule = rule_of(base, distance, false);
    } else if (in.position() + 1 == end && in.byte() == dereference) {
      rule = rule_of(base, distance, true);
    } else if (length == length_for_plt && base == reg::stack_pointer) {
      in.move_to(end - 5);
      const bool has_pushed = pc_ % 16 >= in.byte() - first_literal;
      rule = rule_of(base, distance + (has_pushed ? 8 : 0), false);
      is_for_one_address_ = true;
    }
    in.move_to(end);
    return rule;
  }

  void advance(Address distance) {
    const Address next = row_.begin + distance * common_.code_factor;
    is_past_ = next > pc_;
    (is_past_ ? row_.end : row_.begin) = next;
  }
  ValueRule saved_at(Address factored) const {
    return rule_of(ValueRule::frame_address, factored * common_.data_factor, true);
  }
  void set_frame_address(Address base, Address distance) {
    row_.rules.frame_address = base < reg::count ? rule_of(base, distance, false) : ValueRule{};
  }
  void set(Address number, ValueRule rule) {
    for (std::size_t i = 0; i < reg::followed.size(); ++i) {
      if (reg::followed[i] == number) row_.rules.saved[i] = rule;
    }
  }
  void reset(Address number) {
    for (std::size_t i = 0; i < reg::followed.size(); ++i) {
      if (reg::followed[i] == number) row_.rules.saved[i] = initial_.saved[i];
    }
  }

  const CommonEntry& common_;
  Address pc_;
  UnwindRow row_;
  UnwindRules initial_;
  std::array<UnwindRules, 4> remembered_;
  std::size_t depth_ = 0;
  bool is_past_ = false;
  bool is_for_one_address_ = false;
};

// The index is sorted by the functions' addresses. 0 if there is none at or before `pc`.
Address find_entry(ProcessMemory& memory, Address index, Address pc) {
  constexpr Address pairs_of_offsets = 0x3b;  // the only encoding that linkers use
  TableReader in{memory, index};
  const Address version = in.byte();
  const Address start_encoding = in.byte();
  const Address count_encoding = in.byte();
  if (version != 1 || in.byte() != pairs_of_offsets) return 0;
  in.pointer(start_encoding);
  Address count = in.pointer(count_encoding);
  Address first = in.position();
  Address found = 0;
  while (count > 0 && in.is_good()) {
    const Address half = count / 2;
    in.move_to(first + 8 * half);
    if (index + in.take<std::int32_t>() > pc) {
      count = half;
      continue;
    }
    found = index + in.take<std::int32_t>();
    first = in.position();
    count -= half + 1;
  }
  return in.is_good() ? found : 0;
}

}  // namespace

std::optional<UnwindRow> find_unwind_row(ProcessMemory& memory, Address index, Address pc) {
  const Address entry = find_entry(memory, index, pc);
  if (entry == 0) return std::nullopt;
  TableReader own{memory, entry};
  const Address end = own.end_of_entry();
  const Address link = own.position();
  TableReader shared{memory, link - own.take<std::uint32_t>()};
  const CommonEntry common = read_common_entry(shared);
  const Address begin = own.pointer(common.pointer_encoding);
  const Address size = own.pointer(common.pointer_encoding & 0x0f);
  if (pc - begin >= size) return std::nullopt;
  if (common.has_augmentation) {
    const Address length = own.leb128();
    own.move_to(own.position() + length);
  }

  RowBuilder builder{common, pc, begin, begin + size};
  builder.run(shared, common.end);
  builder.keep_as_initial();
  builder.run(own, end);
  return own.is_good() && shared.is_good() ? std::optional{builder.row()} : std::nullopt;
}

}  // namespace flopwatch::impl::sampling
