#include "runtime/report_output.hpp"

#include <fcntl.h>

#include <algorithm>

#include "profile/printable.hpp"
#include "reports/json.hpp"
#include "reports/overview.hpp"
#include "reports/terminal.hpp"
#include "runtime/boundary.hpp"
#include "runtime/run_mode.hpp"
#include "system/earlier_run.hpp"
#include "system/environment.hpp"
#include "system/spool.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

namespace fs = std::filesystem;

fs::path file_of(const fs::path& file, std::string_view suffix) {
  return is_a_device(file) ? file : with_suffix(file, suffix);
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

std::error_code replace_report(const fs::path& file, const TextSource& report) {
  const std::error_code error = write_file(file, report, WriteMode::replace);
  if (!error && !is_a_device(file)) discard_earlier_run(file);
  return error;
}

bool may_be_replaced(const fs::path& file, std::uint64_t replaceable) {
  std::error_code ignored;
  if (spool::is_another_users(file)) return false;
  return (replaceable != 0 && file_version(file.c_str()) == replaceable) ||
         fs::is_other(file, ignored) ||
         (fs::is_symlink(file, ignored) && !fs::exists(file, ignored));
}

struct Written {
  fs::path file;
  std::error_code error;
};

// A name is taken by creating the file, since other jobs may be finishing in the same folder.
Written take_a_name_and_write(const fs::path& wanted, std::uint64_t replaceable,
                              const TextSource& report, std::string_view suffix) {
  std::error_code error;
  for (int number = 1;; ++number) {
    fs::path file = file_of(number == 1 ? wanted : numbered(wanted, number), suffix);
    const bool is_free = may_be_replaced(file, replaceable);
    if (has_missed_deadline()) return {std::move(file), spool::no_answer()};
    const int created =
        is_free ? -1 : open_file(file.c_str(), O_WRONLY | O_CREAT | O_EXCL, spool::mode_for(file));
    if (created >= 0) close_file(created);
    if (!is_free && created < 0 && errno == EEXIST) continue;
    try {
      error = replace_report(file, report);
    } catch (...) {
      if (created >= 0) unlink(file.c_str());
      throw;
    }
    if (error && created >= 0) unlink(file.c_str());
    return {std::move(file), error};
  }
}

Written write_under_a_free_name(const fs::path& wanted, std::uint64_t replaceable,
                                const TextSource& report, std::string_view suffix) {
  const auto write = [wanted, replaceable, suffix = std::string{suffix}](const TextSource& text) {
    // The spool may not have answered at the start.
    if (std::error_code ignored; spool::holds(wanted.native()))
      fs::create_directories(wanted.parent_path(), ignored);
    return take_a_name_and_write(wanted, replaceable, text, suffix);
  };
  return spool::write(wanted, report, write)
      .value_or(Written{with_suffix(wanted, suffix), spool::no_answer()});
}

// Empty if no folder takes it.
fs::path rescue(const View& view, const TextSource& report, std::string_view suffix) {
  const fs::path name = is_a_device(view.file) ? "flopwatch.json" : view.file.filename();
  for (const fs::path& folder : spare_folders()) {
    const auto [file, error] = write_under_a_free_name(folder / name, 0, report, suffix);
    if (!error) return file;
  }
  return {};
}

Status write_to_file_or_stream(const View& view, const TextSource& report,
                               std::string_view suffix) {
  const bool to_file = !view.file.empty();
  const fs::path file = to_file ? file_of(view.file, suffix) : fs::path{};
  const std::string why = obstacle(view, file, [&] {
    if (!to_file) return write_pieces(view.stream, report);
    return view.mode == WriteMode::replace ? replace_report(file, report)
                                           : write_file(file, report, view.mode);
  });
  if (why.empty()) return FLOPWATCH_OK;

  // Under `flopwatch run`, standard output is the program's alone, and the profile is saved anyway.
  if (run_mode::is_on() && !to_file && view.stream == STDERR_FILENO) return FLOPWATCH_CANNOT_WRITE;
  const bool to_output = view.found_unwritable || (!to_file && view.stream == STDERR_FILENO);
  const int fallback = to_output ? STDOUT_FILENO : STDERR_FILENO;
  warn_always("cannot write the report to " +
              (to_file ? quote(file.native()) : stream_name(view.stream)) + ": " + why +
              "; it goes to " + stream_name(fallback));
  if (write_pieces(fallback, report) && to_file) {
    write_pieces(to_output ? STDERR_FILENO : STDOUT_FILENO, report);
  }
  return FLOPWATCH_CANNOT_WRITE;
}

// Of ranks that each save their own, the first speaks for all.
Status save(const View& view, const TextSource& report, std::string_view suffix, Paths& saved) {
  const fs::path wanted = file_of(view.file, suffix);
  fs::path file = wanted;
  const std::string why = obstacle(view, wanted, [&] {
    if (!view.replaceable) return replace_report(file, report);
    const Written written = write_under_a_free_name(view.file, *view.replaceable, report, suffix);
    file = written.file;
    return written.error;
  });
  if (!why.empty()) {
    warn_always("cannot write the report to " + quote(file.native()) + ": " + why);
    file = view.is_saved_profile() ? rescue(view, report, suffix) : fs::path{};
  }
  if (file.empty())
    return std::max(write_to_file_or_stream(view_of_file("stderr"), report, suffix),
                    FLOPWATCH_CANNOT_WRITE);

  if (view.is_saved_profile() && !is_a_device(file)) saved.push_back(file);
  const std::string where = "the profile is saved in " + printable(file.native());
  if (!why.empty()) {
    warn_always(where);
  } else if (file != wanted || (view.is_of_run && suffix.empty() && file != "/dev/null")) {
    warn(where);
  } else if (view.is_of_run && suffix == ".0" && file != "/dev/null") {
    warn(where, ", and those of any other ranks beside it");
  }
  return why.empty() ? FLOPWATCH_OK : FLOPWATCH_CANNOT_WRITE;
}

// A run's script may start several programs, whose profiles must all stay.
bool is_from_before(const View& view, const fs::path& file) {
  return !view.file.empty() && view.mode == WriteMode::replace &&
         (!view.is_of_run || run_mode::is_older_than_the_run(file));
}

Status write_view(const View& view, const Profile& profile, std::string_view suffix, Paths& saved) {
  if (view.format->needs == Format::tree && profile.tree.empty()) {
    warn("the call tree was not gathered, so it cannot be shown; ",
         "ask for it in -log_view, or call flopwatch_tree_start");
    return FLOPWATCH_NOT_RECORDING;
  }
  if (view.format->needs == Format::samples && profile.stacks.ranks == 0) {
    warn("call stacks were not sampled, so they cannot be shown. ",
         profile.stacks.remarks.empty() ? "Give -log_sample" : profile.stacks.remarks.front());
    return FLOPWATCH_NOT_RECORDING;
  }
  // A launcher may give its ranks a terminal, even when the job's output goes to a file.
  const bool to_stream = view.file.empty() && view.writer == nullptr;
  if (view.format->name == "overview" && to_stream && !place_from_launcher())
    return write_report(view, overview_report(profile, style_of(view.stream)), suffix);
  if (view.writer != nullptr) return write_report(view, view.format->draw(profile), suffix);

  const auto write = [&](const TextSource& report) {
    return view.replaceable || view.is_saved_profile()
               ? save(view, report, suffix, saved)
               : write_to_file_or_stream(view, report, suffix);
  };
  if (view.format->name != "json") return write(in_one_piece(view.format->draw(profile)));
  return write([&](const TextSink& sink) { write_json_report(profile, sink); });
}

}  // namespace

bool is_a_device(const fs::path& file) {
  std::error_code ignored;
  return !spool::holds(file.native()) &&
         ((fs::is_other(file, ignored) && !spool::is_another_users(file)) ||
          file.parent_path() == "/dev");
}

void check_views(Views& views, std::string_view suffix, Problems& problems) {
  for (View& view : views) {
    if (view.file.empty() || view.found_unwritable) continue;
    const fs::path file = file_of(view.file, suffix);
    if (const auto why = obstacle(view, file, [&] { return check_writable(file); }); !why.empty()) {
      view.found_unwritable = true;
      problems.push_back("cannot write the report to " + quote(file.native()) + ": " + why +
                         "; unless that changes by the end, it will go to " +
                         (view.is_saved_profile() ? "another folder" : "standard output"));
    } else if (view.checked_suffix != suffix && is_from_before(view, file)) {
      set_earlier_run_aside(suffix == ".0" && !view.is_of_run ? view.file : file);
    }
    view.checked_suffix = suffix;
  }
}

void set_reports_of_whole_jobs_aside(const Views& views) {
  for (const View& view : views) {
    if (is_from_before(view, view.file)) set_earlier_report_aside(view.file);
  }
}

Status write_report(const View& view, std::string_view report, std::string_view suffix) {
  if (view.writer == nullptr) return write_to_file_or_stream(view, in_one_piece(report), suffix);
  view.writer(view.writer_context, report.data(), report.size());
  return FLOPWATCH_OK;
}

Status write_views(const Views& views, const Profile& profile, std::string_view suffix,
                   Paths& saved) {
  Status status = FLOPWATCH_OK;
  for (const View& view : views) {
    status = std::max(status, guarded([&] { return write_view(view, profile, suffix, saved); }));
  }
  return status;
}

}  // namespace flopwatch::impl
