#include "system/processes.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "profile/unknown.hpp"
#include "system/descriptors.hpp"

namespace flopwatch::impl {
namespace {

std::string status_of(pid_t process) { return file_in_proc(std::to_string(process) + "/status"); }

}  // namespace

bool is_a_zombie_with(pid_t process, int threads) {
  const std::string status = status_of(process);
  return entry_in(status, "State").starts_with('Z') &&
         std::atoi(entry_in(status, "Threads").c_str()) == threads;
}

// The files of /proc do not tell their sizes.
std::string text_of_file(const std::string& path) {
  for (std::string text(1 << 13, '\0');; text.resize(16 * text.size())) {
    const std::size_t size = read_start(path.c_str(), text);
    if (size < text.size()) return text.erase(size);
  }
}

std::string entry_in(std::string_view text, std::string_view label) {
  for (std::size_t at = 0; (at = text.find(label, at)) != std::string_view::npos; ++at) {
    std::string_view rest = text.substr(at + label.size());
    if ((at > 0 && text[at - 1] != '\n') || !rest.starts_with(':')) continue;
    rest = rest.substr(0, rest.find('\n'));
    return std::string{rest.substr(std::min(rest.find_first_not_of(" \t", 1), rest.size()))};
  }
  return {};
}

pid_t parent_of(pid_t process) { return std::atoi(entry_in(status_of(process), "PPid").c_str()); }

std::string process_space() {
  const std::string boot = file_in_proc("sys/kernel/random/boot_id");
  std::error_code error;
  const std::filesystem::path numbering = std::filesystem::read_symlink("/proc/self/ns/pid", error);
  return boot.empty() || error ? "" : boot.substr(0, boot.find('\n')) + ' ' + numbering.native();
}

bool has_ended(pid_t process) {
  return process > 0 && ((kill(process, 0) != 0 && errno == ESRCH) || is_a_zombie_with(process, 1));
}

double seconds_on(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return unknown;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double cpu_seconds(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

double seconds_since_1970() {
  return std::chrono::duration<double>{std::chrono::system_clock::now().time_since_epoch()}.count();
}

}  // namespace flopwatch::impl
