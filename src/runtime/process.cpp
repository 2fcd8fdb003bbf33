#include "runtime/process.hpp"

#include <flopwatch/types.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <memory>
#include <utility>

namespace flopwatch::impl {
namespace {

// asctime_r is in English whatever the locale.
std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> text{};
  if (localtime_r(&now, &local) == nullptr || asctime_r(&local, text.data()) == nullptr) return {};
  const std::string_view date{text.data()};
  return std::string{date.substr(0, date.find('\n'))};
}

// The user database is not asked: on a cluster that can mean every rank calling one server.
std::string user_name() {
  for (const char* variable : {"USER", "LOGNAME"}) {
    if (const auto name = environment_variable(variable); !name.empty()) return std::string{name};
  }
  return "uid " + std::to_string(getuid());
}

}  // namespace

std::string file_in_proc(const std::string& name) {
  const std::string path = "/proc/" + name;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "re"),
                                                             std::fclose};
  std::string text;
  for (int byte = 0; file && (byte = std::fgetc(file.get())) != EOF;)
    text += static_cast<char>(byte);
  return text;
}

pid_t parent_of(pid_t process) {
  constexpr std::string_view label = "\nPPid:";
  const std::string status = file_in_proc(std::to_string(process) + "/status");
  const std::size_t found = status.find(label);
  return found != std::string::npos ? std::stoi(status.substr(found + label.size())) : 0;
}

Words process_arguments() {
  Words words = split(file_in_proc("self/cmdline"), '\0');
  words.pop_back();  // after the last word's end
  if (!words.empty()) words.erase(words.begin());
  return words;
}

bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

void describe_process(Run& run) {
  utsname system{};
  uname(&system);
  run.program = program_invocation_name;
  run.architecture = lower_case(system.sysname) + '-' + system.machine;
  run.host = system.nodename;
  run.user = user_name();
  run.date = date_now();
  run.version = FLOPWATCH_VERSION;
}

}  // namespace flopwatch::impl
