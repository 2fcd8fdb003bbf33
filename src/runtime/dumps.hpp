#pragma once

#include <string_view>

#include "handlers/journal_keeper.hpp"
#include "reports/dump.hpp"
#include "runtime/log.hpp"
#include "runtime/report_output.hpp"

namespace flopwatch::impl {

// `own` is a snapshot of the log, and `views` has the dump's file, or nothing.
inline Status write_dumps(const Log& log, const Profile& own, const Views& views,
                          std::string_view rank_suffix) {
  if (views.empty()) return FLOPWATCH_OK;
  if (own.ranks() == 0) return FLOPWATCH_NOT_RECORDING;
  const auto keeper = log.handlers().standard<JournalKeeper>();
  return write_report(views.front(), dump_report(own, keeper ? keeper->journal() : Journal{}),
                      rank_suffix);
}

}  // namespace flopwatch::impl
