#include "readers/log_scanner.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "profile/formatted.hpp"
#include "readers/decoration.hpp"
#include "readers/event_row.hpp"
#include "readers/line_reader.hpp"
#include "readers/log_collector.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

// A JSON tool may have moved the name of the format anywhere, and old flame graphs have no
// signature.
Signature signature_of_whole(std::string_view head) {
  if (head.size() > 1 && has("{[", head.substr(0, 1)) &&
      has("\"{[", trimmed_left(head.substr(1)).substr(0, 1)))
    return Signature::json_start;
  if (!has(head, ";") || has(head, "Main Stage")) return Signature::none;
  std::size_t stacks = 0;
  for (std::size_t end = 0; (end = head.find('\n')) != std::string_view::npos;
       head.remove_prefix(end + 1)) {
    const std::string_view line = trimmed(head.substr(0, end));
    if (!line.empty() && !is_stack(line)) return Signature::none;
    if (has(line, ";")) ++stacks;
  }
  return stacks > 0 ? Signature::flame_without_root : Signature::none;
}

// Rows that were pasted without any line by which a log is known, with what follows them.
std::optional<Excerpt> bare_rows_in(std::string_view head) {
  std::optional<Excerpt> rows;
  std::uint64_t number = 0;
  for (std::size_t end = 0; !head.empty(); head.remove_prefix(std::min(end, head.size() - 1) + 1)) {
    end = head.find('\n');
    const std::string plain = plain_text(head.substr(0, end));
    const std::string_view text = unquoted(plain);
    ++number;
    if (!rows && read_event_row(text)) rows.emplace();
    if (rows) rows->add(number, text);
  }
  return rows;
}

bool has_rows(const Excerpt& log) {
  return std::ranges::any_of(
      log.lines(), [](const Line& line) { return read_event_row(line.text).has_value(); });
}

// Looks through the input once, and keeps the log that is wanted. Ranks may write theirs at the
// same time, so there is a collector for each label.
class LogScanner {
 public:
  explicit LogScanner(const ReadOptions& options) : options_{options} {}

  void run(LineReader& lines) {
    const std::string_view head = trimmed_left(lines.head());
    if (const Signature start = signature_of_whole(head); start != Signature::none)
      pending_.emplace("", PendingLog{LogCollector{start}, false, true});
    head_ = lines.head();
    starts_as_xml_ = head.starts_with("<?xml") || head.starts_with("<root>");
    starts_with_nul_bytes_ = head.find('\0') != std::string_view::npos;

    for (bool near_top = starts_as_xml_;;) {
      if (pending_.empty() && !near_top) lines.skip_to_marker();
      const bool in_document =
          !pending_.empty() && pending_.begin()->second.collector.is_document();
      const auto line =
          lines.next(near_top || in_document || trimmed_left(lines.head()).starts_with("{\""));
      if (!line) break;
      near_top = near_top && line->number < 4;
      consider(*line, lines.line_was_ended());
    }
    while (!pending_.empty()) close(pending_.begin());
  }

  Excerpt chosen() && {
    if (count_ == 0 && options_.log <= 1 &&
        (!doubtful_ || (doubtful_->kind == Excerpt::Kind::text && !has_rows(*doubtful_)))) {
      if (auto rows = bare_rows_in(head_)) return std::move(*rows);
    }
    if (count_ == 0 && doubtful_ && options_.log <= 1) return std::move(*doubtful_);
    if (count_ == 0) throw ReadError{why_none()};
    if (!kept_) throw ReadError{formatted("there is no log {}; it holds {}", options_.log, count_)};
    if (count_ > 1 && options_.log == 0) {
      options_.warn(ReadError{
          formatted("it holds {} logs, {}{}; this is the last (choose with --log N)", count_,
                    fmt::join(starts_, ", "), count_ > starts_.size() ? " and on" : "")});
    }
    return std::move(*kept_);
  }

 private:
  struct PendingLog {
    LogCollector collector;
    bool quoted;
    bool is_empty;
    std::size_t prefix_words = 0;  // of a kind that only the title line shows to be there
  };
  using PendingLogs = std::map<std::string, PendingLog, std::less<>>;

  void consider(Line raw, bool was_ended) {
    auto pending = pending_.find("");
    // The lines of a bare document can be long, and must stay as they are.
    const bool verbatim = pending != pending_.end() && pending->second.collector.is_document() &&
                          !pending->second.quoted;
    const std::size_t prefix_words = pending != pending_.end() ? pending->second.prefix_words : 0;
    const std::string plain =
        plain_text(verbatim ? raw.text.substr(0, 200) : without_words(raw.text, prefix_words));
    const auto [label, text] = split_label(unquoted(plain));
    const Signature signature = signature_in(text);
    if (signature == Signature::python || signature == Signature::tree) unreadable_ = signature;

    if (pending == pending_.end()) pending = pending_.find(label);
    if (pending != pending_.end() && !pending->second.is_empty &&
        pending->second.collector.is_ended_by(signature)) {
      close(pending);
      if (verbatim || prefix_words > 0) return consider(raw, was_ended);
      pending = pending_.end();
    }
    if (pending == pending_.end()) {
      if (signature >= Signature::python) return;
      const bool quoted = unquoted(plain).size() != trimmed(plain).size();
      pending = pending_
                    .insert_or_assign(std::string{label},
                                      PendingLog{LogCollector{signature}, quoted, true})
                    .first;
      if (signature == Signature::title && label.empty() && !text.starts_with("---"))
        pending->second.prefix_words = words_before_rule(raw.text);
    }

    auto& [collector, quoted, is_empty, skipped] = pending->second;
    std::string_view own = !pending->first.empty() ? text
                           : quoted                ? unquoted(plain)
                                                   : trimmed(plain);
    if (collector.is_document() && pending->first.empty() && !quoted) own = raw.text;
    collector.add({raw.number, own}, signature, was_ended);
    is_empty = false;
    if (collector.is_complete()) close(pending);
  }

  void close(PendingLogs::iterator pending) {
    LogCollector& collector = pending->second.collector;
    const bool doubtful = collector.is_doubtful();
    Excerpt log = collector.finish();
    pending_.erase(pending);
    if (doubtful) {
      if (!doubtful_ || doubtful_->text.size() < log.text.size()) doubtful_ = std::move(log);
      return;
    }
    constexpr std::size_t most_listed = 6;
    constexpr std::array kind_names{"a summary", "a CSV", "a flame graph", "XML", "a profile"};
    if (++count_ <= most_listed)
      starts_.push_back(formatted("{} from line {}", kind_names[static_cast<std::size_t>(log.kind)],
                                  log.line_at(0)));
    if (options_.log == 0 || options_.log == count_) kept_ = std::move(log);
  }

  std::string why_none() const {
    if (unreadable_ != Signature::none) {
      return formatted(
          "it holds {}, which cannot be read back; save the run with -log_view :run.json, or use "
          "PETSc's summary or CSV",
          unreadable_ == Signature::python ? "a report in Python" : "a call tree for the terminal");
    }
    if (starts_as_xml_) return "it is XML, but has no <petscroot> and so is no PETSc log";
    if (starts_with_nul_bytes_)
      return "it has NUL bytes and no log: it is binary data, or text that must be saved as UTF-8 "
             "(UTF-16 needs its byte-order mark)";
    return "no log was found in it: no saved profile, and no -log_view summary, CSV, XML or flame "
           "graph";
  }

  const ReadOptions& options_;
  std::string head_;
  PendingLogs pending_;
  std::size_t count_ = 0;
  std::vector<std::string> starts_;
  std::optional<Excerpt> kept_;
  std::optional<Excerpt> doubtful_;  // the largest, for when there is nothing better
  Signature unreadable_ = Signature::none;
  bool starts_as_xml_ = false;
  bool starts_with_nul_bytes_ = false;
};

}  // namespace

Excerpt find_log(Source text, const ReadOptions& options) {
  LineReader lines{std::move(text), signature_markers};
  LogScanner scanner{options};
  scanner.run(lines);
  return std::move(scanner).chosen();
}

}  // namespace flopwatch::impl
