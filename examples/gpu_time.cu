// Times kernels without waiting for them, and checks the result against plain CUDA
// events. Run it with -log_view -log_view_gpu_time, and without the second option to see what
// timing costs.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <flopwatch/flopwatch.hpp>
#include <vector>

namespace {

constexpr int length = 1 << 24;
constexpr int flops_per_element = 512;
constexpr int launches = 200;
constexpr std::size_t bytes = length * sizeof(float);

const flopwatch::Event iterate{"Iterate"};

__global__ void iterate_kernel(float* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = values[i];
  for (int step = 0; step < flops_per_element / 2; ++step) x = x * 0.999F + 0.001F;
  values[i] = x;
}

void launch(float* values, cudaStream_t stream) {
  constexpr int block = 256;
  iterate_kernel<<<length / block, block, 0, stream>>>(values);
}

void launch_logged(float* values, cudaStream_t stream) {
  const flopwatch::Scope timed{iterate};
  const flopwatch::GpuSpan span{stream};
  launch(values, stream);
  flopwatch::add_gpu_flops(1.0 * flops_per_element * length);
}

double seconds_by_cuda_events(float* values, cudaStream_t stream) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start, stream);
  for (int i = 0; i < launches; ++i) launch(values, stream);
  cudaEventRecord(end, stream);
  cudaEventSynchronize(end);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  return milliseconds / 1000;
}

}  // namespace

int main(int argc, char** argv) {
  flopwatch::init(argc, argv);
  float* values = nullptr;
  if (const cudaError_t error = cudaMalloc(&values, bytes)) {
    std::fprintf(stderr, "This example needs a GPU: %s\n", cudaGetErrorString(error));
    return 1;
  }
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);

  std::vector<float> host(length, 2);
  {
    FLOPWATCH_SCOPE("Upload");
    cudaMemcpy(values, host.data(), bytes, cudaMemcpyHostToDevice);
    flopwatch::add_copy_to_gpu(bytes);
  }

  seconds_by_cuda_events(values, stream);  // to warm up
  const double plain = seconds_by_cuda_events(values, stream);

  const auto start = std::chrono::steady_clock::now();
  {
    FLOPWATCH_SCOPE("Solve");
    for (int i = 0; i < launches; ++i) launch_logged(values, stream);
    cudaStreamSynchronize(stream);
  }
  const std::chrono::duration<double> logged = std::chrono::steady_clock::now() - start;

  {
    FLOPWATCH_SCOPE("Download");
    cudaMemcpy(host.data(), values, bytes, cudaMemcpyDeviceToHost);
    flopwatch::add_copy_from_gpu(bytes);
  }

  std::printf(
      "%d kernels: %.6f s by plain CUDA events, %.6f s by flopwatch, %.6f s on the wall while "
      "logged\n",
      launches, plain, iterate.figures().gpu_time, logged.count());
}
