#include "solver.hpp"

#include <flopwatch/flopwatch.hpp>

int conjugate_gradients(const Strip& strip, const Vector& b, Vector& x, double tolerance) {
  FLOPWATCH_SCOPE("CGSolve");
  x = strip.make_vector();
  Vector residual = b;
  Vector direction = b;
  Vector product = strip.make_vector();

  double squared_norm = strip.dot(residual, residual);
  const double target = tolerance * tolerance * squared_norm;
  int iterations = 0;
  for (; squared_norm > target && iterations < 100 * strip.n(); ++iterations) {
    strip.multiply(direction, product);
    const double step = squared_norm / strip.dot(direction, product);
    strip.axpy(step, direction, x);
    strip.axpy(-step, product, residual);
    const double previous = squared_norm;
    squared_norm = strip.dot(residual, residual);
    strip.aypx(squared_norm / previous, residual, direction);
  }
  return iterations;
}
