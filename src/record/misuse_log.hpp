#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/profile.hpp"
#include "record/ids.hpp"
#include "record/registry.hpp"

namespace flopwatch::impl {

// Counts the program's mistakes for the report, and warns of each kind once. Safe from any thread.
class MisuseLog {
 public:
  using Warn = std::function<void(const std::string&)>;

  static constexpr std::size_t max_warnings = 20;
  static constexpr std::size_t max_kinds = 1000;

  explicit MisuseLog(Warn warn) : warn_{std::move(warn)} {}

  // `what` says what happened and how it was repaired. Returns `status`.
  Status report(Status status, std::string what);
  // For an id that `names` does not hold, passed to the function `call`.
  Status report_bad_handle(const char* call, const Names& names, std::int32_t id);

  // From now on, a report does nothing and returns FLOPWATCH_OK. No other thread may be reporting.
  void ignore_all() { is_ignoring_ = true; }

  std::vector<Misuse> snapshot(Rank rank) const;

 private:
  Warn warn_;
  bool is_ignoring_ = false;
  mutable std::mutex mutex_;
  std::vector<Misuse> misuses_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace flopwatch::impl
