// How a feature adds a subcommand, and the readers of values that subcommands share. Those throw
// std::invalid_argument, with a message for the user.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "cli/console.hpp"
#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl::cli {

// Values are taken as text, so that the messages are ours.
class SubcommandOptions {
 public:
  virtual void argument(const char* name, const char* help, std::string& value) = 0;
  virtual void flag(const char* names, const char* help, bool& value) = 0;
  virtual void option(const char* names, const char* value, const char* help,
                      const std::function<void(const std::string&)>& take) = 0;

 protected:
  ~SubcommandOptions() = default;
};

struct FeatureCommand {
  using Perform = std::function<ExitStatus()>;

  const char* name;
  const char* description;
  const char* examples;
  // Declares the options, and returns what runs once they have been taken.
  Perform (*set_up)(SubcommandOptions& options);
};

#define FEATURE_COMMAND(name) FeatureCommand name##_command();
#include "features/list.def"
#include "profile/formatted.hpp"

template <class Choice>
Choice choice_named(const std::string& name, std::span<const std::string_view> names,
                    const char* option) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    throw std::invalid_argument{
        formatted("{} takes one of {}, not {}", option, fmt::join(names, ", "), quote(name))};
  return static_cast<Choice>(found - names.begin());
}

template <class Whole>
Whole whole_in(const std::string& text, Whole least, const char* option) {
  const auto number = number_from<Whole>(text);
  if (!number || *number < least || *number > most_ranks)
    throw std::invalid_argument{
        formatted("{} takes a whole number from {} up, not {}", option, least, quote(text))};
  return *number;
}

}  // namespace flopwatch::impl::cli
