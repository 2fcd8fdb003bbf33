// What launchers, CI services, terminals and e-mail put around the lines of a log.
#pragma once

#include <string>
#include <string_view>

namespace flopwatch::impl {

// Without colours, and with no-break spaces as plain ones.
std::string plain_text(std::string_view line);

// Without indentation, quotation marks and a time stamp.
std::string_view unquoted(std::string_view line);

// How many words come before the dashes of a summary's title; 0 if there is none.
std::size_t words_before_rule(std::string_view line);
std::string_view without_words(std::string_view line, std::size_t count);

struct Labelled {
  std::string_view label;  // of the rank that wrote it; empty if there is none
  std::string_view text;
};

// For "12: " of srun and Flux, "[12] " of MPICH, and "[1,12]<stdout>:" of Open MPI.
Labelled split_label(std::string_view unquoted_line);

}  // namespace flopwatch::impl
