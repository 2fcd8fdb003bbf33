#include "features/sampling/unwinder.hpp"

#include <algorithm>

namespace flopwatch::impl::sampling {
namespace {

// It keeps the last place for a gap.
class FrameList {
 public:
  explicit FrameList(std::span<RawFrame> frames) : frames_{frames} {}

  bool is_full() const { return size_ + 1 >= frames_.size(); }

  void add(const RawFrame& frame) {
    const RawFrame* const inner = size_ > 0 ? &frames_[size_ - 1] : nullptr;
    const bool repeats = inner != nullptr && inner->kind == frame.kind &&
                         inner->object == frame.object && inner->function == frame.function;
    if (!repeats && size_ < frames_.size()) {
      frames_[size_] = is_full() ? RawFrame{} : frame;
      ++size_;
    }
  }

  // Takes those from the front that run in the native frames below `limit`.
  void add_python(std::span<PythonFrame>& python, Address limit) {
    for (; !python.empty() && python.front().anchor <= limit; python = python.subspan(1))
      add(python.front().frame);
  }

  std::span<RawFrame> filled() const { return frames_.first(size_); }

 private:
  std::span<RawFrame> frames_;
  std::size_t size_ = 0;
};

// Return addresses may be signed in their upper bits.
constexpr Address without_signature(Address address) { return address << 16 >> 16; }

}  // namespace

std::span<RawFrame> Unwinder::unwind(const Registers& start, pid_t thread,
                                     std::span<RawFrame> frames) {
  constexpr int most_steps = 1024;
  memory_.forget();
  checked_.fill(nullptr);
  registers_ = start;
  std::span<PythonFrame> python;
  if (python_ != nullptr) python = python_->read_frames(memory_, thread, python_frames_);
  const bool hides_interpreter = !python.empty();

  FrameList list{frames};
  Step outcome = Step::taken;
  bool has_called = false;
  for (int steps = 0; outcome == Step::taken && steps < most_steps && !list.is_full(); ++steps) {
    // What follows a call may belong to the next line, or to the next function.
    const Address pc = registers_.pc - (has_called ? 1 : 0);
    const CodeObject* const object = object_at(pc);
    if (object == nullptr) break;
    const UnwindRow* const row = row_at(*object, pc);
    outcome = row != nullptr ? step(*row, *object) : Step::failed;
    if (outcome == Step::taken) list.add_python(python, registers_.values[reg::stack_pointer]);
    has_called = row != nullptr && !row->is_signal_frame;
    if (hides_interpreter && object->role == CodeObject::Role::python_interpreter) continue;
    list.add({RawFrame::Kind::native, 0, object,
              (row != nullptr ? row->function : pc) - object->bias, pc - object->bias});
  }
  if (outcome != Step::at_outermost) list.add({});
  list.add_python(python, ~Address{0});
  return list.filled();
}

const CodeObject* Unwinder::object_at(Address pc) {
  for (const CodeObject* object : checked_) {
    if (object != nullptr && pc >= object->begin && pc < object->end) return object;
  }
  const CodeObject* object = code_.find(pc);
  if (object != nullptr && !object->is_still_loaded(memory_)) object = nullptr;
  has_met_new_code_ |= object == nullptr || object->is_generated();
  std::shift_right(checked_.begin(), checked_.end(), 1);
  return checked_.front() = object;
}

// A row has a place by its line of code, for calls, and one by its kilobyte, for long loops.
const UnwindRow* Unwinder::row_at(const CodeObject& object, Address pc) {
  const auto place_by = [&](Address bytes) {
    return &rows_[(pc / bytes * 0x9e37'79b9'7f4a'7c15U >> 32) % rows_.size()];
  };
  const std::array places{place_by(16), place_by(1024)};
  for (const CachedRow* cached : places) {
    if (cached->object == &object && pc >= cached->row.begin && pc < cached->row.end)
      return &cached->row;
  }
  const auto row =
      object.unwind_index != 0 ? find_unwind_row(memory_, object.unwind_index, pc) : std::nullopt;
  if (!row) return nullptr;
  for (CachedRow* cached : places) *cached = {&object, *row};
  return &places.front()->row;
}

Address Unwinder::value_by(const ValueRule& rule, Address frame_address) {
  if (rule.base > ValueRule::frame_address) return 0;
  const Address base =
      rule.base == ValueRule::frame_address ? frame_address : registers_.values[rule.base];
  if (base == 0) return 0;
  const Address place = base + static_cast<Address>(rule.offset);
  return rule.is_in_memory ? memory_.word(place) : place;
}

Unwinder::Step Unwinder::step(const UnwindRow& row, const CodeObject& object) {
  if (row.rules.saved.front().base == ValueRule::undefined) return Step::at_outermost;
  const Address stack_pointer = registers_.values[reg::stack_pointer];
  Address frame_address = value_by(row.rules.frame_address, 0);
  if (frame_address == 0) frame_address = search_for_frame_of(row.function, object);
  if (frame_address == 0 || (frame_address < stack_pointer && !row.is_signal_frame))
    return Step::failed;

  std::array<Address, reg::followed.size()> saved{};
  for (std::size_t i = 0; i < saved.size(); ++i)
    saved[i] = value_by(row.rules.saved[i], frame_address);
  registers_ = {without_signature(saved.front())};
  for (std::size_t i = 1; i < saved.size(); ++i) registers_.values[reg::followed[i]] = saved[i];
  registers_.values[reg::stack_pointer] = frame_address;
  return registers_.pc != 0 ? Step::taken : Step::failed;
}

// The kernel does not tell a sleeping thread's frame pointer. On x86-64, a frame that depends on it
// ends after the nearest return address whose call goes to its function.
Address Unwinder::search_for_frame_of([[maybe_unused]] Address function,
                                      [[maybe_unused]] const CodeObject& object) {
#if defined(__x86_64__)
  constexpr Address farthest = 1 << 15;
  constexpr std::uint8_t direct_call = 0xe8;
  const Address first = registers_.values[reg::stack_pointer];
  for (Address at = first; at < first + farthest; at += sizeof at) {
    const auto word = memory_.read<Address>(at);
    if (!word) break;
    if (*word <= object.begin || *word > object.end) continue;
    const auto distance = static_cast<Address>(memory_.read<std::int32_t>(*word - 4).value_or(0));
    if (*word + distance == function && memory_.read<std::uint8_t>(*word - 5) == direct_call)
      return at + sizeof at;
  }
#endif
  return 0;
}

}  // namespace flopwatch::impl::sampling
