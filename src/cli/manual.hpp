// The command's help in other forms, made from the tables that the parsers themselves use.
#pragma once

#include <string>
#include <vector>

namespace flopwatch::impl::cli {

struct OptionHelp {
  std::vector<std::string> names;  // with their dashes; or one argument's, without
  std::string value;               // what it takes, if anything
  std::string help;

  bool is_argument() const { return !names.front().starts_with('-'); }
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::string footer;  // laid out for a terminal
  std::vector<OptionHelp> options;
};

// The library's, which `run` passes on. Empty in a build without shared libraries.
std::vector<OptionHelp> log_options();
// Those, and the variables, for the end of `run`'s help.
std::string help_on_log_options();

// The first of `commands` is flopwatch itself.
std::string man_page(const std::vector<CommandHelp>& commands);
std::string bash_completion(const std::vector<CommandHelp>& commands);
std::string zsh_completion(const std::vector<CommandHelp>& commands);

}  // namespace flopwatch::impl::cli
