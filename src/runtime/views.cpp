#include "runtime/views.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>

#include "profile/json_text.hpp"
#include "profile/printable.hpp"
#include "reports/html.hpp"
#include "reports/overview.hpp"
#include "reports/terminal.hpp"
#include "runtime/boundary.hpp"
#include "system/environment.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

const Format& format_for(std::string_view name, const fs::path& file) {
  if (!name.empty()) return format_named(lower_case(name));
  const std::string extension = lower_case(file.extension().native());
  return extension == ".json" || extension == ".html" ? format_named(extension.substr(1))
                                                      : formats().front();
}

WriteMode mode_named(std::string_view name) {
  const std::string mode = lower_case(name);
  if (mode.empty() || mode == "write") return WriteMode::replace;
  if (mode == "append") return WriteMode::append;
  throw std::invalid_argument{"the mode " + quote(name) + " is neither write nor append"};
}

bool holds_something_else(const fs::path& path) {
  std::error_code ignored;
  std::FILE* file = fs::is_regular_file(path, ignored) ? std::fopen(path.c_str(), "re") : nullptr;
  if (file == nullptr) return false;
  std::array<char, 1024> buffer{};
  const std::string_view start{buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file)};
  std::fclose(file);
  const auto has = [&](std::string_view mark) {
    return start.find(mark) != std::string_view::npos;
  };
  return !start.empty() && !has("flopwatch Performance Summary") && !has(json_format_name) &&
         !has(html_mark);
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

// Devices such as /dev/null are shared by all ranks.
fs::path file_of(const View& view, std::string_view suffix) {
  std::error_code ignored;
  const bool shared = fs::is_other(view.file, ignored) || view.file.parent_path() == "/dev";
  return shared ? view.file : fs::path{view.file}.concat(suffix);
}

const char* stream_name(int stream) {
  return stream == STDOUT_FILENO ? "standard output" : "standard error";
}

// Why a file must not or cannot be written, given what the attempt returns; empty if all is well.
template <class Attempt>
std::string obstacle(const View& view, const fs::path& file, Attempt attempt) {
  if (view.may_be_the_programs && holds_something_else(file)) {
    return "it holds something other than a report (put ':' before its name to replace it)";
  }
  const std::error_code error = attempt();
  return error ? error.message() : "";
}

// The name is taken by creating the file, since other jobs may be finishing in the same folder.
bool take_name(const fs::path& file, std::uint64_t replaceable) {
  if (replaceable != 0 && file_version(file.c_str()) == replaceable) return true;
  std::error_code ignored;
  if (fs::is_other(file, ignored) || (fs::is_symlink(file, ignored) && !fs::exists(file, ignored)))
    return true;
  const int created = open_file(file.c_str(), O_WRONLY | O_CREAT | O_EXCL);
  return created >= 0 ? close(created) == 0 : errno != EEXIST;
}

// Returns where it went.
fs::path save_at(const View& view, std::string_view report, std::string_view suffix,
                 std::error_code& error) {
  View named = view;
  for (int number = 2; !take_name(file_of(named, suffix), *view.replaceable); ++number)
    named.file = numbered(view.file, number);
  fs::path file = file_of(named, suffix);
  error = write_file(file, report, WriteMode::replace);
  return file;
}

// Of ranks that each save their own, the first speaks for all.
Status save(const View& view, std::string_view report, std::string_view suffix) {
  std::error_code error;
  fs::path file = save_at(view, report, suffix, error);
  if (error) {
    warn("cannot write the profile to " + quote(file.native()) + ": " + error.message());
    View spare = view;
    spare.file = fs::temp_directory_path(error) / view.file.filename();
    spare.replaceable = 0;
    if (!error) file = save_at(spare, report, suffix, error);
  }
  if (error) return write_report(view_of_file("stderr"), report, suffix);
  if (file == "/dev/null") return FLOPWATCH_OK;
  const std::string where = "the profile is saved in " + printable(file.native());
  if (suffix.empty()) warn(where);
  if (suffix == ".0") warn(where, ", and those of any other ranks beside it");
  return FLOPWATCH_OK;
}

Status write_view(const View& view, const Profile& profile, std::string_view suffix) {
  if (view.format->needs == Format::tree && profile.tree.empty()) {
    warn("the call tree was not gathered, so it cannot be shown; ",
         "ask for it in -log_view, or call flopwatch_tree_start");
    return FLOPWATCH_NOT_RECORDING;
  }
  // A launcher may give its ranks a terminal, even when the job's output goes to a file.
  const bool to_stream = view.file.empty() && view.writer == nullptr;
  if (view.format->name == "overview" && to_stream && !place_from_launcher())
    return write_report(view, overview_report(profile, style_of(view.stream)), suffix);
  return (view.replaceable ? save : write_report)(view, view.format->draw(profile), suffix);
}

}  // namespace

View view_of_file(const std::string& file) {
  View view;
  if (file == "stderr") {
    view.stream = STDERR_FILENO;
  } else if (!file.empty() && file != "stdout") {
    view.file = absolute_path(file);
  }
  return view;
}

Status write_report(const View& view, std::string_view report, std::string_view suffix) {
  if (view.writer != nullptr) {
    view.writer(view.writer_context, report.data(), report.size());
    return FLOPWATCH_OK;
  }
  const bool to_file = !view.file.empty();
  const fs::path file = to_file ? file_of(view, suffix) : fs::path{};
  const std::string why = obstacle(view, file, [&] {
    return to_file ? write_file(file, report, view.mode) : write_all(view.stream, report);
  });
  if (why.empty()) return FLOPWATCH_OK;

  const bool to_output = view.found_unwritable || (!to_file && view.stream == STDERR_FILENO);
  const int fallback = to_output ? STDOUT_FILENO : STDERR_FILENO;
  warn("cannot write the report to " + (to_file ? quote(file.native()) : stream_name(view.stream)) +
       ": " + why + "; it goes to " + stream_name(fallback));
  if (write_all(fallback, report) && to_file) {
    write_all(to_output ? STDERR_FILENO : STDOUT_FILENO, report);
  }
  return FLOPWATCH_CANNOT_WRITE;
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

void check_views(Views& views, std::string_view suffix, Problems& problems) {
  for (View& view : views) {
    if (view.file.empty() || view.found_unwritable) continue;
    const fs::path file = file_of(view, suffix);
    if (const auto why = obstacle(view, file, [&] { return check_writable(file); }); !why.empty()) {
      view.found_unwritable = true;
      problems.push_back("cannot write the report to " + quote(file.native()) + ": " + why +
                         "; unless that changes by the end, it will go to " +
                         (view.replaceable ? "a temporary folder" : "standard output"));
    }
  }
}

Status write_views(const Views& views, const Profile& profile, std::string_view suffix) {
  Status status = FLOPWATCH_OK;
  for (const View& view : views) {
    status = std::max(status, guarded([&] { return write_view(view, profile, suffix); }));
  }
  return status;
}

}  // namespace flopwatch::impl
