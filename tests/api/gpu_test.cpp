// GPU timing against the simulated driver.
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "fresh_log.hpp"
#include "simulated_cuda.hpp"

namespace {

using flopwatch::GpuSpan;
using flopwatch::Scope;
using testing::ExitedWithCode;
using testing::HasSubstr;

constexpr int illegal_address = 700;
constexpr int not_initialized = 3;

struct Gpu : FreshLog {
  Gpu() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    simulated::start();
    flopwatch::set_options("-log_view_gpu_time");
  }
  ~Gpu() override { EXPECT_EQ(simulated::violations(), 0); }

  static void kernel(flopwatch::Event event, void* on, double seconds) {
    const Scope timed{event};
    const GpuSpan span{on};
    simulated::launch(on, 1000 * seconds);
    flopwatch::add_gpu_flops(1e6);
  }

  static std::string report() {
    std::string text;
    flopwatch_view_to(
        "default", 0,
        [](void* to, const char* chars, size_t size) {
          static_cast<std::string*>(to)->assign(chars, size);
        },
        &text);
    return text;
  }

  const flopwatch::Event a{"A"};
  const flopwatch::Event b{"B"};
  const flopwatch::Stage s{"S"};
  void* const stream = simulated::new_stream();
  void* const other = simulated::new_stream();
};

TEST_F(Gpu, LateWorkGoesToTheEventsAndStageOfItsLaunch) {
  {
    const Scope in{s};
    const Scope outer{b};
    kernel(a, stream, 2);
  }
  EXPECT_EQ(a.figures().gpu_time, 0);

  const Scope later{b};
  simulated::finish(stream);
  EXPECT_EQ(a.figures(s).gpu_time, 2);
  EXPECT_EQ(b.figures(s).gpu_time, 2);
  EXPECT_EQ(s.figures().gpu_time, 2);
  EXPECT_EQ(b.figures(flopwatch::main_stage).gpu_time, 0);
  EXPECT_EQ(flopwatch::main_stage.figures().gpu_time, 0);
}

TEST_F(Gpu, ASlowStreamDoesNotHoldUpAnother) {
  void* const second_device = simulated::new_stream(1);
  kernel(a, stream, 4);
  kernel(b, other, 1);
  kernel(b, second_device, 2);
  kernel(b, nullptr, 8);
  for (void* each : {other, second_device, static_cast<void*>(nullptr)}) simulated::finish(each);
  EXPECT_EQ(a.figures().gpu_time, 0);
  EXPECT_EQ(b.figures().gpu_time, 11);
  simulated::finish(stream);
  EXPECT_EQ(flopwatch::main_stage.figures().gpu_time, 15);
}

TEST_F(Gpu, NestedSpansAndRecursionCountOnce) {
  {
    const Scope outer{a};
    const GpuSpan span{stream};
    kernel(a, stream, 1);
    kernel(b, stream, 2);
    kernel(b, other, 4);
  }
  simulated::finish_after_queries(1);
  flopwatch::gpu_wait();
  EXPECT_EQ(a.figures().gpu_time, 7);
  EXPECT_EQ(b.figures().gpu_time, 6);
}

TEST_F(Gpu, TheLegacyStreamIsTheDefaultStream) {
  {
    const Scope outer{a};
    const GpuSpan span{reinterpret_cast<void*>(1)};  // NOLINT(performance-no-int-to-ptr)
    kernel(a, nullptr, 4);
  }
  simulated::finish_after_queries(1);
  flopwatch::gpu_wait();
  EXPECT_EQ(a.figures().gpu_time, 4);
}

TEST_F(Gpu, TheDefaultStreamsOfTwoDevicesAreTwoStreams) {
  kernel(a, nullptr, 4);
  simulated::use_device(1);
  kernel(b, nullptr, 1);
  simulated::finish(nullptr);
  EXPECT_EQ(b.figures().gpu_time, 1);
  simulated::use_device(0);
  simulated::finish(nullptr);
}

TEST_F(Gpu, TimingCanBeSwitchedOff) {
  flopwatch::set_options("-log_view_gpu_time 0");
  kernel(a, stream, 1);
  flopwatch::set_options("-log_view_gpu_time");
  kernel(a, stream, 2);
  simulated::finish(stream);
  EXPECT_EQ(a.figures().gpu_time, 2);
}

TEST_F(Gpu, EventsArePooled) {
  const int before = simulated::events_created();
  for (int i = 0; i < 10'000; ++i) {
    kernel(a, stream, 1);
    simulated::finish(stream);
  }
  EXPECT_LE(simulated::events_created() - before, 40);
  EXPECT_EQ(a.figures().gpu_time, 10'000);
}

TEST_F(Gpu, ACaptureIsLeftAloneAndTheReportSaysSo) {
  kernel(a, other, 1);
  simulated::finish(other);
  simulated::set_capturing(stream, true);
  kernel(b, stream, 2);
  kernel(b, nullptr, 2);
  EXPECT_EQ(a.figures().gpu_time, 1);
  simulated::set_capturing(stream, false);
  {
    const GpuSpan into_a_capture{stream};
    simulated::set_capturing(stream, true);
  }
  simulated::set_capturing(stream, false);
  simulated::finish(nullptr);
  EXPECT_EQ(b.figures().gpu_time, 0);
  EXPECT_THAT(report(), HasSubstr("Not timed: 3 of 4 GPU spans."));
}

TEST_F(Gpu, AReportWaitsForTheDevice) {
  kernel(a, stream, 0.25);
  simulated::finish_after_queries(20);
  EXPECT_THAT(report(), HasSubstr("n/a        4      0 0.00e+00    0 0.00e+00 100\n"));
}

TEST_F(Gpu, AnEventOfTheMainThreadGetsTheSpansOfOthers) {
  {
    const Scope parallel{a};
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread{[this] {
        void* const own = simulated::new_stream();
        for (int i = 0; i < 100; ++i) kernel(b, own, 1);
        simulated::finish(own);
      }};
    }
  }
  EXPECT_EQ(a.figures().gpu_flops, 400e6);
  EXPECT_EQ(a.figures().gpu_time, 400);
  EXPECT_EQ(b.figures().gpu_time, 400);
  EXPECT_EQ(flopwatch::main_stage.figures().gpu_time, 400);
}

TEST_F(Gpu, TheSpanThatStartsCudaIsNotTimedOnTheHost) {
  simulated::fail_with(not_initialized);
  {
    const GpuSpan span{nullptr};
    simulated::start();
  }
  EXPECT_THAT(report(), HasSubstr("Not timed: 1 of 1 GPU span."));
}

TEST_F(Gpu, AnEndOnAnotherStreamIsMisuse) {
  flopwatch_gpu_span_begin(stream);
  flopwatch_gpu_span_end(other);
  EXPECT_THAT(report(),
              HasSubstr("1 time: a GPU span ended with no begin on its thread and stream"));
}

// The driver's warning comes once in a process, so these have one each.

TEST_F(Gpu, ADriverErrorGivesOneWarningAndLosesOnlyItsSpans) {
  const auto program = [this] {
    flopwatch::set_options("-log_view :stderr");
    kernel(a, stream, 1);
    simulated::finish(stream);
    flopwatch::gpu_wait();
    kernel(a, stream, 1);
    simulated::fail_with(illegal_address);
    for (int i = 0; i < 50; ++i) kernel(a, stream, 1);
    std::exit(simulated::violations());
  };
  EXPECT_EXIT(program(), ExitedWithCode(0),
              "^flopwatch: some GPU spans are not timed: the CUDA driver returned "
              "CUDA_ERROR_ILLEGAL_ADDRESS\n\\*.*Not timed: 51 of 52 GPU spans");
}

TEST_F(Gpu, TheEventsOfAResetDeviceAreNeverTouched) {
  const auto program = [this] {
    kernel(a, stream, 1);
    simulated::finish(stream);
    flopwatch::gpu_wait();
    kernel(a, stream, 2);
    simulated::reset_device(0);
    kernel(a, stream, 4);
    simulated::finish(stream);
    const auto seconds = static_cast<int>(a.figures().gpu_time);
    std::exit(seconds + 100 * simulated::violations());
  };
  EXPECT_EXIT(program(), ExitedWithCode(5), "the device was reset");
}

TEST_F(Gpu, WorkPendingAtExitIsReadBeforeCudaGoesDown) {
  const auto program = [this] {
    flopwatch::set_options("-log_view :stderr");
    kernel(a, stream, 3);
    simulated::finish_after_queries(20);
    std::exit(0);
  };
  EXPECT_EXIT(program(), ExitedWithCode(0), "^\\*.* A +3.0000e\\+00 +1 +0 ");
}

}  // namespace
