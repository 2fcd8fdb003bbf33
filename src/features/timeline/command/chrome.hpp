// Trace Event JSON, for Perfetto, speedscope and Chrome.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "features/timeline/command/replay.hpp"

namespace flopwatch::impl::timeline {

// The text goes to `write` in pieces.
std::unique_ptr<TraceWriter> chrome_writer(JobIndex& index,
                                           std::function<void(std::string_view)> write);

}  // namespace flopwatch::impl::timeline
