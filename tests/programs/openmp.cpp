#include "scenarios.hpp"

int main() {
  const flopwatch::Scope in{flopwatch::Stage{"Parallel"}};
  for (int step = 0; step < 5; ++step) {
    {
      FLOPWATCH_SCOPE("Bare");
#pragma omp parallel num_threads(4)
      flopwatch::add_flops(1);
    }
    FLOPWATCH_SCOPE("Outer");
#pragma omp parallel num_threads(4)
    work("Inner", 10);
  }
}
