#include "features/system/provenance.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "profile/unknown.hpp"
#include "runtime/process.hpp"
#include "system/environment.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// `variable` is "NAME=VALUE".
bool decides_on_speed(std::string_view variable) {
  return starts_with_any(
      variable, {"OMP_", "GOMP_", "KMP_",
                 "PETSC_OPTIONS=", "MKL_NUM_THREADS=", "OPENBLAS_NUM_THREADS=", "BLIS_NUM_THREADS=",
                 "CUDA_VISIBLE_DEVICES=", "SLURM_CPUS_PER_TASK=", "SLURM_JOB_PARTITION="});
}

// The kernel gives their paths behind any links, which tells one BLAS from another.
std::vector<std::string> libraries_that_decide_on_speed() {
  std::set<std::string> paths;
  for (const std::string& line : split(file_in_proc("self/maps"), '\n')) {
    const std::string_view name = std::string_view{line}.substr(line.rfind('/') + 1);
    if (starts_with_any(
            name, {"libblas",     "libopenblas",  "libscipy_openblas", "libmkl_rt", "libmkl_core",
                   "libblis",     "libflexiblas", "liblapack",         "libessl",   "libsci_",
                   "libarmpl",    "libnvpl_blas", "libmpi.",           "libmpich.", "libmpi_abi",
                   "libmpi_cray", "libgomp",      "libomp.",           "libiomp",   "libpetsc"}))
      paths.insert(line.substr(line.find('/')));
  }
  return {paths.begin(), paths.end()};
}

std::string date_with_zone(double seconds) {
  const auto moment = static_cast<std::time_t>(seconds);
  std::tm local{};
  std::array<char, 64> text{};
  if (localtime_r(&moment, &local) == nullptr) return {};
  std::string date{text.data(), std::strftime(text.data(), text.size(), "%FT%T%z", &local)};
  return date.insert(date.size() - 2, ":");
}

// They are masked first, since a secret that is cut short may no longer look like one.
Words abridged(Words words) {
  constexpr std::size_t most_words = 200;
  constexpr std::size_t longest_word = 4000;
  if (words.size() > most_words) {
    words.resize(most_words);
    words.back() = "...";
  }
  words = with_secrets_masked(std::move(words));
  for (std::string& word : words) {
    if (word.size() > longest_word) word.erase(longest_word).append("...");
  }
  return words;
}

}  // namespace

Provenance provenance_in(const char* const* variables) {
  Provenance found;
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    const std::string_view variable{*variables};
    const std::size_t sign = variable.find('=');
    if (sign != std::string_view::npos && decides_on_speed(variable)) {
      const std::string masked = abridged({std::string{variable}}).front();
      const std::size_t end = std::min(masked.find('='), masked.size() - 1);
      found.environment.push_back({masked.substr(0, end), masked.substr(end + 1)});
    }
  }
  found.scheduler_job = scheduler_job();
  std::ranges::sort(found.environment, {}, &Variable::name);
  return found;
}

void add_process_to(Provenance& provenance, double seconds_since_start) {
  provenance.started = date_with_zone(seconds_since_1970() - known_or(seconds_since_start, 0));
  provenance.arguments = abridged(process_arguments());
  provenance.libraries = libraries_that_decide_on_speed();
}

}  // namespace flopwatch::impl
