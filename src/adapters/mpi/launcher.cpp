#include "adapters/mpi/launcher.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "system/diversion.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl::mpi::launcher {
namespace {

// ---- MPICH's mpiexec ----

// PMI-1 has a line for each question and each answer, on a socket that MPI uses too. Other
// launchers with such a socket fix the version of PMI at the first question, so they are left
// alone.
class Pmi {
 public:
  static bool is_offered() {
    return number_in_variable("MPI_LOCALNRANKS") && number_in_variable("PMI_FD");
  }

  // The first "init" on a host makes older launchers forget all keys, so it must come before ours.
  void start() {
    has_started_ = ask("cmd=init pmi_version=1 pmi_subversion=1", "rc") == "0";
    if (has_started_) name();
  }

  // For an MPI that turns out not to use PMI. The launcher would take its exit for a crash.
  void stop() {
    if (std::exchange(has_started_, false)) ask("cmd=finalize", "cmd");
  }

  const char* name() {
    if (name_[0] == 0) ask("cmd=get_my_kvsname", "kvsname").copy(name_.data(), name_.size() - 1);
    return name_.data();
  }

  void put(Rank rank) { succeeds("put", rank, " value=1"); }
  bool has(Rank rank) { return succeeds("get", rank, ""); }

 private:
  bool succeeds(const char* command, Rank rank, const char* rest) {
    std::array<char, 400> question{};
    std::snprintf(question.data(), question.size(), "cmd=%s kvsname=%s key=flopwatch-%d%s", command,
                  name_.data(), rank, rest);
    return has_started_ && ask(question.data(), "rc") == "0";
  }

  // Returns one field of the answer, which lasts until the next question. It needs no memory.
  std::string_view ask(std::string_view question, std::string_view field) {
    const int socket = number_in_variable("PMI_FD").value_or(-1);
    line_[question.copy(line_.data(), line_.size() - 1)] = '\n';
    if (send(socket, line_.data(), question.size() + 1, MSG_NOSIGNAL) < 0) return {};
    std::size_t length = 0;
    while (length < line_.size() && (length == 0 || line_[length - 1] != '\n')) {
      const ssize_t got = recv(socket, &line_[length], line_.size() - length, 0);
      if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN)) return {};
      if (got > 0) length += static_cast<std::size_t>(got);
    }
    for (std::string_view rest{line_.data(), length - 1}; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (word.substr(0, word.find('=')) == field) return word.substr(word.find('=') + 1);
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return {};
  }

  bool has_started_ = false;
  std::array<char, 257> name_{};
  std::array<char, 1024> line_{};
};

// ---- PMIx ----

// It uses the PMIx that Open MPI has loaded and started, which may be a copy with other names. The
// structures are those of the PMIx standard's binary interface.
class Pmix {
 public:
  // Puts the key once that PMIx runs. Open MPI commits it together with its own.
  void put_if_running() {
    for (const std::string prefix : {"PMIx_", "OPAL_MCA_PMIX3X_PMIx_"}) {
      const auto library = get_ == nullptr ? LoadedObject::defining(prefix + "Put") : std::nullopt;
      if (!library) continue;
      auto* const is_running = library->find_as<int()>(prefix + "Initialized");
      if (is_running == nullptr || is_running() == 0) continue;
      constexpr std::uint8_t global_scope = 3;
      Value yes{Value::boolean, {1}};
      auto* const put = library->find_as<int(std::uint8_t, const char*, Value*)>(prefix + "Put");
      if (put(global_scope, key, &yes) == 0) get_ = library->find_as<Get>(prefix + "Get");
    }
  }

  // The keys of another host's ranks may have to be fetched. Only a refresh does that without going
  // on to wait for a key that is not among them.
  bool has(Rank rank) const {
    const Info at_once{{"pmix.immediate"}, 0, {Value::boolean, {1}}};
    const Info afresh{{"pmix.get.refresh"}, 0, {Value::boolean, {1}}};
    const Info in_20_seconds{{"pmix.timeout"}, 0, {Value::integer, {20}}};
    return get_ != nullptr && (finds(rank, {at_once}) || finds(rank, {afresh, in_20_seconds}) ||
                               (may_start_without_waiting() && finds(rank, {in_20_seconds})));
  }

 private:
  struct Value {
    enum : std::uint16_t { boolean = 1, integer = 6 } type;
    std::array<std::int64_t, 3> data;
  };
  struct Info {
    std::array<char, 512> key;
    std::uint32_t flags;
    Value value;
  };
  struct Process {
    std::array<char, 256> job;
    std::uint32_t rank;
  };
  using Get = int(const Process*, const char*, const Info*, std::size_t, Value**);

  bool finds(Rank rank, std::initializer_list<Info> how) const {
    Process process{{}, static_cast<std::uint32_t>(rank)};
    environment_variable("PMIX_NAMESPACE").copy(process.job.data(), process.job.size() - 1);
    Value* value = nullptr;
    const bool found = get_(&process, key, how.begin(), how.size(), &value) == 0;
    if (found) std::free(value);
    return found;
  }

  // Open MPI can be told to leave MPI_Init before the other ranks have committed their keys.
  static bool may_start_without_waiting() {
    const auto is_on = [](std::string_view setting) {
      const auto library = LoadedObject::defining(setting);
      return library && *library->find_as<const bool>(setting);
    };
    return is_on("opal_pmix_base_async_modex") && is_on("ompi_async_mpi_init");
  }

  static constexpr const char* key = "flopwatch";
  Get* get_ = nullptr;
};

constinit Pmi pmi;
constinit Pmix pmix;

// Open MPI calls this many times between starting PMIx and committing its keys.
constexpr std::string_view open_mpi_hook = "mca_base_framework_open";
int (*open_framework)(void*, int) = nullptr;

int open_framework_and_put(void* framework, int flags) {
  const int result = open_framework(framework, flags);
  try {
    pmix.put_if_running();
  } catch (const std::exception&) {  // there will be another call
  }
  return result;
}

bool is_open_mpi() { return LoadedObject::defining(open_mpi_hook).has_value(); }

}  // namespace

void announce() noexcept {
  const auto open_mpi = LoadedObject::defining(open_mpi_hook);
  if (!open_mpi && Pmi::is_offered() && number_in_variable("PMI_SIZE") > 1) {
    pmi.start();
    pmi.put(number_in_variable("PMI_RANK").value_or(0));
  }
  if (!open_mpi || !number_in_variable("PMIX_RANK")) return;
  try {
    Diversion diversion{*open_mpi};
    auto* const original = diversion.add(open_mpi_hook, open_framework_and_put);
    if (original != nullptr) open_framework = original;
    diversion.apply();
  } catch (const std::exception&) {  // the other ranks will take this one for absent
  }
}

void note_start(std::int32_t size) noexcept {
  if (number_in_variable("PMI_SIZE") != size) pmi.stop();
}

bool has_announced(Rank rank) noexcept { return pmi.has(rank) || pmix.has(rank); }

bool has_name_service() {
  return is_open_mpi() ? number_in_variable("OMPI_COMM_WORLD_SIZE").has_value() : Pmi::is_offered();
}

bool has_several_programs() {
  return number_in_variable("OMPI_NUM_APP_CTX") > 1 || number_in_variable("SLURM_HET_SIZE") > 1;
}

std::string identity() {
  if (!is_open_mpi() && Pmi::is_offered()) return pmi.name();
  return std::string{environment_variable("PMIX_NAMESPACE")};
}

}  // namespace flopwatch::impl::mpi::launcher
