#include "features/gpu/cuda_clock.hpp"

#include <dlfcn.h>

#include <memory>
#include <string>

namespace flopwatch::impl {
namespace {

// The driver's numbers, so that building needs no toolkit.
namespace cuda {
constexpr int success = 0;
constexpr int not_initialized = 3;
constexpr int stub_library = 34;
constexpr int no_device = 100;
constexpr int invalid_context = 201;
constexpr int not_ready = 600;
constexpr int capture_implicit = 906;
constexpr int relaxed_capture_mode = 2;
}  // namespace cuda

}  // namespace

struct CudaClock::Driver {
  explicit Driver(void* its_library) : library{its_library} {}

  template <class... Parameters>
  using Function = int (*)(Parameters...);

  // Becomes the function of that name, whatever its type.
  struct Symbol {
    void* address;
    template <class Pointer>
    operator Pointer() const {
      return reinterpret_cast<Pointer>(address);
    }
  };

  Symbol find(const char* name) {
    void* const address = library != nullptr ? dlsym(library, name) : nullptr;
    if (address == nullptr) missing = name;
    return {address};
  }

  void* library;  // null if there is none
  const char* missing = nullptr;
  Function<int, const char**> error_name = find("cuGetErrorName");
  Function<void*, int*> is_capturing = find("cuStreamIsCapturing");
  Function<int*> exchange_capture_mode = find("cuThreadExchangeStreamCaptureMode");
  Function<void*, void**> context_of = find("cuStreamGetCtx");
  Function<void*, unsigned long long*> context_id = find("cuCtxGetId");
  Function<void*> push_context = find("cuCtxPushCurrent_v2");
  Function<void**> pop_context = find("cuCtxPopCurrent_v2");
  Function<void**, unsigned> create_event = find("cuEventCreate");
  Function<void*, void*> record_event = find("cuEventRecord");

  Function<float*, void*, void*> milliseconds_between = find("cuEventElapsedTime");
};

// Makes a context current for the length of a block. It also relaxes the thread's capture mode,
// since asking about an event would otherwise ruin a graph that any stream is capturing.
class CudaClock::Visit {
 public:
  Visit(const Driver& driver, void* context)
      : driver_{driver},
        relaxed_{driver.exchange_capture_mode(&mode_) == cuda::success},
        error_{driver.push_context(context)} {}

  ~Visit() {
    void* ours = nullptr;
    if (error_ == cuda::success) driver_.pop_context(&ours);
    if (relaxed_) driver_.exchange_capture_mode(&mode_);
  }

  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  int error() const { return error_; }

 private:
  const Driver& driver_;
  int mode_ = cuda::relaxed_capture_mode;
  bool relaxed_;
  int error_;
};

// No lock may be held here: a thread that is loading a library may be waiting for it.
const CudaClock::Driver& CudaClock::driver() {
  const Driver* known = driver_.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto loaded = std::make_unique<Driver>(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL));
  dlerror();  // clears what the program would find there
  return driver_.compare_exchange_strong(known, loaded.get()) ? *loaded.release() : *known;
}

GpuClock::Outcome CudaClock::place(GpuStream stream, Mark& mark) {
  if (driver().library == nullptr) return Outcome::no_device;
  if (driver().missing != nullptr)
    return give_up(std::string{"the CUDA driver is older than 12.0, and lacks "} +
                   driver().missing);

  int capturing = 0;
  int error = driver().is_capturing(stream, &capturing);
  // A mark would become part of the graph, where it cannot be read.
  if (error == cuda::capture_implicit || (error == cuda::success && capturing != 0))
    return Outcome::failed;
  if (error == cuda::success) error = record(stream, mark);

  if (error == cuda::not_initialized || error == cuda::stub_library || error == cuda::no_device ||
      error == cuda::invalid_context) {
    return Outcome::no_device;
  }
  if (error != cuda::success) return give_up(error);
  if (!has_marked_.load(std::memory_order_relaxed) && !has_marked_.exchange(true)) on_first_mark_();
  return Outcome::done;
}

int CudaClock::record(GpuStream stream, Mark& mark) {
  void* context = nullptr;
  unsigned long long id = 0;
  if (const int error = driver().context_of(stream, &context)) return error;
  if (const int error = driver().context_id(context, &id)) return error;
  const Visit visit{driver(), context};
  if (visit.error() != cuda::success) return visit.error();

  Mark fresh{nullptr, context, id};
  {
    const std::lock_guard lock{mutex_};
    if (std::vector<void*>& spare = spare_events_[id]; !spare.empty()) {
      fresh.event = spare.back();
      spare.pop_back();
    }
  }
  if (fresh.event == nullptr) {
    if (const int error = driver().create_event(&fresh.event, 0)) return error;
  }
  const int error = driver().record_event(fresh.event, stream);
  if (error == cuda::success) {
    mark = fresh;
  } else {
    release(fresh);
  }
  return error;
}

GpuClock::Outcome CudaClock::measure(const Mark& from, const Mark& to, double& seconds) {
  // A reset keeps the context's handle, but changes its id and frees its events.
  unsigned long long id = 0;
  if (const int error = driver().context_id(to.context, &id)) return give_up(error);
  if (id != to.context_id || id != from.context_id)
    return give_up("the device was reset or changed before the time was read");

  const Visit visit{driver(), to.context};
  float milliseconds = 0;
  int error = visit.error();

  if (error == cuda::success)
    error = driver().milliseconds_between(&milliseconds, from.event, to.event);
  if (error == cuda::not_ready) return Outcome::not_yet;
  if (error != cuda::success) return give_up(error);
  seconds = static_cast<double>(milliseconds) / 1000;
  return Outcome::done;
}

void CudaClock::release(const Mark& mark) {
  if (mark.event == nullptr) return;
  const std::lock_guard lock{mutex_};
  spare_events_[mark.context_id].push_back(mark.event);
}

GpuClock::Outcome CudaClock::give_up(std::string_view why) {
  if (!has_warned_.exchange(true)) warn_("some GPU spans are not timed: ", why);
  return Outcome::failed;
}

GpuClock::Outcome CudaClock::give_up(int error) {
  const char* name = nullptr;
  const bool named = driver().error_name(error, &name) == cuda::success && name != nullptr;
  return give_up("the CUDA driver returned " + (named ? name : std::to_string(error)));
}

}  // namespace flopwatch::impl
