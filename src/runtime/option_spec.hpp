// How an option is declared, and the parsers that options share.
#pragma once

#include <any>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/flag.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl {

using Words = std::vector<std::string>;
using Problems = std::vector<std::string>;  // sentences for the user

struct OptionInfo {
  std::string_view name;
  std::string_view argument;  // in brackets if it may be left out
  std::string_view help;      // as in docs/options.md
  const char* by_default = nullptr;
  const char* under_run = nullptr;    // its value under `flopwatch run`, unless it is given
  bool needs_summary = false;         // unless its value is a no
  bool asks_for_output = false;       // then a tool asks for no report of its own accord
  bool ranks_must_agree = false;      // or they hang, so rank 0's value is taken
  bool suits_plain_programs = false;  // see runtime/plain_program.hpp
  bool is_intrusive = false;          // then `flopwatch run --passive` leaves it off
};

// Its help, with its defaults.
std::string description_of(const OptionInfo& option);

struct OptionSpec : OptionInfo {
  // Empty, with a problem, for a value that is to be ignored.
  std::any (*parse)(const Option&, Problems&);
};

// `parser` takes the arguments of `parse`, and returns an optional value.
template <auto parser>
struct TypedOption : OptionSpec {
  using Value =
      typename std::invoke_result_t<decltype(parser), const Option&, Problems&>::value_type;

  constexpr explicit TypedOption(OptionInfo info) : OptionSpec{info, parse_any} {}

 private:
  static std::any parse_any(const Option& option, Problems& problems) {
    auto value = parser(option, problems);
    return value ? std::any{std::move(*value)} : std::any{};
  }
};

using OptionSpecs = std::vector<const OptionSpec*>;

// For a parser: "`option` takes `what`, so its value was ignored".
std::nullopt_t refuse(const Option& option, std::string_view what, Problems& problems);

std::optional<bool> parse_flag(const Option& option, Problems& problems);
// One that is not negative.
std::optional<double> parse_number(const Option& option, Problems& problems);
// Separated by commas.
std::optional<Words> parse_names(const Option& option, Problems& problems);
// Absolute, so that the program may change its own; or empty, for a no.
std::optional<std::filesystem::path> parse_folder(const Option& option, Problems& problems);

struct FileChoice {
  bool is_wanted = false;
  std::string name;  // empty for a plain yes
};
std::optional<FileChoice> parse_file_choice(const Option& option, Problems& problems);

using FlagOption = TypedOption<parse_flag>;

Words split(std::string_view text, char separator);

}  // namespace flopwatch::impl
