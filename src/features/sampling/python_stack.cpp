#include "features/sampling/python_stack.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace flopwatch::impl::sampling {

// Offsets in the structures of one minor version, on 64-bit machines, from its headers.
struct PythonInterpreter::Layout {
  unsigned minor;
  struct {
    Address first_interpreter, first_thread;  // from 3.13 on, the runtime publishes these
  } runtime;
  struct {
    Address id, frame;
  } thread;
  struct {
    Address code, previous, owner;
  } frame;
  struct {
    Address first_line, instructions;
  } code;
  struct {
    Address ascii, utf8;
  } string;
};

namespace {

constexpr std::array<PythonInterpreter::Layout, 4> python_layouts{{
    {11, {40, 16}, {160, 56}, {32, 48, 69}, {72, 184}, {48, 72}},
    {12, {40, 72}, {144, 56}, {0, 8, 70}, {68, 192}, {40, 56}},
    {13, {}, {160, 72}, {0, 8, 70}, {68, 200}, {40, 56}},
    {14, {}, {160, 72}, {0, 8, 74}, {68, 208}, {40, 56}},
}};

// These are the same in all of them.
namespace offset_of {
constexpr Address is_free_threaded = 16;
constexpr Address published_first_interpreter = 40;
constexpr Address published_first_thread = 72;
constexpr Address type = 8;
constexpr Address length = 16;
constexpr Address bytes = 32;
constexpr Address string_state = 32;
constexpr Address next_thread = 8;
constexpr Address instruction = 56;
constexpr Address file = 112;
constexpr Address name = 128;
constexpr Address locations = 136;
// In 3.11, the C frames have a list of their own.
constexpr Address is_entry = 68;
constexpr Address frame_of_c_frame = 8;
constexpr Address previous_c_frame = 16;
}  // namespace offset_of

constexpr std::uint8_t first_owner_on_c_stack = 3;

std::string read_bytes(ProcessMemory& memory, Address from, Address size, Address most) {
  std::string bytes(std::min(size, most), '\0');
  return memory.copy(from, std::as_writable_bytes(std::span{bytes})) ? bytes : "";
}

void append_utf8(std::string& text, std::uint32_t letter) {
  constexpr std::array<std::uint32_t, 4> first_bits{0, 0xc0, 0xe0, 0xf0};
  unsigned more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  text += static_cast<char>(first_bits[more] | letter >> 6 * more);
  while (more-- > 0) text += static_cast<char>(0x80 | (letter >> 6 * more & 0x3f));
}

}  // namespace

// Each entry starts with a byte 1kkkklll: its kind, and the instructions that it covers, less one.
std::int32_t PythonCode::line_at(Address instruction) const {
  const auto byte = [this](std::size_t at) { return static_cast<std::uint8_t>(locations[at]); };
  const auto signed_number_at = [&](std::size_t at) {
    std::int64_t number = 0;
    for (unsigned shift = 0; at < locations.size() && shift < 30; shift += 6) {
      number |= (byte(at) & 0x3f) << shift;
      if ((byte(at++) & 0x40) == 0) break;
    }
    return (number & 1) != 0 ? -(number >> 1) : number >> 1;
  };
  std::int64_t line = first_line;
  Address covered = 0;
  for (std::size_t at = 0; at < locations.size(); ++at) {
    if ((byte(at) & 0x80) == 0) continue;
    const int kind = byte(at) >> 3 & 0x0f;
    if (kind == 13 || kind == 14) line += signed_number_at(at + 1);
    if (kind == 11 || kind == 12) line += kind - 10;
    covered += (byte(at) & 7U) + 1;
    if (covered > instruction) return kind == 15 || line < 0 ? 0 : static_cast<std::int32_t>(line);
  }
  return 0;
}

std::optional<PythonInterpreter> PythonInterpreter::find() {
  const auto address_of = [](std::string_view symbol) {
    const auto object = LoadedObject::defining(symbol);
    return object ? address_in(object->find_as<char>(symbol)) : 0;
  };
  const Address runtime = address_of("_PyRuntime");
  if (runtime == 0) return std::nullopt;
  ProcessMemory memory;
  const Address version = memory.word(address_of("Py_Version")) >> 16;
  const auto* const layout = std::ranges::find(python_layouts, version - 0x300, &Layout::minor);
  PythonInterpreter python;
  if (layout == python_layouts.end()) return python;

  auto [first_interpreter, first_thread] = layout->runtime;
  if (layout->minor >= 13) {
    if (memory.word(runtime + offset_of::is_free_threaded) != 0) return python;
    first_interpreter = memory.word(runtime + offset_of::published_first_interpreter);
    first_thread = memory.word(runtime + offset_of::published_first_thread);
  }
  python.layout_ = layout;
  python.first_interpreter_ = runtime + first_interpreter;
  python.first_thread_ = first_thread;
  python.code_type_ = address_of("PyCode_Type");
  return python;
}

Address PythonInterpreter::state_of(ProcessMemory& memory, pid_t thread) const {
  constexpr int most_threads = 64;
  const Address interpreter = memory.word(first_interpreter_);
  Address state = interpreter != 0 ? memory.word(interpreter + first_thread_) : 0;
  for (int i = 0; state != 0 && i < most_threads; ++i) {
    if (memory.word(state + layout_->thread.id) == static_cast<Address>(thread)) return state;
    state = memory.word(state + offset_of::next_thread);
  }
  return 0;
}

// Nothing unless it is a code object.
std::optional<std::uint32_t> PythonInterpreter::check_of(ProcessMemory& memory,
                                                         Address code) const {
  if (memory.word(code + offset_of::type) != code_type_) return std::nullopt;
  const Address mixed = memory.word(code + offset_of::name) * 31 +
                        memory.word(code + offset_of::file) +
                        memory.read<std::uint32_t>(code + layout_->code.first_line).value_or(0);
  return static_cast<std::uint32_t>(mixed);
}

// A native call of the interpreter runs a group of frames, which ends in one that is on the stack.
std::span<PythonFrame> PythonInterpreter::read_frames(ProcessMemory& memory, pid_t thread,
                                                      std::span<PythonFrame> frames) const {
  const Address state = is_supported() ? state_of(memory, thread) : 0;
  if (state == 0) return {};
  const bool has_c_frames = layout_->minor == 11;
  Address frame = memory.word(state + layout_->thread.frame);
  Address c_frame = frame;
  if (layout_->minor <= 12)
    frame = memory.word(c_frame + (has_c_frames ? offset_of::frame_of_c_frame : 0));

  std::size_t size = 0;
  std::size_t anchored = 0;
  const auto anchor_group_at = [&](Address anchor) {
    for (; anchored < size; ++anchored) frames[anchored].anchor = anchor;
  };
  for (std::size_t steps = 0; frame != 0 && size < frames.size() && steps < 2 * frames.size();
       ++steps, frame = memory.word(frame + layout_->frame.previous)) {
    if (memory.read<std::uint8_t>(frame + layout_->frame.owner) >= first_owner_on_c_stack) {
      anchor_group_at(frame);
      continue;
    }
    const Address code = memory.word(frame + layout_->frame.code) & ~Address{3};  // less its tag
    const Address instruction =
        (memory.word(frame + offset_of::instruction) - code - layout_->code.instructions) / 2;
    const auto check = check_of(memory, code);
    if (!check) break;  // it is being pushed or popped
    frames[size++] = {{RawFrame::Kind::python, *check, nullptr, code, instruction}, ~Address{0}};
    if (has_c_frames && memory.read<std::uint8_t>(frame + offset_of::is_entry) == 1)
      anchor_group_at(std::exchange(c_frame, memory.word(c_frame + offset_of::previous_c_frame)));
  }
  return frames.first(size);
}

// Its letters have one, two or four bytes, and follow a header that is shorter if they are ASCII.
std::string PythonInterpreter::read_string(ProcessMemory& memory, Address string) const {
  constexpr Address longest = 1024;
  const unsigned state = memory.read<std::uint8_t>(string + offset_of::string_state).value_or(0);
  const Address width = state >> 2 & 7;
  const Address length = std::min(memory.word(string + offset_of::length), longest);
  if ((state & 0x40) != 0)
    return read_bytes(memory, string + layout_->string.ascii, length, longest);
  std::string text;
  for (Address i = 0; i < length && width <= 4; ++i) {
    std::uint32_t letter = 0;
    memory.copy(string + layout_->string.utf8 + i * width,
                std::as_writable_bytes(std::span{&letter, 1}).first(width));
    append_utf8(text, letter);
  }
  return text;
}

std::optional<PythonCode> PythonInterpreter::read_code(const RawFrame& frame) const {
  constexpr Address longest_table = 1 << 16;
  ProcessMemory memory;
  const Address code = frame.function;
  const Address table = memory.word(code + offset_of::locations);
  PythonCode result{read_string(memory, memory.word(code + offset_of::name)),
                    read_string(memory, memory.word(code + offset_of::file)),
                    memory.read<std::int32_t>(code + layout_->code.first_line).value_or(0),
                    read_bytes(memory, table + offset_of::bytes,
                               memory.word(table + offset_of::length), longest_table)};
  memory.forget();
  // Once it is freed, its count of references is 0 or has made way for the allocator's pointer.
  const Address references = memory.word(code);
  const bool is_alive =
      references != 0 && (references >> 32 & 0xffff) == 0 && check_of(memory, code) == frame.check;
  return is_alive && !result.name.empty() && result.first_line >= 0 ? std::optional{result}
                                                                    : std::nullopt;
}

}  // namespace flopwatch::impl::sampling
