#include "runtime/log.hpp"

#include <cstdlib>
#include <optional>
#include <utility>

#include "runtime/gate.hpp"
#include "runtime/overhead.hpp"
#include "runtime/process.hpp"
#include "runtime/streams.hpp"

namespace flopwatch::impl {

Log::Log(const Registry& registry, const Clock& clock)
    : logger_{registry, clock, [this](const std::string& what) { on_misuse(what); }} {}

std::shared_ptr<const Summary> Log::summary() const {
  const std::lock_guard lock{mutex_};
  return (gate_ & gate::asked_for) != 0 ? summary_ : nullptr;
}

void Log::take_options(const std::vector<Option>& options, Problems& problems) {
  const std::lock_guard lock{mutex_};
  const auto view_option = [this] {
    const Option* option = options_.find("-log_view");
    return option != nullptr ? std::optional{option->value} : std::nullopt;
  };
  const auto earlier = view_option();
  options_.set(options);
  if (view_option() != earlier) views_ = parse_views(*options_.find("-log_view"), problems);
  strict_ = options_.flag("-log_strict");
  update_handlers();
}

Options Log::options() const {
  const std::lock_guard lock{mutex_};
  return options_;
}

void Log::start_summary() {
  const std::lock_guard lock{mutex_};
  summary_asked_for_ = true;
  update_handlers();
}

void Log::set_speculating(bool speculating) {
  const std::lock_guard lock{mutex_};
  speculating_ = speculating;
  update_handlers();
}

void Log::update_handlers() {
  const bool wanted = summary_asked_for_ || !views_.empty();
  if (!summary_ && (wanted || speculating_)) {
    auto summary = std::make_shared<Summary>(logger_);
    if (logger_.start(summary) == FLOPWATCH_OK) summary_ = std::move(summary);
  } else if (summary_ && !wanted && !speculating_) {
    logger_.stop(std::exchange(summary_, nullptr));
  }
  gate_ = (summary_ || strict_ ? gate::calls | gate::work : 0) |
          (wanted || strict_ ? gate::asked_for : 0);
}

Views Log::views() const {
  const std::lock_guard lock{mutex_};
  return views_;
}

void Log::check_views(std::string_view suffix, Problems& problems) {
  const std::lock_guard lock{mutex_};
  impl::check_views(views_, suffix, problems);
}

Status Log::set_metadata(const std::string& key, const std::string& value) {
  const std::lock_guard lock{mutex_};
  if (const auto known = metadata_positions_.find(key); known != metadata_positions_.end()) {
    metadata_[known->second].value = value;
    return FLOPWATCH_OK;
  }
  if (metadata_.size() == max_metadata) {
    return logger_.misuses().report(
        FLOPWATCH_OVER_LIMIT,
        "metadata past the limit of " + std::to_string(max_metadata) + " keys was dropped");
  }
  metadata_.push_back({key, value});
  metadata_positions_.emplace(key, metadata_.size() - 1);
  return FLOPWATCH_OK;
}

Profile Log::snapshot(Rank rank) const {
  if (!summary()) return {};
  Profile profile = logger_.snapshot(rank);
  add_overhead_estimate(profile, logger_);
  describe_process(profile.run);
  const std::lock_guard lock{mutex_};
  profile.run.options = options_.all();
  profile.metadata = metadata_;
  return profile;
}

void Log::on_misuse(const std::string& what) const {
  if (strict_) {
    warn(what.substr(0, what.rfind("; ")), "; stopping because of -log_strict");
    write_all(STDOUT_FILENO, {});  // lets out what the program has buffered
    std::abort();
  }
  if ((gate_ & gate::asked_for) != 0) warn(what);
}

}  // namespace flopwatch::impl
