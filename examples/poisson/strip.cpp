#include "strip.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <flopwatch/flopwatch.hpp>

namespace {

const flopwatch::Event mat_mult{"MatMult"};
const flopwatch::Event halo_exchange{"HaloExchange"};
const flopwatch::Event vec_dot{"VecDot"};
const flopwatch::Event vec_axpy{"VecAXPY"};
const flopwatch::Event vec_aypx{"VecAYPX"};
const flopwatch::Counter stencil_points{"Stencil", "points"};

}  // namespace

Strip::Strip(int n, double imbalance) : n_{n} {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int share = std::max(1, static_cast<int>(n / (ranks - 1 + imbalance)));
  const bool last = rank == ranks - 1;
  first_row_ = rank * share;
  rows_ = last ? n - first_row_ : share;
  below_ = rank == 0 ? MPI_PROC_NULL : rank - 1;
  above_ = last ? MPI_PROC_NULL : rank + 1;
}

void Strip::exchange_halos(Vector& x) const {
  const flopwatch::Scope timed{halo_exchange};
  std::array<MPI_Request, 4> requests{};
  MPI_Request* request = requests.data();
  MPI_Irecv(row(x, -1).data(), n_, MPI_DOUBLE, below_, 0, MPI_COMM_WORLD, request++);
  MPI_Irecv(row(x, rows_).data(), n_, MPI_DOUBLE, above_, 0, MPI_COMM_WORLD, request++);
  MPI_Isend(row(x, 0).data(), n_, MPI_DOUBLE, below_, 0, MPI_COMM_WORLD, request++);
  MPI_Isend(row(x, rows_ - 1).data(), n_, MPI_DOUBLE, above_, 0, MPI_COMM_WORLD, request);
  std::array<MPI_Status, 4> statuses{};
  MPI_Waitall(4, requests.data(), statuses.data());
}

void Strip::multiply(Vector& x, Vector& y) const {
  const flopwatch::Scope timed{mat_mult};
  exchange_halos(x);
  for (int i = 0; i < rows_; ++i) {
    const auto below = row(x, i - 1);
    const auto here = row(x, i);
    const auto above = row(x, i + 1);
    const auto result = row(y, i);
    const std::size_t last = here.size() - 1;
    result[0] = 4 * here[0] - below[0] - above[0] - here[1];
    for (std::size_t j = 1; j < last; ++j) {
      result[j] = 4 * here[j] - below[j] - above[j] - here[j - 1] - here[j + 1];
    }
    result[last] = 4 * here[last] - below[last] - above[last] - here[last - 1];
  }
  flopwatch::add_flops(5 * points() - 2.0 * rows_);  // a row's two ends lack a neighbour
  stencil_points.add(points());
}

double Strip::dot(const Vector& x, const Vector& y) const {
  const flopwatch::Scope timed{vec_dot};
  double sum = 0;
  for (std::size_t k = offset(1); k < offset(rows_ + 1); ++k) sum += x[k] * y[k];
  flopwatch::add_flops(2 * points());
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

void Strip::axpy(double a, const Vector& x, Vector& y) const {
  const flopwatch::Scope timed{vec_axpy};
  for (std::size_t k = offset(1); k < offset(rows_ + 1); ++k) y[k] += a * x[k];
  flopwatch::add_flops(2 * points());
}

void Strip::aypx(double a, const Vector& x, Vector& y) const {
  const flopwatch::Scope timed{vec_aypx};
  for (std::size_t k = offset(1); k < offset(rows_ + 1); ++k) y[k] = x[k] + a * y[k];
  flopwatch::add_flops(2 * points());
}
