#include "runtime/exit_status.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "profile/exit_status_field.hpp"
#include "runtime/boundary.hpp"
#include "system/descriptors.hpp"
#include "system/files.hpp"
#include "system/spool.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::exit_status {
namespace {

// Never destroyed, since a signal handler may be reading them.
struct SavedProfile {
  std::string path;
  std::string before_field;  // it names the job, so a later run's file is left alone
  bool takes_success;
  pid_t process;  // the child of a fork has a status of its own
  const SavedProfile* next;
};

constinit std::atomic<const SavedProfile*> profiles{nullptr};
constinit std::atomic<int> noted_status{-1};

// Some file systems have no locks. Ranks that end at the same moment may then hide a failure.
void lock_briefly(int file) {
  struct flock whole {};
  whole.l_type = F_WRLCK;
  for (int tries = 0; tries < 100; ++tries) {
    if (fcntl(file, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES)) return;
    poll(nullptr, 0, 10);
  }
}

struct Field {
  off_t place;
  int status;  // -1 if it is not known yet
};

// Nothing if the file is not this job's profile.
std::optional<Field> field_in(int file, const SavedProfile& profile) {
  std::array<char, 256> buffer{};
  const std::string_view start{buffer.data(),
                               read_at(file, 0, std::as_writable_bytes(std::span{buffer}))};
  const std::size_t found = start.find(profile.before_field);
  if (found == std::string_view::npos) return std::nullopt;
  const std::size_t place = found + profile.before_field.size();
  int status = -1;
  std::from_chars(start.data() + place, start.data() + start.size(), status);
  return Field{static_cast<off_t>(place), status};
}

// The first failure stays. Returns whether the file is still the one at the profile's path.
bool fill_in(int file, const SavedProfile& profile, int status) {
  lock_briefly(file);
  if (const auto old = field_in(file, profile); old && old->status <= 0 && old->status != status) {
    const ExitStatusField field = exit_status_field(status);
    if (pwrite(file, field.data(), field.size(), old->place) < 0) return true;
  }
  struct stat now {};
  return stat(profile.path.c_str(), &now) != 0 ||
         identity_of(file) == FileIdentity{now.st_dev, now.st_ino};
}

// Rank 0 may replace the file meanwhile, once.
void fill_in(const SavedProfile& profile, int status) {
  for (int tries = 0; tries < 2; ++tries) {
    const int opened = open_file(profile.path.c_str(), O_RDWR | O_NONBLOCK);
    if (opened < 0) return;
    const bool is_done =
        with_descriptor(opened, [&](int file) { return fill_in(file, profile, status); });
    close_file(opened);
    if (is_done) return;
  }
}

// A crash notes its status more than once.
void fill_in_within_deadline(const SavedProfile& profile, int status) {
  static constinit std::atomic<bool> has_given_up{false};
  if (has_given_up || child_ends_within(spool::time_to_write, [&] { fill_in(profile, status); }))
    return;
  has_given_up = true;
  if (status != 0)
    warn_always("the spool does not answer, so this failure is missing from ", profile.path);
}

// Other ranks write their failures into the old file until it has been replaced.
bool replace(const SavedProfile& profile, const TextSource& text) {
  const int old = open_file(profile.path.c_str(), O_RDWR | O_NONBLOCK);
  if (old < 0) return false;
  const bool is_replaced = field_in(old, profile) && guarded(false, [&] {
                             return !write_file(profile.path, text, WriteMode::replace_or_fail);
                           });
  with_descriptor(old, [](int file) { return lock_briefly(file), 0; });
  if (const auto field = field_in(old, profile); is_replaced && field && field->status > 0)
    fill_in(profile, field->status);
  close_file(old);
  return is_replaced;
}

}  // namespace

void watch() {
  static const int once = on_exit([](int status, void* /*context*/) { note(status); }, nullptr);
  static_cast<void>(once);
}

std::optional<int> known() {
  const int status = noted_status;
  return status >= 0 ? std::optional{status} : std::nullopt;
}

void add_to(const Paths& paths, const std::string& job, bool wrote_them) {
  for (const auto& path : paths) {
    profiles = new SavedProfile{path, std::string{before_job_name} + job + R"(", "exit_status": )",
                                wrote_them, getpid(), profiles};
  }
}

bool replace_profiles(const Paths& paths, const TextSource& text) {
  bool any = false;
  for (const SavedProfile* profile = profiles; profile != nullptr; profile = profile->next) {
    if (std::count(paths.begin(), paths.end(), profile->path) == 0) continue;
    const auto write = [profile](const TextSource& whole) { return replace(*profile, whole); };
    any |= spool::write(profile->path, text, write).value_or(false);
  }
  return any;
}

bool is_awaited() { return profiles != nullptr; }

void note(int status) noexcept {
  const int hosts_errno = errno;
  noted_status = status &= 0xff;
  for (const SavedProfile* profile = profiles; profile != nullptr; profile = profile->next) {
    if (profile->process == getpid() && (status != 0 || profile->takes_success))
      spool::holds(profile->path) ? fill_in_within_deadline(*profile, status)
                                  : fill_in(*profile, status);
  }
  errno = hosts_errno;
}

}  // namespace flopwatch::impl::exit_status
