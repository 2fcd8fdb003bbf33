// Solves -laplace(u) = f on the unit square, with u = 0 on its edge, and checks the answer.
//
//   mpiexec -n 2 poisson [--n POINTS_PER_SIDE] [--imbalance FACTOR] -log_view
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <flopwatch/flopwatch.hpp>
#include <string>
#include <string_view>

#include "solver.hpp"
#include "strip.hpp"

namespace {

const flopwatch::Stage setup{"Setup"};
const flopwatch::Stage solve{"Solve"};
const flopwatch::Stage check{"Check"};

// Gives NaN for a value that is missing or not a number.
double argument(int argc, char** argv, std::string_view name, double otherwise) {
  for (int i = 1; i < argc; ++i) {
    if (argv[i] != name) continue;
    char* end = nullptr;
    const double value = i + 1 < argc ? std::strtod(argv[i + 1], &end) : 0;
    return end != nullptr && *end == '\0' ? value : NAN;
  }
  return otherwise;
}

// The solution is u = x(1-x) y(1-y). The five-point stencil is exact for it, so only the solver's
// tolerance separates the computed answer from it.
void assemble(const Strip& strip, Vector& b, Vector& exact) {
  FLOPWATCH_SCOPE("Assemble");
  const double width = 1.0 / (strip.n() + 1);
  const double scale = 2 * width * width;
  for (int i = 0; i < strip.rows(); ++i) {
    const double y = (strip.first_row() + i + 1) * width;
    const double y_part = y * (1 - y);
    const auto exact_row = strip.row(exact, i);
    const auto b_row = strip.row(b, i);
    for (std::size_t j = 0; j < b_row.size(); ++j) {
      const double x = static_cast<double>(j + 1) * width;
      const double x_part = x * (1 - x);
      exact_row[j] = x_part * y_part;
      b_row[j] = scale * (x_part + y_part);
    }
  }
  flopwatch::add_flops(strip.rows() * (3 + 6.0 * strip.n()));
}

bool solve_and_check(const Strip& strip, bool speak) {
  Vector b = strip.make_vector();
  Vector exact = strip.make_vector();
  Vector x;
  {
    const flopwatch::Scope in{setup};
    assemble(strip, b, exact);
  }
  int iterations = 0;
  {
    const flopwatch::Scope in{solve};
    iterations = conjugate_gradients(strip, b, x, 1e-10);
  }
  const flopwatch::Scope in{check};
  strip.axpy(-1, exact, x);
  const double squared_error = strip.dot(x, x);
  const double error = std::sqrt(squared_error / strip.dot(exact, exact));
  const bool right = error < 1e-8;
  if (speak) {
    std::printf("Poisson on %d x %d points: %d iterations, relative error %.1e: %s\n", strip.n(),
                strip.n(), iterations, error, right ? "correct" : "WRONG");
  }
  flopwatch::set_metadata("iterations", std::to_string(iterations));
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  flopwatch::init(argc, argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const double n = argument(argc, argv, "--n", 400);
  const double imbalance = argument(argc, argv, "--imbalance", 1);
  int status = 2;
  if (n >= 2 && n >= ranks && n <= 100'000 && imbalance >= 1) {
    status = solve_and_check(Strip{static_cast<int>(n), imbalance}, rank == 0) ? 0 : 1;
  } else if (rank == 0) {
    std::fprintf(stderr,
                 "poisson: --n takes a number from 2 to 100000 and no less than the ranks, and "
                 "--imbalance a factor of at least 1\n");
  }
  MPI_Finalize();
  return status;
}
