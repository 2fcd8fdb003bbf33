// A handler of one's own. The summary shows totals; this one catches each event's slowest call.
#include <cstdio>
#include <flopwatch/handler.hpp>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

namespace {

class SlowestCalls : public flopwatch::Listener {
 public:
  // Callbacks come from every thread that records, so what they share needs a lock.
  void begin(const flopwatch::Moment& now) override {
    const std::lock_guard lock{mutex_};
    open_[{now.thread, now.event}].push_back(now);
  }

  // An end comes only after its begin. With recursion, it belongs to the latest.
  void end(const flopwatch::Moment& now) override {
    const std::lock_guard lock{mutex_};
    auto& begins = open_[{now.thread, now.event}];
    Slowest& slowest = slowest_[now.event];
    ++slowest.calls;
    if (const double seconds = now.seconds - begins.back().seconds; seconds >= slowest.seconds) {
      slowest = {slowest.calls, slowest.calls, seconds, now.flops - begins.back().flops};
    }
    begins.pop_back();
  }

  void view(const char* /*spec*/) override {
    const std::lock_guard lock{mutex_};
    for (const auto& [event, slowest] : slowest_) {
      std::printf("%s: call %d of %d was the slowest, with %.2e s and %.0f flops\n",
                  flopwatch_event_name(event), slowest.number, slowest.calls, slowest.seconds,
                  slowest.flops);
    }
  }

 private:
  struct Slowest {
    int calls = 0;
    int number = 0;
    double seconds = 0;
    double flops = 0;
  };

  std::mutex mutex_;
  std::map<std::pair<int, flopwatch_event>, std::vector<flopwatch::Moment>> open_;
  std::map<flopwatch_event, Slowest> slowest_;
};

double sum_of_ones(std::size_t count) {
  FLOPWATCH_SCOPE("Sum");
  const std::vector<double> ones(count, 1);
  flopwatch::add_flops(static_cast<double>(count));
  return std::accumulate(ones.begin(), ones.end(), 0.0);
}

}  // namespace

int main() {
  const flopwatch::Handler handler{std::make_shared<SlowestCalls>()};
  handler.start();
  double total = 0;
  for (std::size_t step = 1; step <= 10; ++step) total += sum_of_ones(step == 7 ? 4'000'000 : 1000);
  handler.view();
  return total > 0 ? 0 : 1;
}
