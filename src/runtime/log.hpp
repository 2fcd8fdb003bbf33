#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "handlers/summary.hpp"
#include "record/logger.hpp"
#include "runtime/options.hpp"
#include "runtime/views.hpp"

namespace flopwatch::impl {

// One log from its start to its finish: a logger, and what the options and the program ask of it.
// Safe from any thread.
class Log {
 public:
  static constexpr std::size_t max_metadata = 1 << 16;

  Log(const Registry& registry, const Clock& clock);

  Logger& logger() { return logger_; }
  const Logger& logger() const { return logger_; }
  // Null until something has asked for it.
  std::shared_ptr<const Summary> summary() const;
  // What has to be delivered, in the bits of gate.hpp.
  int gate() const { return gate_.load(); }

  // Starts the handlers that the options call for.
  void take_options(const std::vector<Option>& options, Problems& problems);
  Options options() const;

  void start_summary();
  // Gathers the summary without being asked, in case rank 0's options turn out to want it.
  void set_speculating(bool speculating);

  Views views() const;
  void check_views(std::string_view suffix, Problems& problems);

  Status set_metadata(const std::string& key, const std::string& value);

  // Covers no rank if the summary is not being gathered.
  Profile snapshot(Rank rank) const;

 private:
  void update_handlers();
  void on_misuse(const std::string& what) const;

  mutable std::mutex mutex_;
  Options options_;
  Views views_;
  std::vector<Metadata> metadata_;
  std::unordered_map<std::string, std::size_t> metadata_positions_;
  bool summary_asked_for_ = false;
  bool speculating_ = false;
  std::shared_ptr<Summary> summary_;
  std::atomic<int> gate_{0};

  std::atomic<bool> strict_{false};
  Logger logger_;
};

}  // namespace flopwatch::impl
