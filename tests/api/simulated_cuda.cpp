// Built against the real cuda.h, which checks the signatures and numbers that flopwatch assumes.
#include "simulated_cuda.hpp"

#include <cuda.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

struct CUctx_st {
  unsigned long long id;
};

struct CUstream_st {
  CUcontext context;
  double queued = 0;
  double finished = 0;
  bool capturing = false;
};

struct CUevent_st {
  CUcontext context;
  unsigned long long context_id;
  CUstream stream = nullptr;
  double time = 0;
};

namespace {

struct Machine {
  std::mutex mutex;
  std::array<CUctx_st, 2> contexts{{{1}, {2}}};
  std::deque<CUstream_st> streams{{contexts.data()},
                                  {&contexts[1]}};  // the default ones come first
  std::deque<CUevent_st> events;
  CUresult error = CUDA_ERROR_NOT_INITIALIZED;
  int queries_left = -1;
  int violations = 0;
};

Machine& machine = *new Machine;
thread_local std::size_t current_device = 0;
thread_local CUcontext pushed_context = nullptr;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUstream_st& stream_of(void* stream) {
  return stream != nullptr ? *static_cast<CUstream>(stream) : machine.streams[current_device];
}

bool any_is_capturing() {
  return std::any_of(machine.streams.begin(), machine.streams.end(),
                     [](const CUstream_st& stream) { return stream.capturing; });
}

CUresult violation(CUresult error) { return ++machine.violations, error; }

CUresult state_of(CUevent event) {
  if (event->context_id != event->context->id) return violation(CUDA_ERROR_INVALID_HANDLE);
  if (any_is_capturing() && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
    return violation(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  if (machine.queries_left > 0 && --machine.queries_left == 0) {
    for (CUstream_st& stream : machine.streams) stream.finished = stream.queued;
  }
  return event->time <= event->stream->finished ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

template <class Work>
auto locked(Work work) {
  const std::lock_guard lock{machine.mutex};
  return work();
}

template <class Work>
CUresult driver_call(Work work) {
  return locked([&] { return machine.error != CUDA_SUCCESS ? machine.error : work(); });
}

}  // namespace

namespace simulated {

void start() {
  fail_with(CUDA_SUCCESS);
  static const int once = std::atexit([] { fail_with(CUDA_ERROR_DEINITIALIZED); });
  static_cast<void>(once);
}

void use_device(int device) { current_device = static_cast<std::size_t>(device); }

void* new_stream(int device) {
  return locked([=] {
    return &machine.streams.emplace_back(
        CUstream_st{&machine.contexts.at(static_cast<std::size_t>(device))});
  });
}

void launch(void* stream, double milliseconds) {
  locked([=] { stream_of(stream).queued += milliseconds; });
}
void finish(void* stream) {
  locked([=] { stream_of(stream).finished = stream_of(stream).queued; });
}
void finish_after_queries(int queries) {
  locked([=] { machine.queries_left = queries; });
}
void set_capturing(void* stream, bool capturing) {
  locked([=] { stream_of(stream).capturing = capturing; });
}
void fail_with(int error) {
  locked([=] { machine.error = static_cast<CUresult>(error); });
}
void reset_device(int device) {
  locked([=] { machine.contexts.at(static_cast<std::size_t>(device)).id += 2; });
}
int events_created() {
  return locked([] { return static_cast<int>(machine.events.size()); });
}

int violations() {
  const bool restored = pushed_context == nullptr && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  return locked([=] { return machine.violations + (restored ? 0 : 1); });
}

}  // namespace simulated

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : nullptr;
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return driver_call([=] { return pushed_context = context, CUDA_SUCCESS; });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = std::exchange(pushed_context, nullptr);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return driver_call([=] { return *id = context->id, CUDA_SUCCESS; });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return driver_call([=] { return *context = stream_of(stream).context, CUDA_SUCCESS; });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return driver_call([=] {
    if (stream == nullptr && any_is_capturing()) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *status = stream_of(stream).capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                          : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return driver_call([=] {
    if (pushed_context == nullptr || flags != CU_EVENT_DEFAULT)
      return violation(CUDA_ERROR_INVALID_CONTEXT);
    *event = &machine.events.emplace_back(CUevent_st{pushed_context, pushed_context->id});
    return CUDA_SUCCESS;
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return driver_call([=] {
    CUstream_st& target = stream_of(stream);
    if (target.capturing || event->context_id != target.context->id)
      return violation(CUDA_ERROR_INVALID_HANDLE);
    event->stream = &target;
    event->time = target.queued;
    return CUDA_SUCCESS;
  });
}

// CUDA 13's header renames this, and its driver keeps the older name too.
static_assert(std::is_same_v<decltype(cuEventElapsedTime), CUresult(float*, CUevent, CUevent)>);
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return driver_call([=] {
    *milliseconds = static_cast<float>(end->time - start->time);
    return std::max(state_of(start), state_of(end));
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
