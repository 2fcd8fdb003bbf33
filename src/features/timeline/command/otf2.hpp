// An OTF2 archive, for Vampir and Scalasca.
#pragma once

#include <filesystem>
#include <memory>

#include "features/timeline/command/replay.hpp"

namespace flopwatch::impl::timeline {

inline constexpr const char* archive_name = "traces";

// Writes traces.otf2, traces.def and traces/ into the folder, which must not have them. Failures
// throw std::runtime_error.
std::unique_ptr<TraceWriter> otf2_writer(const JobIndex& index,
                                         const std::filesystem::path& folder);

}  // namespace flopwatch::impl::timeline
