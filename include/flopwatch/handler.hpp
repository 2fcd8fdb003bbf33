// Handlers of the program's own, in C++.
//
//   struct Printer : flopwatch::Listener {
//     void begin(const flopwatch::Moment& moment) override { ... }
//   };
//   flopwatch::Handler handler{std::make_shared<Printer>()};
//   handler.start();
#ifndef FLOPWATCH_HANDLER_HPP
#define FLOPWATCH_HANDLER_HPP

#include <flopwatch/flopwatch.hpp>
#include <memory>
#include <utility>

namespace flopwatch {

#ifdef FLOPWATCH_DISABLE
inline namespace disabled {
#else
inline namespace v1 {
#endif

using Moment = flopwatch_moment;

// Override what is of interest. The rules are those of flopwatch_callbacks.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void begin(const Moment& /*moment*/) {}
  virtual void end(const Moment& /*moment*/) {}
  virtual void push(const Moment& /*moment*/) {}
  virtual void pop(const Moment& /*moment*/) {}
  virtual void sync(const Moment& /*moment*/) {}
  virtual void object_create(const Moment& /*moment*/) {}
  virtual void object_destroy(const Moment& /*moment*/) {}
  virtual void view(const char* /*spec*/) {}
};

class Handler : public Handle<Handler> {
 public:
  constexpr Handler() noexcept = default;

  // Holds on to the listener until the handler is destroyed, at the latest by the finish.
  explicit Handler(std::shared_ptr<Listener> listener) {
    auto state = std::make_unique<State>(std::move(listener));
    flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
    table.begin = forward<&Listener::begin>;
    table.end = forward<&Listener::end>;
    table.push = forward<&Listener::push>;
    table.pop = forward<&Listener::pop>;
    table.sync = forward<&Listener::sync>;
    table.object_create = forward<&Listener::object_create>;
    table.object_destroy = forward<&Listener::object_destroy>;
    table.view = [](void* held, const char* spec) {
      contain([=] { (*static_cast<State*>(held))->view(spec); });
    };
    table.destroy = [](void* held) { delete static_cast<State*>(held); };
    if (*state) set(flopwatch_handler_create(&table, state.get()));
    if (*this) static_cast<void>(state.release());
  }

  static Handler of_type(const Text& type) noexcept {
    return from_id(flopwatch_handler_create_by_type(type));
  }
  static Handler find(const Text& type) noexcept { return from_id(flopwatch_handler_find(type)); }

  // Makes `of_type(type)` give a handler with a new, default-constructed listener.
  template <class SomeListener>
  static Status register_type(const Text& type) noexcept {
    const auto make = [](void*) {
      flopwatch_handler made = FLOPWATCH_INVALID;
      contain([&made] { made = Handler{std::make_shared<SomeListener>()}.id(); });
      return made;
    };
    return flopwatch_handler_register_type(type, make, nullptr);
  }

  Status start() const noexcept { return flopwatch_handler_start(id()); }
  Status stop() const noexcept { return flopwatch_handler_stop(id()); }
  Status destroy() const noexcept { return flopwatch_handler_destroy(id()); }
  Status view(const Text& spec = nullptr) const noexcept {
    return flopwatch_handler_view(id(), spec);
  }

 private:
  using State = std::shared_ptr<Listener>;

  // The library may have a C++ runtime of its own, so exceptions are caught in the program's.
  template <class Work>
  static void contain(Work work) {
#ifdef __cpp_exceptions
    try {
      work();
    } catch (...) {
      flopwatch_internal_callback_threw();
    }
#else
    work();
#endif
  }

  template <void (Listener::*method)(const Moment&)>
  static void forward(void* held, const Moment* moment) {
    contain([=] { (static_cast<State*>(held)->get()->*method)(*moment); });
  }
};

}  // inline namespace
}  // namespace flopwatch

#endif  // FLOPWATCH_HANDLER_HPP
