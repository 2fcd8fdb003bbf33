#pragma once

#include <gmock/gmock.h>

#include <flopwatch/flopwatch.hpp>

// Each test has a log of its own, with the summary running.
struct FreshLog : testing::Test {
  FreshLog() { restart(); }
  ~FreshLog() override { flopwatch::finish(); }

  static void restart() {
    flopwatch::finish();
    flopwatch::init(0, nullptr);
    flopwatch::summary_start();
  }
};
