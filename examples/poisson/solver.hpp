#pragma once

#include "strip.hpp"

// Solves A x = b by conjugate gradients, from x = 0, until the residual's norm has fallen by
// `tolerance`. Returns the number of iterations.
int conjugate_gradients(const Strip& strip, const Vector& b, Vector& x, double tolerance);
