// A value that one thread writes and any thread may read, without locks or locked instructions.
#pragma once

#include <atomic>
#include <type_traits>

#if defined(__SANITIZE_THREAD__)
#define FLOPWATCH_THREAD_SANITIZER 1
#elif defined(__has_feature)
#define FLOPWATCH_THREAD_SANITIZER __has_feature(thread_sanitizer)
#endif

namespace flopwatch::impl {

template <class T>
class Published {
 public:
  Published() = default;
  constexpr explicit Published(T value) : value_{value} {}
  Published(const Published& other) : value_{other.own()} {}
  Published& operator=(const Published&) = delete;

  T get() const { return value_.load(std::memory_order_acquire); }

  // For the writer only.
  T own() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_release); }
  void add(T amount) {
    // The same as the last line, for which compilers take up to five instructions.
#if defined(__x86_64__) && !FLOPWATCH_THREAD_SANITIZER
    if constexpr (std::is_same_v<T, double>) {
      asm volatile("addsd %1, %0; movsd %0, %1" : "+x"(amount), "+m"(value_));
      return;
    } else if constexpr (sizeof(T) == 8) {
      asm volatile("addq %1, %0" : "+m"(value_) : "er"(amount));
      return;
    }
#endif
    set(own() + amount);
  }
  void subtract(T amount) {
#if defined(__x86_64__) && !FLOPWATCH_THREAD_SANITIZER
    static_assert(std::is_integral_v<T> && sizeof(T) == 8);
    asm volatile("subq %1, %0" : "+m"(value_) : "er"(amount));
#else
    set(own() - amount);
#endif
  }

 private:
  std::atomic<T> value_{};
};

}  // namespace flopwatch::impl
