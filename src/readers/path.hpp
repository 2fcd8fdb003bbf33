#pragma once

#include <string>

#include "readers/reading.hpp"
#include "readers/source.hpp"

namespace flopwatch::impl {

// Reads a file, a folder of live snapshots, or for "-" standard input. Throws ReadError.
Profile read_path(const std::string& path, const ReadOptions& options, const Progress& progress);

// The path as messages name it.
std::string shown_path(const std::string& path);
// "PATH:LINE: what is wrong".
std::string located(const std::string& path, const ReadError& error);

}  // namespace flopwatch::impl
