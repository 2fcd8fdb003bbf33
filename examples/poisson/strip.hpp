// One rank's rows of an n by n grid, and the operations on vectors over it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The rank's own rows, between two halo rows that hold its neighbours' values or the boundary's 0.
using Vector = std::vector<double>;

class Strip {
 public:
  // The last rank gets `imbalance` times as many rows as each of the others.
  Strip(int n, double imbalance);

  int n() const { return n_; }
  int first_row() const { return first_row_; }
  int rows() const { return rows_; }

  Vector make_vector() const { return Vector(offset(rows_ + 2)); }
  // Rows are numbered from 0, so the halos are -1 and rows().
  std::span<double> row(Vector& x, int row) const { return {&x[offset(row + 1)], offset(1)}; }

  // y = A x, where A is the five-point Laplacian times the squared mesh width.
  void multiply(Vector& x, Vector& y) const;
  double dot(const Vector& x, const Vector& y) const;
  // y += a x
  void axpy(double a, const Vector& x, Vector& y) const;
  // y = x + a y
  void aypx(double a, const Vector& x, Vector& y) const;

 private:
  std::size_t offset(int rows) const {
    return static_cast<std::size_t>(rows) * static_cast<std::size_t>(n_);
  }
  double points() const { return static_cast<double>(offset(rows_)); }
  void exchange_halos(Vector& x) const;

  int n_;
  int first_row_;
  int rows_;
  int below_;  // neighbouring ranks, or MPI_PROC_NULL
  int above_;
};
