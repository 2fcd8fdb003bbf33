#include "runtime/views.hpp"

#include <stdexcept>

#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

const Format& format_for(std::string_view name, std::string_view file) {
  if (!name.empty()) return format_named(lower_case(name));
  const Format* implied = format_of_file(file);
  return implied != nullptr ? *implied : formats().front();
}

WriteMode mode_named(std::string_view name) {
  const std::string mode = lower_case(name);
  if (mode.empty() || mode == "write") return WriteMode::replace;
  if (mode == "append") return WriteMode::append;
  throw std::invalid_argument{"the mode " + quote(name) + " is neither write nor append"};
}

View parse_view(const std::string& spec, bool from_command_line) {
  std::vector<std::string> parts = split(spec, ':');
  const bool bare = parts.size() == 1 && spec != "ascii";
  if (bare) parts = {"", spec};
  if (parts.size() > 4 || (!parts[0].empty() && lower_case(parts[0]) != "ascii")) {
    throw std::invalid_argument{"a spec is a file's name, or :[file][:[format][:mode]]"};
  }
  parts.resize(4);

  View view = view_of_file(parts[1]);
  view.format = &format_for(parts[2], parts[1]);
  view.mode = mode_named(parts[3]);
  view.may_be_the_programs = bare && from_command_line;
  return view;
}

}  // namespace

View view_of_file(const std::string& file) {
  View view;
  if (file == "stderr") {
    view.stream = STDERR_FILENO;
  } else if (!file.empty() && file != "stdout") {
    view.file = absolute_path(file);
    view.version_at_start = file_version(view.file.c_str());
  }
  return view;
}

Views parse_views(const Option& option, Problems& problems) {
  if (const auto wanted = as_flag(option.value)) return Views(*wanted ? 1 : 0);
  Views views;
  for (const std::string& spec : split(option.value, ',')) {
    try {
      views.push_back(parse_view(spec, option.source.starts_with(source::command_line)));
    } catch (const std::invalid_argument& problem) {
      problems.push_back(option.name + ' ' + quote(spec) + ": " + problem.what() +
                         "; the summary will go to standard output instead");
      views.emplace_back();
    }
  }
  return views;
}

}  // namespace flopwatch::impl
