#include "runtime/exit_status.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "profile/exit_status_field.hpp"
#include "system/descriptors.hpp"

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

// The first failure stays.
bool fill_in(int file, const SavedProfile& profile, int status) {
  lock_briefly(file);
  std::array<char, 256> buffer{};
  const ssize_t length = std::max<ssize_t>(pread(file, buffer.data(), buffer.size(), 0), 0);
  const std::string_view start{buffer.data(), static_cast<std::size_t>(length)};
  if (const std::size_t found = start.find(profile.before_field); found != std::string_view::npos) {
    const std::size_t place = found + profile.before_field.size();
    const std::string_view old = start.substr(place);
    const ExitStatusField field = exit_status_field(status);
    if (old.starts_with("null") || (old.starts_with("0   ") && status != 0))
      return pwrite(file, field.data(), field.size(), static_cast<off_t>(place)) > 0;
  }
  return false;
}

void fill_in(const SavedProfile& profile, int status) {
  const int opened = open_file(profile.path.c_str(), O_RDWR | O_NONBLOCK);
  if (opened < 0) return;
  with_descriptor(opened, [&](int file) { return fill_in(file, profile, status); });
  close_file(opened);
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

bool is_awaited() { return profiles != nullptr; }

void note(int status) noexcept {
  const int hosts_errno = errno;
  noted_status = status &= 0xff;
  for (const SavedProfile* profile = profiles; profile != nullptr; profile = profile->next) {
    if (profile->process == getpid() && (status != 0 || profile->takes_success))
      fill_in(*profile, status);
  }
  errno = hosts_errno;
}

}  // namespace flopwatch::impl::exit_status
