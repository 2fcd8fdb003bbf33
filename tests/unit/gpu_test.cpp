#include "features/gpu/gpu_timer.hpp"
#include "profile/merge.hpp"
#include "reports/text.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

struct StuckClock final : GpuClock {
  Outcome place(GpuStream /*stream*/, Mark& /*mark*/) override { return placing; }
  Outcome measure(const Mark& /*from*/, const Mark& /*to*/, double& /*seconds*/) override {
    return Outcome::not_yet;
  }
  void release(const Mark& /*mark*/) override {}

  Outcome placing = Outcome::no_device;
};

struct GpuWork : WithRig {
  GpuWork() { logger.start(timer); }

  void span(Ticks seconds) {
    main().mark_gpu_span(nullptr, SpanEdge::begin);
    pass(seconds);
    main().mark_gpu_span(nullptr, SpanEdge::end);
  }

  void work(EventId id, double flops, double gpu_flops, Ticks seconds) {
    main().begin(id);
    main().add_flops(flops - gpu_flops);
    main().add_gpu_flops(gpu_flops);
    main().add_traffic("", metric::copies_to_gpu, metric::bytes_to_gpu, 3e6);
    main().add_traffic("", metric::copies_to_gpu, metric::bytes_to_gpu, 1e6);
    main().add_traffic("", metric::copies_from_gpu, metric::bytes_from_gpu, 5e5);
    span(seconds);
    main().end(id);
  }

  double gpu_time(EventId id, StageId in) const { return timer->of(id, in)[metric::gpu_time]; }

  StuckClock device;
  std::shared_ptr<GpuTimer> timer = std::make_shared<GpuTimer>(logger, device);
};

TEST_F(GpuWork, TheColumnsAppearOnlyWhenUsed) {
  run(a, 1, 5);
  EXPECT_THAT(text_report(snapshot()), Not(HasSubstr("GPU")));
}

TEST_F(GpuWork, TheColumnsArePetscsAndHostTimingIsOwnedUpTo) {
  work(a, 8e6, 6e6, 2);
  const std::string report = text_report(merge(snapshot(0), snapshot(1)));
  EXPECT_THAT(report, HasSubstr("Total   GPU    - CpuToGpu -   - GpuToCpu - GPU\n"));
  EXPECT_THAT(report, HasSubstr("Mflop/s Mflop/s Count   Size   Count   Size  %F\n" +
                                std::string(159, '-') + '\n'));
  EXPECT_THAT(report, HasSubstr("     8       6      2 4.00e+00    1 5.00e-01 75\n"));
  EXPECT_THAT(report, HasSubstr("Timed on the host, since no GPU was in use: 2 of 2 GPU spans."));
}

TEST_F(GpuWork, WithoutTimesThereAreNoRates) {
  logger.stop(timer);
  work(a, 8e6, 6e6, 2);
  work(b, 8e6, 0, 2);
  const std::string report = text_report(snapshot());
  EXPECT_THAT(report, HasSubstr("  n/a     n/a       2 4.00e+00    1 5.00e-01 75\n"));
  EXPECT_THAT(report, HasSubstr("     4       0      2 4.00e+00    1 5.00e-01  0\n"));
}

TEST_F(GpuWork, FlopsBelongToTheSpanOfTheirOwnCallOrHaveNoRate) {
  main().begin(event("Parent"));
  main().begin(a);
  main().add_gpu_flops(1e6);
  span(1);
  main().add_gpu_flops(2e6);
  main().end(a);
  main().begin(b);
  span(1);
  device.placing = GpuClock::Outcome::failed;
  span(1);
  main().add_gpu_flops(4e6);
  main().end(b);
  main().add_gpu_flops(8e6);
  EXPECT_EQ(timer->of(no_id, all_stages)[metric::gpu_span_flops], 3e6);
  const std::string report = text_report(snapshot());
  EXPECT_THAT(report, testing::ContainsRegex("\nA [^\n]* 3       3      0 0.00e"));
  EXPECT_THAT(report, testing::ContainsRegex("\nParent [^\n]* n/a     n/a "));
}

TEST_F(GpuWork, SpansFollowPausesMutesAndSwitches) {
  main().push_stage(s);
  main().begin(a);
  logger.pause(true);
  main().begin(b);
  span(1);
  main().end(b);
  logger.pause(false);
  logger.sites().mute(b, s, true);
  main().begin(b);
  span(2);
  logger.switch_stage(t, false);
  main().push_stage(t);
  span(4);
  EXPECT_EQ(gpu_time(a, s), 6);
  EXPECT_EQ(gpu_time(b, main_stage), 1);
  EXPECT_EQ(gpu_time(b, all_stages), 1);
  EXPECT_EQ(gpu_time(no_id, s), 2);
  EXPECT_EQ(gpu_time(no_id, t), 0);
  EXPECT_EQ(gpu_time(no_id, all_stages), 7);
}

TEST_F(GpuWork, AKernelThatNeverEndsIsGivenUpOn) {
  device.placing = GpuClock::Outcome::done;
  span(1);
  timer->wait(std::chrono::milliseconds{0});
  span(1);
  timer->wait(std::chrono::hours{1});
  EXPECT_THAT(text_report(snapshot()), HasSubstr("Not timed: 2 of 2 GPU spans."));
}

TEST_F(GpuWork, ForgottenEndsTakeBoundedMemory) {
  for (std::size_t i = 0; i < 2 * GpuTimer::max_open_spans; ++i)
    main().mark_gpu_span(nullptr, SpanEdge::begin);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("an end is probably missing")));
}

}  // namespace
}  // namespace flopwatch::impl
