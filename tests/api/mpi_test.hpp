// For tests that run on exactly two ranks.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <array>
#include <flopwatch/flopwatch.hpp>
#include <string>

inline int rank() {
  int number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  return number;
}

inline int other() { return 1 - rank(); }

// Sends, bytes sent, receives, bytes received, reductions, bytes reduced.
using Traffic = std::array<double, 6>;

inline Traffic messages(double sends, double sent, double receives, double received) {
  return {sends, sent, receives, received, 0, 0};
}
inline Traffic reductions(double count, double bytes) { return {0, 0, 0, 0, count, bytes}; }

inline flopwatch::Event new_event() {
  static int made = 0;
  return flopwatch::Event{"Test " + std::to_string(made++)};
}

inline Traffic traffic_in(flopwatch::Event event) {
  const flopwatch::Figures figures = event.figures();
  return {figures.sends,          figures.sent_bytes, figures.receives,
          figures.received_bytes, figures.reductions, figures.reduction_bytes};
}

template <class Calls>
Traffic traffic_of(Calls calls) {
  const flopwatch::Event event = new_event();
  const flopwatch::Scope timed{event};
  calls();
  return traffic_in(event);
}

struct Buffers : testing::Test {
  void wait() { MPI_Wait(&request, MPI_STATUS_IGNORE); }

  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request = MPI_REQUEST_NULL;
  std::array<double, 64> out_buffer{};
  std::array<double, 64> in_buffer{};
  double* out = out_buffer.data();
  double* in = in_buffer.data();
};
