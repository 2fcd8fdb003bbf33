// What launchers, CI services, terminals and e-mail put around the lines of a log.
#pragma once

#include <string>
#include <string_view>

namespace flopwatch::impl {

// Without colours, and with no-break spaces as plain ones.
std::string plain_text(std::string_view line);

// Without indentation, quotation marks and a time stamp.
std::string_view unquoted(std::string_view line);

struct Labelled {
  std::string_view label;  // of the rank that wrote it; empty if there is none
  std::string_view text;
};

// For "12: " of srun and Flux, "[12] " of MPICH, and "[1,12]<stdout>:" of Open MPI.
Labelled split_label(std::string_view unquoted_line);

}  // namespace flopwatch::impl
