// Wrappers of the C library's calls on files.
#pragma once

#include "features/io/file_counter.hpp"
#include "runtime/handler_slot.hpp"

namespace flopwatch::impl::io {

// It diverts the calls, the first time. False if the system does not let it, or cannot tell files
// from sockets and pipes.
bool can_count(TickSource ticks);

// These are for one thread at a time.
void start_counting(const std::shared_ptr<Session>& log, FileCounter& counter);
void stop_counting() noexcept;
bool is_counting() noexcept;
void stop_counting_in_child() noexcept;

}  // namespace flopwatch::impl::io
