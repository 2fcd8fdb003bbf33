#include "runtime/options.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <utility>

#include "profile/printable.hpp"
#include "runtime/process.hpp"

namespace flopwatch::impl {
namespace {

enum class Takes { flag, optional_value, value };

struct Known {
  std::string_view name;
  Takes takes;
};

constexpr std::array known_options{
    Known{"-log_view", Takes::optional_value},
    Known{"-log_live", Takes::value},
    Known{"-log_live_interval", Takes::value},
    Known{"-log_timeline", Takes::value},
    Known{"-log_timeline_limit", Takes::value},
    Known{"-log_timeline_ranks", Takes::value},
    Known{"-log_timeline_stages", Takes::value},
    Known{"-log_per_rank", Takes::flag},
    Known{"-log_strict", Takes::flag},
    Known{"-log_threshold", Takes::value},
    Known{"-log_rank_budget", Takes::value},
    Known{"-log_trace", Takes::optional_value},
    Known{"-log", Takes::optional_value},
    Known{"-log_all", Takes::optional_value},
    Known{"-log_include_actions", Takes::flag},
    Known{"-log_include_objects", Takes::flag},
    Known{"-log_sync", Takes::flag},
    Known{"-log_mpi_calls", Takes::flag},
    Known{"-log_batch_polls", Takes::flag},
    Known{"-log_kokkos_fences", Takes::flag},
    Known{"-log_view_memory", Takes::flag},
    Known{"-log_view_gpu_time", Takes::flag},
    Known{"-log_perfstubs", Takes::flag},
    Known{"-log_nvtx", Takes::flag},
    Known{"-log_mpe", Takes::optional_value},
    Known{"-log_exclude", Takes::value},
    Known{"-get_total_flops", Takes::flag},
    Known{"-preload", Takes::flag},
    // Accepted from PETSc's users, with nothing to do here.
    Known{"-log_exclude_actions", Takes::flag},
    Known{"-log_exclude_objects", Takes::flag},
    Known{"-log_handler_default_use_threadsafe_events", Takes::flag},
};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t substitution = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({substitution, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view nearest_option(std::string_view word) {
  const std::string name = lower_case(word.substr(0, word.find_first_of("=:")));
  if (name == "-log_summary") return "-log_view";  // its name in older PETSc
  return std::min_element(known_options.begin(), known_options.end(),
                          [&](const Known& a, const Known& b) {
                            return edit_distance(name, a.name) < edit_distance(name, b.name);
                          })
      ->name;
}

bool is_option(std::string_view word) { return word.starts_with('-'); }

}  // namespace

Words split(std::string_view text, char separator) {
  Words parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

Words split_words(std::string_view text, Problems& problems) {
  Words words;
  bool in_word = false;
  char open_quote = 0;
  for (const char letter : text) {
    if (open_quote == 0 && std::string_view{" \t\r\n"}.find(letter) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (open_quote == 0 && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else if (letter == open_quote) {
      open_quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (open_quote != 0) problems.push_back("a quote is not closed in the options " + quote(text));
  return words;
}

std::vector<Option> parse_options(const Words& words, std::string_view source, Problems& problems) {
  const bool all_ours = source != source::command_line && source != source::petsc;
  std::vector<Option> options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!all_ours && *word == "--") break;
    const auto next = word + 1;
    const bool value_follows = next != words.end() && !is_option(*next);
    const auto* const known = std::find_if(known_options.begin(), known_options.end(),
                                           [&](const Known& each) { return each.name == *word; });
    if (known != known_options.end() && known->takes == Takes::value && !value_follows) {
      problems.push_back(*word + " needs a value, and was ignored");
    } else if (known != known_options.end()) {
      options.push_back({*word, "", std::string{source}});
      if (value_follows && (known->takes != Takes::flag || as_flag(*next))) {
        options.back().value = *++word;
      }
    } else if (word->starts_with("-log_") || (all_ours && is_option(*word))) {
      problems.push_back("unknown option " + quote(*word) + " (" + std::string{source} +
                         ") was ignored; did you mean " + std::string{nearest_option(*word)} + '?');
      if (value_follows) ++word;
    } else if (all_ours) {
      problems.push_back(quote(*word) + " (" + std::string{source} +
                         ") is neither an option nor the value of one, and was ignored");
    }
  }
  return options;
}

std::vector<Option> options_in_variable(const char* name, std::string_view source,
                                        Problems& problems) {
  return parse_options(split_words(environment_variable(name), problems), source, problems);
}

std::vector<Option> followed_by(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Options options_in_environment() {
  Problems ignored;
  Options options;
  options.set(options_in_variable("FLOPWATCH_OPTIONS", source::environment, ignored));
  return options;
}

void Options::set(const std::vector<Option>& options) {
  for (const Option& option : options) {
    erase(option.name);
    options_.push_back(option);
  }
}

void Options::erase(std::string_view name) {
  std::erase_if(options_, [&](const Option& option) { return option.name == name; });
}

const Option* Options::find(std::string_view name) const {
  const auto option = std::find_if(options_.begin(), options_.end(),
                                   [&](const Option& each) { return each.name == name; });
  return option != options_.end() ? &*option : nullptr;
}

bool Options::flag(std::string_view name) const {
  const Option* option = find(name);
  return option != nullptr && as_flag(option->value).value_or(true);
}

}  // namespace flopwatch::impl
