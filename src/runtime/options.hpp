// Reading -log_* options.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/flag.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl {

using Words = std::vector<std::string>;
using Problems = std::vector<std::string>;  // sentences for the user

namespace source {
inline constexpr std::string_view environment = "environment";
inline constexpr std::string_view command_line = "command line";
inline constexpr std::string_view petsc = "PETSC_OPTIONS";
inline constexpr std::string_view code = "code";
}  // namespace source

Words split(std::string_view text, char separator);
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
  void set(const std::vector<Option>& options);

  void erase(std::string_view name);

  const Option* find(std::string_view name) const;
  bool flag(std::string_view name) const;
  const std::vector<Option>& all() const { return options_; }

 private:
  std::vector<Option> options_;
};

// Those of FLOPWATCH_OPTIONS. Their problems are told when the log starts.
Options options_in_environment();

}  // namespace flopwatch::impl
