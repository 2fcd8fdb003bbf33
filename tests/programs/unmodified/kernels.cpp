// A Kokkos program with one of everything that a tool is told of.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>

namespace physics {
struct Unlabelled {
  void operator()(int /*i*/) const {}
};
}  // namespace physics

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos{argc, argv};
  Kokkos::Profiling::ProfilingSection section{"Section"};
  section.start();
  const Kokkos::View<double*> x{"x", 1000};
  const Kokkos::View<double*> y{"y", 1000};
  Kokkos::Profiling::pushRegion("Step");
  section.stop();
  double sum = 0;
  for (int step = 0; step < 3; ++step) {
    Kokkos::parallel_for("fill", 1000, [=](int i) { x(i) = 1; });
    Kokkos::deep_copy(y, x);
  }
  Kokkos::parallel_reduce(
      "f", 1000, [=](int i, double& part) { part += y(i); }, sum);
  Kokkos::parallel_scan("scan", 1000, [=](int i, double& part, bool /*last*/) { part += y(i); });
  Kokkos::Profiling::popRegion();
  Kokkos::parallel_for(1, physics::Unlabelled{});
  Kokkos::Profiling::markEvent("Done");
  std::printf("%g\n", sum);
}
