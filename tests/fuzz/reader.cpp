// A libFuzzer target for one reader, named by READER, or else for finding a log in a file. Whatever
// is read must also be fit to draw, and to save and read again.
#include <cstdlib>
#include <stdexcept>

#include "readers/read.hpp"
#include "reports/formats.hpp"
#include "reports/json.hpp"
#include "reports/overview.hpp"
#include "reports/situation.hpp"
#include "reports/studies.hpp"

using namespace flopwatch::impl;

namespace {

Profile read_input(std::string_view bytes, const ReadOptions& options) {
#ifdef READER
  Excerpt log;
  log.seems_cut_off = !bytes.ends_with('\n');
  for (std::uint64_t number = 1; !bytes.empty(); ++number) {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    log.add(number, line);
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  }
  return READER(log, options);
#else
  return read_profile(source_of(bytes), options);
#endif
}

void use(const Profile& profile) {
  for (const Format& format : formats()) {
    try {
      if (format.needs != Format::tree || !profile.tree.empty()) format.draw(profile);
    } catch (const std::invalid_argument&) {  // it needs every rank
    }
  }
  overview(profile, {});
  if (!profile.states.empty()) top_view(profile.states, {}, 24);
  const std::vector twice{profile, profile};
  for (const StudyFormat format : {StudyFormat::text, StudyFormat::html})
    comparison_report(compare(twice, 1), twice, {format, 20, {}});
  HistoryBuilder history{{}};
  for (int run = 0; run < 6; ++run) history.add("run", profile);
  try {
    history_report(std::move(history).finish(), {});
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): it may have no time
  }
  const std::string saved = json_report(profile);
  if (json_report(read_profile(source_of(saved), {})) != saved) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ReadOptions options;
  options.keep_going = size % 2 == 0;
  options.assumed_ranks = size % 3 == 0 ? 4 : 0;
  std::optional<Profile> profile;
  try {
    profile = read_input({data, size}, options);
  } catch (const ReadError&) {
    return 0;
  }
  use(*profile);
  return 0;
}
