// Reading -log_* options.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "runtime/option_spec.hpp"

namespace flopwatch::impl {

namespace source {
inline constexpr std::string_view environment = "environment";
inline constexpr std::string_view command_line = "command line";
inline constexpr std::string_view petsc = "PETSC_OPTIONS";
inline constexpr std::string_view code = "code";
}  // namespace source

// The core's and the features'.
OptionSpecs all_options();
// Null if there is none.
const OptionSpec* option_named(std::string_view name);

// Splits at white space. Single or double quotes keep a word together.
Words split_words(std::string_view text, Problems& problems);

// On a command line and in PETSC_OPTIONS, words that do not start with "-log_" are the program's
// own. Anywhere else, a word that is not understood is a problem.
std::vector<Option> parse_options(const Words& words, std::string_view source, Problems& problems);

std::vector<Option> options_in_variable(const char* name, std::string_view source,
                                        Problems& problems);
std::vector<Option> followed_by(std::vector<Option> first, const std::vector<Option>& second);

// The options in force. One that is given again replaces its earlier value.
class Options {
 public:
  Options() = default;
  // For a look ahead. Their problems are told when a log takes them.
  explicit Options(const std::vector<Option>& options);

  // Parses those that change, and returns them in order.
  OptionSpecs set(const std::vector<Option>& options, Problems& problems);
  template <class Test>
  void erase_if(Test test) {
    std::erase_if(entries_, [&](const Entry& entry) { return test(*entry.spec); });
  }

  // Nothing unless a valid value was given.
  template <auto parser>
  auto given(const TypedOption<parser>& spec) const {
    const Entry* const entry = find(spec);
    using Value = typename TypedOption<parser>::Value;
    const auto* const value = entry != nullptr ? std::any_cast<Value>(&entry->value) : nullptr;
    return value != nullptr ? std::optional{*value} : std::nullopt;
  }
  // Without a default of its own, it has that of its type.
  template <auto parser>
  auto operator[](const TypedOption<parser>& spec) const {
    auto value = given(spec);
    if (Problems none; !value && spec.by_default != nullptr)
      value = parser({std::string{spec.name}, spec.by_default, ""}, none);
    return std::move(value).value_or(typename TypedOption<parser>::Value{});
  }

  // Whether it was given, with any value but a no.
  bool is_on(const OptionSpec& spec) const;
  bool any_is_on(bool OptionInfo::*trait) const;
  std::vector<Option> all() const;

 private:
  struct Entry {
    const OptionSpec* spec;
    Option text;
    std::any value;
  };

  const Entry* find(const OptionSpec& spec) const;

  std::vector<Entry> entries_;
};

// Those of FLOPWATCH_OPTIONS, for a look ahead.
Options options_in_environment();

}  // namespace flopwatch::impl
