// Work that may block for ever, as a call to a file server can. Only a fatal signal ends such a
// call, so it runs on a thread that can be left behind, or in a process that can be killed.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace flopwatch::impl {

// Gives up once `work` has been blocked for `limit`; waiting for a core does not count. The work
// then goes on unwatched, so it must own all that it uses. Otherwise its thread is gone on return,
// and what it has thrown is thrown here.
bool ends_within(std::chrono::seconds limit, std::function<void()> work);

// The same with a result, which is nothing if it has given up.
template <class Call>
std::optional<std::invoke_result_t<Call>> within(std::chrono::seconds limit, Call call) {
  const auto result = std::make_shared<std::optional<std::invoke_result_t<Call>>>();
  if (!ends_within(limit, [result, call = std::move(call)] { *result = call(); }))
    return std::nullopt;
  return std::move(*result);
}

// Whether the calling thread does such work, and whether that has been given up.
bool has_deadline() noexcept;
bool has_missed_deadline() noexcept;

// For a signal handler, which cannot start a thread. The work runs in a child that shares this
// process's memory and is killed at the limit, so it must neither allocate nor lock.
bool child_ends_within(std::chrono::seconds limit, void (*work)(void*), void* argument) noexcept;
template <class Work>
bool child_ends_within(std::chrono::seconds limit, Work work) noexcept {
  return child_ends_within(
      limit, [](void* it) { (*static_cast<Work*>(it))(); }, &work);
}

// Whether a thread that was given up has yet to end, or a child was killed.
bool is_work_overdue() noexcept;

}  // namespace flopwatch::impl
