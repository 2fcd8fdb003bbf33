// The entry points for work on a GPU.
#include <flopwatch/flopwatch.h>

#include "runtime/request.hpp"

using namespace flopwatch::impl;
using this_thread::record_if;

namespace {

// NULL and cudaStreamLegacy are the same stream.
GpuStream one_name_for(GpuStream stream) {
  constexpr std::uintptr_t legacy = 1;
  return reinterpret_cast<std::uintptr_t>(stream) == legacy ? nullptr : stream;
}

}  // namespace

flopwatch_status flopwatch_add_gpu_flops(double flops) {
  return record_if(gate::work, [=](Recorder& recorder) { return recorder.add_gpu_flops(flops); });
}

flopwatch_status flopwatch_add_gpu_time(double seconds) {
  return record_if(gate::work, [=](Recorder& recorder) {
    return recorder.add_checked("flopwatch_add_gpu_time", metric::gpu_time, seconds);
  });
}

flopwatch_status flopwatch_add_copy_to_gpu(double bytes) {
  return record_if(gate::work, [=](Recorder& recorder) {
    return recorder.add_traffic("flopwatch_add_copy_to_gpu", metric::copies_to_gpu,
                                metric::bytes_to_gpu, bytes);
  });
}

flopwatch_status flopwatch_add_copy_from_gpu(double bytes) {
  return record_if(gate::work, [=](Recorder& recorder) {
    return recorder.add_traffic("flopwatch_add_copy_from_gpu", metric::copies_from_gpu,
                                metric::bytes_from_gpu, bytes);
  });
}

flopwatch_status flopwatch_gpu_span_begin(void* stream) {
  return record_if(gate::calls, [=](Recorder& recorder) {
    return recorder.mark_gpu_span(one_name_for(stream), SpanEdge::begin);
  });
}

flopwatch_status flopwatch_gpu_span_end(void* stream) {
  return record_if(gate::calls, [=](Recorder& recorder) {
    return recorder.mark_gpu_span(one_name_for(stream), SpanEdge::end);
  });
}

flopwatch_status flopwatch_gpu_wait() {
  return Request::perform(__func__, [](const Request& request) { request.session().flush(); });
}
