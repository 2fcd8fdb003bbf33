// Work that may block for ever, as a call to a file server can. No signal ends such a call, so it
// runs on a thread that can be left behind.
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

// Whether the calling thread does such work, and whether any that was given up has yet to end.
bool has_deadline() noexcept;
bool is_work_overdue() noexcept;

}  // namespace flopwatch::impl
