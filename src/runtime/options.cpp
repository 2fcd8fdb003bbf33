#include "runtime/options.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <utility>

#include "profile/printable.hpp"
#include "runtime/core_options.hpp"
#include "runtime/feature.hpp"
#include "runtime/process.hpp"

namespace flopwatch::impl {
namespace {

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
  if (name == "-log_summary") return option::view.name;  // its name in older PETSc
  const auto distance = [&](const OptionSpec* spec) { return edit_distance(name, spec->name); };
  return std::ranges::min(all_options(), {}, distance)->name;
}

bool is_option(std::string_view word) { return word.starts_with('-'); }

}  // namespace

OptionSpecs all_options() {
  OptionSpecs all = option::of_core();
  for (const Feature* feature : features())
    std::ranges::copy(feature->options(), std::back_inserter(all));
  return all;
}

const OptionSpec* option_named(std::string_view name) {
  const OptionSpecs all = all_options();
  const auto found =
      std::ranges::find(all, name, [](const OptionSpec* spec) { return spec->name; });
  return found != all.end() ? *found : nullptr;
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
    const OptionSpec* const known = is_option(*word) ? option_named(*word) : nullptr;
    if (known != nullptr && !known->argument.starts_with('[') && !value_follows) {
      problems.push_back(*word + " needs a value, " + std::string{known->argument} +
                         ", and was ignored");
    } else if (known != nullptr) {
      options.push_back({*word, "", std::string{source}});
      if (value_follows && (known->argument != "[bool]" || as_flag(*next))) {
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
  return Options{options_in_variable("FLOPWATCH_OPTIONS", source::environment, ignored)};
}

Options::Options(const std::vector<Option>& options) {
  Problems ignored;
  set(options, ignored);
}

// Only the last value of each counts, so an earlier one draws no warning and starts nothing.
OptionSpecs Options::set(const std::vector<Option>& options, Problems& problems) {
  OptionSpecs changed;
  for (auto option = options.begin(); option != options.end(); ++option) {
    const OptionSpec* const spec = option_named(option->name);
    if (spec == nullptr ||
        std::ranges::find(option + 1, options.end(), option->name, &Option::name) != options.end())
      continue;
    const Entry* const earlier = find(*spec);
    Entry entry{spec, *option, earlier != nullptr ? earlier->value : std::any{}};
    if (earlier == nullptr || earlier->text.value != option->value) {
      if (std::any value = spec->parse(*option, problems); value.has_value())
        entry.value = std::move(value);
      changed.push_back(spec);
    }
    erase_if([=](const OptionSpec& other) { return &other == spec; });
    entries_.push_back(std::move(entry));
  }
  return changed;
}

const Options::Entry* Options::find(const OptionSpec& spec) const {
  const auto entry = std::ranges::find(entries_, &spec, &Entry::spec);
  return entry != entries_.end() ? &*entry : nullptr;
}

bool Options::is_on(const OptionSpec& spec) const {
  const Entry* const entry = find(spec);
  return entry != nullptr && as_flag(entry->text.value).value_or(true);
}

bool Options::any_is_on(bool OptionInfo::*trait) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.spec->*trait && is_on(*entry.spec); });
}

std::vector<Option> Options::all() const {
  std::vector<Option> options;
  options.reserve(entries_.size());
  for (const Entry& entry : entries_) options.push_back(entry.text);
  return options;
}

}  // namespace flopwatch::impl
