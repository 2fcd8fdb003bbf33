// flopwatch for C++: handles that register themselves, and scopes that end what they began.
//
//   const flopwatch::Event mat_mult{"MatMult"};
//
//   void multiply(const Matrix& a) {
//     flopwatch::Scope timed{mat_mult};  // or FLOPWATCH_SCOPE("MatMult");
//     flopwatch::add_flops(2.0 * a.nonzeros());
//   }
//
// Nothing here throws, except the copying of a std::string_view. The contracts are those of the C
// calls in <flopwatch/flopwatch.h>.
#ifndef FLOPWATCH_FLOPWATCH_HPP
#define FLOPWATCH_FLOPWATCH_HPP

#include <flopwatch/flopwatch.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace flopwatch {  // NOLINT(modernize-concat-nested-namespaces)

// Two namespaces, so that files built with and without FLOPWATCH_DISABLE can share a program.
#ifdef FLOPWATCH_DISABLE
inline namespace disabled {
#else
inline namespace v1 {
#endif

using Status = flopwatch_status;
using Figures = flopwatch_figures;

// A string argument, borrowed for the length of a call.
class Text {
 public:
  Text(const char* text) noexcept : text_{text} {}
  Text(const std::string& text) noexcept : text_{text.c_str()} {}
  Text(std::string_view text) : copy_{text}, text_{copy_.c_str()} {}
  Text(const Text&) = delete;
  operator const char*() const noexcept { return text_; }

 private:
  std::string copy_;  // a view may lack the final null
  const char* text_;
};

// What all handles share. One that is default-constructed, or not constructed yet, is invalid.
template <class Self>
class Handle {
 public:
  // Wraps a handle of the C interface.
  static constexpr Self from_id(std::int32_t id) noexcept {
    Self handle;
    handle.set(id);
    return handle;
  }
  constexpr std::int32_t id() const noexcept { return ~inverted_; }
  constexpr explicit operator bool() const noexcept { return id() != FLOPWATCH_INVALID; }
  friend constexpr bool operator==(Self a, Self b) noexcept { return a.id() == b.id(); }
  friend constexpr bool operator!=(Self a, Self b) noexcept { return a.id() != b.id(); }

 protected:
  constexpr void set(std::int32_t id) noexcept { inverted_ = ~id; }

 private:
  // Inverted so that a global used before its constructor has run is invalid, and not handle 0.
  std::int32_t inverted_ = 0;
};

class Counter : public Handle<Counter> {
 public:
  constexpr Counter() noexcept = default;
  explicit Counter(const Text& name, const Text& unit = nullptr) noexcept {
    set(flopwatch_counter_register(name, unit));
  }
  static Counter find(const Text& name) noexcept { return from_id(flopwatch_counter_find(name)); }
  const char* name() const noexcept { return flopwatch_counter_name(id()); }

  Status add(double amount) const noexcept { return flopwatch_counter_add(id(), amount); }
};

class Stage : public Handle<Stage> {
 public:
  constexpr Stage() noexcept = default;
  explicit Stage(const Text& name) noexcept { set(flopwatch_stage_register(name)); }
  static Stage find(const Text& name) noexcept { return from_id(flopwatch_stage_find(name)); }
  static Stage current() noexcept { return from_id(flopwatch_stage_current()); }
  const char* name() const noexcept { return flopwatch_stage_name(id()); }

  Status push() const noexcept { return flopwatch_stage_push(id()); }
  static Status pop() noexcept { return flopwatch_stage_pop(); }

  Status set_active(bool on) const noexcept { return flopwatch_stage_set_active(id(), on ? 1 : 0); }
  bool is_active() const noexcept { return flopwatch_stage_is_active(id()) != 0; }
  Status set_visible(bool on) const noexcept {
    return flopwatch_stage_set_visible(id(), on ? 1 : 0);
  }
  bool is_visible() const noexcept { return flopwatch_stage_is_visible(id()) != 0; }

  Figures figures() const noexcept {
    Figures figures;
    flopwatch_stage_figures(id(), &figures);
    return figures;
  }
  double amount(Counter counter) const noexcept {
    double amount;
    flopwatch_stage_counter(id(), counter.id(), &amount);
    return amount;
  }
};

constexpr Stage main_stage = Stage::from_id(FLOPWATCH_MAIN_STAGE);
constexpr Stage current_stage = Stage::from_id(FLOPWATCH_CURRENT_STAGE);
constexpr Stage all_stages = Stage::from_id(FLOPWATCH_ALL_STAGES);

class Class : public Handle<Class> {
 public:
  constexpr Class() noexcept = default;
  explicit Class(const Text& name) noexcept { set(flopwatch_class_register(name)); }
  static Class find(const Text& name) noexcept { return from_id(flopwatch_class_find(name)); }
  const char* name() const noexcept { return flopwatch_class_name(id()); }

  Status set_active(bool on, Stage stage = all_stages) const noexcept {
    return flopwatch_class_set_active(id(), stage.id(), on ? 1 : 0);
  }
};

// Counts as an object of its class while it lives. Keep it inside what it stands for.
class Object : public flopwatch_object {
 public:
  explicit Object(Class of) noexcept : flopwatch_object{} {
    flopwatch_object_create(this, of.id());
  }
  ~Object() { flopwatch_object_destroy(this, name.c_str()); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Status set_state(const Text& text) const noexcept {
    return flopwatch_object_set_state(this, text);
  }

  std::string name;  // for the dump
};

class Event : public Handle<Event> {
 public:
  constexpr Event() noexcept = default;
  explicit Event(const Text& name) noexcept { set(flopwatch_event_register(name)); }
  Event(const Text& name, Class group) noexcept {
    set(flopwatch_event_register_in(name, group.id()));
  }
  static Event find(const Text& name) noexcept { return from_id(flopwatch_event_find(name)); }
  const char* name() const noexcept { return flopwatch_event_name(id()); }

  Status begin() const noexcept { return flopwatch_event_begin(id()); }
  Status end() const noexcept { return flopwatch_event_end(id()); }

  using Attached = const flopwatch_object*;
  Status begin(Attached a, Attached b = nullptr, Attached c = nullptr,
               Attached d = nullptr) const noexcept {
    return flopwatch_event_begin_with(id(), a, b, c, d);
  }
  Status end(Attached a, Attached b = nullptr, Attached c = nullptr,
             Attached d = nullptr) const noexcept {
    return flopwatch_event_end_with(id(), a, b, c, d);
  }

  Status mute(Stage stage = current_stage) const noexcept {
    return flopwatch_event_mute(id(), stage.id());
  }
  Status unmute(Stage stage = current_stage) const noexcept {
    return flopwatch_event_unmute(id(), stage.id());
  }
  Status set_collective(bool on) const noexcept {
    return flopwatch_event_set_collective(id(), on ? 1 : 0);
  }
  Status set_dof(int slot, double dof) const noexcept {
    return flopwatch_event_set_dof(id(), slot, dof);
  }
  Status set_error(int slot, double error) const noexcept {
    return flopwatch_event_set_error(id(), slot, error);
  }

  Status set_active(bool on, Stage stage = all_stages) const noexcept {
    return flopwatch_event_set_active(id(), stage.id(), on ? 1 : 0);
  }
  bool is_active(Stage stage = current_stage) const noexcept {
    return flopwatch_event_is_active(id(), stage.id()) != 0;
  }

  Figures figures(Stage stage = all_stages) const noexcept {
    Figures figures;
    flopwatch_event_figures(id(), stage.id(), &figures);
    return figures;
  }
  double amount(Counter counter, Stage stage = all_stages) const noexcept {
    double amount;
    flopwatch_event_counter(id(), stage.id(), counter.id(), &amount);
    return amount;
  }
};

// Keeps an event open, or a stage pushed, until the end of the block. It never communicates, so it
// is safe while an exception unwinds one rank.
class [[nodiscard]] Scope {
 public:
  [[nodiscard]] explicit Scope(Event event) noexcept {
    if (FLOPWATCH_INTERNAL_OPEN(CALLS) && (flopwatch_event_begin)(event.id()) == FLOPWATCH_OK) {
      begun_ = event;
    }
  }
  [[nodiscard]] explicit Scope(Stage stage) noexcept : pushed_{true} { stage.push(); }
  ~Scope() {
    if (begun_) begun_.end();
    if (pushed_) Stage::pop();
  }

  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  static void* operator new(std::size_t) = delete;

 private:
  Event begun_;
  bool pushed_ = false;
};

// Times what the thread gives a CUDA stream until the end of the block, under -log_view_gpu_time.
class [[nodiscard]] GpuSpan {
 public:
  [[nodiscard]] explicit GpuSpan(void* stream = nullptr) noexcept : stream_{stream} {
    flopwatch_gpu_span_begin(stream);
  }
  ~GpuSpan() { flopwatch_gpu_span_end(stream_); }

  GpuSpan(const GpuSpan&) = delete;
  GpuSpan& operator=(const GpuSpan&) = delete;
  static void* operator new(std::size_t) = delete;

 private:
  void* stream_;
};

// A block that may run once to warm up before it is measured:
//   for (flopwatch::Preload block{true, "Assemble"}; block.next();) { ... block.stage("Solve"); ...
//   }
class Preload {
 public:
  Preload(bool warm_up, const Text& first_stage) noexcept
      : block_{flopwatch_preload_begin(warm_up ? 1 : 0, first_stage)} {}
  bool next() noexcept { return flopwatch_preload_next(&block_) != 0; }
  Status stage(const Text& name) const noexcept { return flopwatch_preload_stage(&block_, name); }
  bool is_warming_up() const noexcept { return block_.pass < block_.last_pass; }

 private:
  flopwatch_preload block_;
};

// Whether a name of this type is the same each time: a literal, or __func__.
template <class Name>
constexpr bool is_fixed_name =
    std::is_array_v<std::remove_reference_t<Name>>&& std::is_const_v<std::remove_reference_t<Name>>;

inline Status init(int argc, const char* const* argv) noexcept {
  return flopwatch_init(argc, const_cast<char* const*>(argv));
}
inline Status set_options(const Text& options) noexcept { return flopwatch_set_options(options); }
inline Status summary_start() noexcept { return flopwatch_summary_start(); }
inline Status view(const Text& spec = nullptr) noexcept { return flopwatch_view(spec); }
inline Status view_rank(const Text& spec = nullptr) noexcept { return flopwatch_view_rank(spec); }
inline Status tree_start() noexcept { return flopwatch_tree_start(); }
inline Status set_threshold(double percent) noexcept { return flopwatch_set_threshold(percent); }
inline Status dump(const Text& name = nullptr) noexcept { return flopwatch_dump(name); }
inline Status set_timeline_active(bool on) noexcept {
  return flopwatch_timeline_set_active(on ? 1 : 0);
}
inline Status pause() noexcept { return flopwatch_pause(); }
inline Status resume() noexcept { return flopwatch_resume(); }
inline Status step() noexcept { return flopwatch_step(); }
inline Status add_send(double bytes) noexcept { return flopwatch_add_send(bytes); }
inline Status add_receive(double bytes) noexcept { return flopwatch_add_receive(bytes); }
inline Status add_reduction(double bytes) noexcept { return flopwatch_add_reduction(bytes); }
inline Status add_gpu_flops(double flops) noexcept { return flopwatch_add_gpu_flops(flops); }
inline Status add_copy_to_gpu(double bytes) noexcept { return flopwatch_add_copy_to_gpu(bytes); }
inline Status add_copy_from_gpu(double bytes) noexcept {
  return flopwatch_add_copy_from_gpu(bytes);
}
inline Status add_gpu_time(double seconds) noexcept { return flopwatch_add_gpu_time(seconds); }
inline Status gpu_wait() noexcept { return flopwatch_gpu_wait(); }
inline Status finish() noexcept { return flopwatch_finish(); }
inline Status add_flops(double flops) noexcept { return flopwatch_add_flops(flops); }
inline bool is_recording() noexcept { return flopwatch_is_recording() != 0; }
inline Status set_metadata(const Text& key, const Text& value) noexcept {
  return flopwatch_set_metadata(key, value);
}

}  // inline namespace
}  // namespace flopwatch

// Times the rest of the block as an event. A literal name is registered once. Any other is looked
// up every time, which takes a lock.
#ifdef FLOPWATCH_DISABLE
#define FLOPWATCH_SCOPE(name) static_cast<void>(sizeof(name))
#else
#define FLOPWATCH_SCOPE(name) FLOPWATCH_INTERNAL_SCOPE(name, __COUNTER__)
#define FLOPWATCH_INTERNAL_SCOPE(name, number) FLOPWATCH_INTERNAL_NUMBERED(name, number)
#define FLOPWATCH_INTERNAL_NUMBERED(name, number)                                                \
  static const ::flopwatch::Event flopwatch_event_##number =                                     \
      ::flopwatch::is_fixed_name<decltype(name)> ? ::flopwatch::Event{name}                      \
                                                 : ::flopwatch::Event{};                         \
  const ::flopwatch::Scope flopwatch_scope_##number {                                            \
    ::flopwatch::is_fixed_name<decltype(name)> ? flopwatch_event_##number : ::flopwatch::Event { \
      name                                                                                       \
    }                                                                                            \
  }
#endif

#endif  // FLOPWATCH_FLOPWATCH_HPP
