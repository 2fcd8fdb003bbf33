#include "system/processes.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

// What follows a label in a process's status, up to the end of the file.
std::string status_after(pid_t process, const std::string& label) {
  const std::string status = file_in_proc(std::to_string(process) + "/status");
  const std::size_t found = status.find('\n' + label + ":\t");
  return found != std::string::npos ? status.substr(found + label.size() + 3) : "";
}

}  // namespace

bool is_a_zombie_with(pid_t process, int threads) {
  return status_after(process, "State").starts_with('Z') &&
         std::atoi(status_after(process, "Threads").c_str()) == threads;
}

std::string text_of_file(const std::string& path) {
  const int file = open_file(path.c_str(), O_RDONLY);
  if (file < 0) return {};
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = read(file, piece.data(), piece.size())) > 0;)
    text.append(piece.data(), static_cast<std::size_t>(size));
  close(file);
  return text;
}

pid_t parent_of(pid_t process) { return std::atoi(status_after(process, "PPid").c_str()); }

std::string process_space() {
  const std::string boot = file_in_proc("sys/kernel/random/boot_id");
  std::error_code error;
  const std::filesystem::path numbering = std::filesystem::read_symlink("/proc/self/ns/pid", error);
  return boot.empty() || error ? "" : boot.substr(0, boot.find('\n')) + ' ' + numbering.native();
}

bool has_ended(pid_t process) {
  return process > 0 && ((kill(process, 0) != 0 && errno == ESRCH) || is_a_zombie_with(process, 1));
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
