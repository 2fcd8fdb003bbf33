#include "features/timeline/command/convert.hpp"

#include <unistd.h>

#include <csignal>

#include "analysis/wording.hpp"
#include "cli/interruption.hpp"
#include "cli/progress_bar.hpp"
#include "features/timeline/command/caveats.hpp"
#include "features/timeline/command/chrome.hpp"
#include "features/timeline/command/folder.hpp"
#include "features/timeline/command/otf2.hpp"
#include "features/timeline/command/streamed_output.hpp"
#include "profile/printable.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "system/files.hpp"
#include "system/rank_files.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl::cli {
namespace {

namespace fs = std::filesystem;
using timeline::JobIndex;

// Chrome's own viewer stops here, and Perfetto and speedscope at about twice as much.
constexpr double largest_for_a_browser = 256e6;

double seconds_in(timeline::Nanoseconds time) { return 1e-9 * static_cast<double>(time); }

std::array<fs::path, 3> parts_of_archive(const fs::path& folder) {
  const std::string base = folder / timeline::archive_name;
  return {base + ".otf2", base + ".def", base};
}

void check_output(const TimelineRequest& request) {
  const std::string& output = request.output;
  std::error_code error;
  if (request.format == TimelineFormat::chrome) {
    if (output == "-" && is_terminal(STDOUT_FILENO))
      throw std::invalid_argument{"a timeline is too long for a terminal; give a file with -o"};
    if (output.ends_with(timeline_ending))
      throw std::invalid_argument{
          quote(output) +
          " would be taken for a recorded timeline; give the output another ending, such as .json"};
    if (format_name_of_file(output) == "otf2")
      throw std::invalid_argument{"for OTF2, give --format otf2, and a folder with -o"};
    if (output != "-") error = check_writable(output);
  } else {
    if (FLOPWATCH_HAS_OTF2 == 0)
      throw std::invalid_argument{
          "this flopwatch was built without OTF2; install OTF2 3.0 or later where pkg-config finds "
          "it, and build again"};
    if (output == "-" || request.gzipped)
      throw std::invalid_argument{
          "an OTF2 archive is a folder: name it with -o, and without --gzip"};
    for (const fs::path& part : parts_of_archive(output)) {
      if (fs::exists(part, error))
        throw std::invalid_argument{
            quote(part.native()) + " is in the way; remove that archive, or choose another folder"};
    }
    if (fs::exists(output, error) && !fs::is_directory(output, error))
      error = make_error_code(std::errc::not_a_directory);
  }
  if (error) throw std::runtime_error{"cannot write to " + quote(output) + ": " + error.message()};
}

// Beside the output, which needs more room than this does.
fs::path scratch_folder_for(const std::string& output) {
  std::error_code error;
  const fs::path beside = absolute_path(output).parent_path();
  const bool is_usual = output != "-" && fs::is_directory(beside, error) &&
                        !fs::is_other(output, error) && access(beside.c_str(), W_OK) == 0;
  return is_usual ? beside : fs::temp_directory_path();
}

std::string advice_on_size(const JobIndex& index, double size) {
  const double from = seconds_in(index.cut.from);
  const double fitting = (seconds_in(index.cut.to) - from) * 0.8 * largest_for_a_browser / size;
  return formatted(
      "the JSON comes to {}, and browsers give up from about {}. Cut it, as with --from "
      "{:g} --to {:.6g}, "
      "--ranks or --shortest 100us; or use --format otf2, or Perfetto's trace_processor",
      say::bytes(size), say::bytes(largest_for_a_browser), from, from + fitting);
}

class Conversion {
 public:
  explicit Conversion(const TimelineRequest& request)
      : request_{request}, bar_{shown_path(request.folder)} {}

  void run() {
    std::optional<JobIndex> index;
    try {
      index_files(index);
    } catch (const std::runtime_error& problem) {
      throw std::runtime_error{shown_path(request_.folder) + ": " + problem.what()};
    }
    for (const std::string& caveat : timeline::caveats_of(*index)) tell(caveat);
    const Interruption interruption;
    const std::uint64_t calls =
        request_.format == TimelineFormat::chrome ? to_chrome(*index) : to_otf2(*index);
    bar_.erase();
    if (calls == 0) tell("no call is in the output");
    if (!is_terminal(STDERR_FILENO)) return;
    const double error = index->clock_error_in_seconds();
    warn(formatted("wrote {} calls and {} messages of {} rank{}, over {}{}",
                   say::whole(static_cast<std::int64_t>(calls)),
                   say::whole(static_cast<std::int64_t>(index->messages_shown)),
                   index->ranks.size(), index->ranks.size() == 1 ? "" : "s",
                   say::duration(seconds_in(index->cut.to - index->cut.from)),
                   error > 0 ? "; the clocks agree to " + say::duration(error) : ""));
  }

 private:
  void tell(const std::string& what) {
    bar_.erase();
    warn(shown_path(request_.folder) + ": " + what);
  }

  // The bar gives the first pass a fifth of its length.
  void index_files(std::optional<JobIndex>& index) {
    int warnings_left = 20;
    const timeline::Warn warn_of = [&](const std::string& what) {
      if (warnings_left >= 0) tell(warnings_left-- > 0 ? what : "further warnings are left out");
    };
    const FilesByRank files = timeline::files_of_job(request_.folder, request_.job, warn_of);
    bool any_is_chosen = false;
    for (const auto& [rank, path] : files) {
      if (request_.cut.ranks && !request_.cut.ranks->contains(rank)) continue;
      any_is_chosen = true;
      size_ += fs::file_size(path);
    }
    if (!any_is_chosen)
      throw std::runtime_error{
          formatted("it has none of those ranks; its lowest is {} and its highest {}",
                    files.begin()->first, files.rbegin()->first)};
    index.emplace(files, request_.cut, timeline::Scratch{scratch_folder_for(request_.output)},
                  warn_of, [this](std::uint64_t bytes) { bar_.show(bytes / 5, size_); });
  }

  std::uint64_t draw(const JobIndex& index, timeline::TraceWriter& writer) {
    return timeline::replay(index, writer, [this](std::uint64_t bytes) {
      Interruption::check();
      bar_.show((size_ + 4 * bytes) / 5, size_);
    });
  }

  std::uint64_t to_chrome(JobIndex& index) {
    StreamedOutput output{request_.output, request_.gzipped};
    double written = 0;
    const auto writer = timeline::chrome_writer(index, [&](std::string_view text) {
      output.write(text);
      Interruption::check();
      written += static_cast<double>(text.size());
    });
    const std::uint64_t calls = draw(index, *writer);
    output.commit();
    if (written > largest_for_a_browser) tell(advice_on_size(index, written));
    return calls;
  }

  std::uint64_t to_otf2([[maybe_unused]] const JobIndex& index) {
#if FLOPWATCH_HAS_OTF2
    try {
      return draw(index, *timeline::otf2_writer(index, request_.output));
    } catch (const std::runtime_error& problem) {
      std::error_code ignored;
      for (const fs::path& part : parts_of_archive(request_.output)) fs::remove_all(part, ignored);
      throw std::runtime_error{"cannot write to " + quote(request_.output) + ": " + problem.what()};
    }
#endif
    return 0;
  }

  const TimelineRequest& request_;
  ProgressBar bar_;
  std::uint64_t size_ = 0;  // of the files
};

}  // namespace

ExitStatus convert_timeline(const TimelineRequest& request) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that the limit gets a message, and leaves no part of a file
  check_output(request);
  Conversion{request}.run();
  return done;
}

}  // namespace flopwatch::impl::cli
