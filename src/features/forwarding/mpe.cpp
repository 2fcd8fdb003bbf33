#include "features/forwarding/mpe.hpp"

#include <array>
#include <cstdint>
#include <deque>

namespace flopwatch::impl {

class MpeLog::States final : public Tool {
 public:
  explicit States(MpeLog& log) : log_{log} {}

  Capabilities capabilities() const override {
    return {.takes_recursion = true, .takes_overlaps = true};
  }

  // A state's numbers mean the same on all ranks, which register names in any order. So they come
  // from the name itself, and lie above those that MPE hands out.
  Timer timer_named(const std::string& name) override {
    static constexpr std::array colours{"SteelBlue",    "orange", "ForestGreen", "firebrick",
                                        "MediumPurple", "sienna", "HotPink",     "OliveDrab",
                                        "turquoise",    "gold",   "coral",       "SkyBlue"};
    std::uint32_t hash = 2'166'136'261;  // FNV-1a
    for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 16'777'619;
    const int start_id = (1 << 20) + 2 * static_cast<int>(hash % 1'000'000'007);

    const std::lock_guard lock{log_.mutex_};
    if (!log_.is_open()) return nullptr;
    log_.calls_.describe_state(start_id, start_id + 1, name.c_str(),
                               colours[hash % colours.size()]);
    return &start_ids_.emplace_back(start_id);
  }

  void start(Timer timer) override { write(*static_cast<int*>(timer)); }
  void stop(Timer timer) override { write(*static_cast<int*>(timer) + 1); }

 private:
  // MPE crashes if it is called after its finish, which the program may bring about.
  void write(int id) {
    const std::lock_guard lock{log_.mutex_};
    if (log_.is_open()) log_.calls_.log_event(id, 0, nullptr);
  }

  MpeLog& log_;
  std::deque<int> start_ids_;
};

std::unique_ptr<Tool> MpeLog::open() {
  const std::lock_guard lock{mutex_};
  if (!is_open()) {
    calls_.init_log();
    calls_.sync_clocks();
    started_here_ = true;
  }
  return std::make_unique<States>(*this);
}

bool MpeLog::is_ours() {
  const std::lock_guard lock{mutex_};
  return started_here_ && is_open();
}

void MpeLog::finish(const std::string& name) {
  const std::lock_guard lock{mutex_};
  calls_.sync_clocks();
  calls_.finish_log(name.c_str());
  started_here_ = false;
}

}  // namespace flopwatch::impl
