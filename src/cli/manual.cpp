#include "cli/manual.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <span>
#include <sstream>
#include <stdexcept>

#include "cli/libraries.hpp"
#include "ports/option_list.hpp"
#include "profile/formatted.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl::cli {
namespace {

std::vector<OptionHelp> variables() {
  return {{{"FLOPWATCH_OPTIONS"}, "", "Any of the -log_* options, for run and for linked programs"},
          {{"FLOPWATCH_OFF"}, "", "With 1, nothing is recorded, loaded or written"},
          {{"FLOPWATCH_SKIP"}, "", "Programs that run leaves alone, as for --skip"},
          {{"FLOPWATCH_CLOCK"}, "", "system or processor: which clock to read"}};
}

std::string heading_of(const OptionHelp& option) {
  return formatted("{}{}{}", fmt::join(option.names, ", "), option.value.empty() ? "" : " ",
                   option.value);
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::vector<OptionHelp> with_log_options(const CommandHelp& command) {
  std::vector<OptionHelp> options = command.options;
  if (command.name == "run") std::ranges::copy(log_options(), std::back_inserter(options));
  std::erase_if(options, std::mem_fn(&OptionHelp::is_argument));
  return options;
}

// A line that starts with a dot or an apostrophe would be a request.
std::string roff(std::string_view text) {
  return "\\&" + replaced(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'\n', "\n\\&"}});
}

void add_to_man_page(std::string& page, const std::vector<OptionHelp>& options) {
  for (const OptionHelp& option : options)
    print(page, ".TP\n\\fB{}\\fR\n{}.\n", roff(heading_of(option)), roff(option.help));
}

// In single quotes, within brackets or before a colon.
std::string for_zsh(std::string_view text) {
  return replaced(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
}

}  // namespace

// Linking the library would make `run` slower to start, on every rank.
std::vector<OptionHelp> log_options() try {
  const auto path = library_folder() / "libflopwatch.so." FLOPWATCH_SOVERSION;
  void* const library = dlopen(path.c_str(), RTLD_LAZY);
  auto* const list = reinterpret_cast<decltype(&flopwatch_internal_list_options)>(
      library != nullptr ? dlsym(library, "flopwatch_internal_list_options") : nullptr);
  std::vector<OptionHelp> options;
  const auto take = [](void* into, const char* name, const char* argument, const char* help) {
    static_cast<std::vector<OptionHelp>*>(into)->push_back({{name}, argument, help});
  };
  if (list != nullptr) list(take, &options);
  return options;
} catch (const std::runtime_error&) {
  return {};
}

std::string help_on_log_options() {
  constexpr std::size_t indent = 30;
  std::string text;
  const auto add = [&](const char* title, const std::vector<OptionHelp>& options) {
    print(text, "{}:\n", title);
    for (const OptionHelp& option : options) {
      const std::string heading = "  " + heading_of(option);
      const std::string margin = '\n' + std::string(indent, ' ');
      text += heading.size() < indent ? align_left(heading, indent) : heading + margin;
      text += replaced(wrapped(option.help, 70, 0), {{'\n', margin}});
      text.resize(text.find_last_not_of(" \n") + 1);
      text += '\n';
    }
    text += '\n';
  };
  add("Options of the recording, which come before --", log_options());
  add("Environment variables", variables());
  return text;
}

std::string man_page(const std::vector<CommandHelp>& commands) {
  std::string page =
      ".TH FLOPWATCH 1 \"\" \"flopwatch " FLOPWATCH_VERSION
      "\"\n"
      ".SH NAME\nflopwatch \\- tells why a parallel program is slow, and what to fix\n"
      ".SH SYNOPSIS\n.B flopwatch\n.I COMMAND\n[OPTIONS] [ARGUMENTS]\n.SH DESCRIPTION\n";
  for (const CommandHelp& command : commands) {
    if (&command != commands.data()) print(page, ".SH \"flopwatch {}\"\n", command.name);
    page += replaced(roff(command.description), {{'\n', "\n.br\n"}}) + '\n';
    add_to_man_page(page, command.options);
    print(page, ".PP\n.nf\n{}\n.fi\n", roff(command.footer));
  }
  page += ".SH \"OPTIONS OF THE RECORDING\"\n";
  add_to_man_page(page, log_options());
  page += ".SH ENVIRONMENT\n";
  add_to_man_page(page, variables());
  return page;
}

std::string bash_completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : std::span{commands}.subspan(1)) {
    names += command.name + ' ';
    print(cases, "    {}) words='", command.name);
    for (const OptionHelp& option : with_log_options(command))
      cases += formatted("{} ", fmt::join(option.names, " "));
    cases += "' ;;\n";
  }
  return formatted(R"sh(_flopwatch() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)) || [[ ${{COMP_WORDS[1]}} == help && $word != -* ]]; then
    words='{}'
  elif [[ $word != -* || " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]]; then
    return 0
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _flopwatch flopwatch
)sh",
                   cases, names);
}

std::string zsh_completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : std::span{commands}.subspan(1)) {
    print(names, "  '{}:{}'\n", command.name, for_zsh(first_line(command.description)));
    print(cases, "  {}) _arguments -S \\\n", command.name);
    for (const OptionHelp& option : with_log_options(command)) {
      const std::string value = formatted(":{}{}:_files", option.value.starts_with('[') ? ":" : "",
                                          for_zsh(option.value));
      for (const std::string& name : option.names)
        print(cases, "    '{}[{}]{}' \\\n", name, for_zsh(option.help),
              option.value.empty() ? "" : value);
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return formatted(R"sh(#compdef flopwatch
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                   names, cases);
}

}  // namespace flopwatch::impl::cli
