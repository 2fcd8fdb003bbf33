// Finding a log in a job's output, or whatever else holds it.
#pragma once

#include "readers/reading.hpp"
#include "readers/source.hpp"

namespace flopwatch::impl {

// The log that the options choose, in one pass over UTF-8 text. Throws ReadError if there is none.
Excerpt find_log(Source text, const ReadOptions& options);

}  // namespace flopwatch::impl
