#pragma once

#include <string>

#include "cli/console.hpp"
#include "features/timeline/command/cut.hpp"

namespace flopwatch::impl::cli {

enum class TimelineFormat : std::uint8_t { chrome, otf2 };

struct TimelineRequest {
  std::string folder;
  std::string output = "-";
  TimelineFormat format = TimelineFormat::chrome;
  bool gzipped = false;
  std::size_t job = 0;  // as ReadOptions::log
  timeline::Cut cut;
};

// Throws an exception whose message is for the user.
ExitStatus convert_timeline(const TimelineRequest& request);

}  // namespace flopwatch::impl::cli
