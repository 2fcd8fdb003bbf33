#include "readers/read.hpp"

#include <array>
#include <utility>

#include "profile/formatted.hpp"
#include "profile/json_text.hpp"
#include "readers/log_scanner.hpp"
#include "readers/notebook.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::size_t head_size = 4096;

void refuse_archives(std::string_view head) {
  using namespace std::string_view_literals;
  for (const auto& [magic, kind] : {std::pair{"BZh9"sv, "compressed by bzip2"},
                                    {"\xfd"
                                     "7zXZ"sv,
                                     "compressed by xz"},
                                    {"\x28\xb5\x2f\xfd"sv, "compressed by zstd"},
                                    {"PK\x03\x04"sv, "a zip archive or a spreadsheet"}}) {
    if (head.starts_with(magic))
      throw ReadError{
          formatted("it is {}; unpack it, or save it as text (only gzip is read directly)", kind)};
  }
}

bool starts_as_saved_profile(std::string_view head) {
  return trimmed_left(head).starts_with('{') && has(head, json_format_name);
}

}  // namespace

Profile read_profile(Source bytes, const ReadOptions& options) {
  Source rest = as_utf8(std::move(bytes));
  Excerpt start;
  read_up_to(head_size, rest, start.text);
  if (trimmed(start.text).empty() && start.text.size() < head_size) throw ReadError{"it is empty"};
  refuse_archives(start.text);

  if (starts_as_saved_profile(start.text) && options.log <= 1) {
    read_up_to(max_log_bytes, rest, start.text);
    try {
      if (trimmed(start.text).ends_with('}')) return read_json(start, options);
    } catch (const ReadError&) {  // more follows it, or the scanner will say what is wrong
    }
  } else if (starts_as_notebook(start.text)) {
    read_up_to(max_log_bytes, rest, start.text);
    if (auto text = text_of_notebook(start.text)) start.text = std::move(*text);
  }

  const Excerpt log = find_log(preceded_by(std::move(start.text), std::move(rest)), options);
  constexpr std::array readers{read_text, read_csv, read_flame_graph, read_xml, read_json};
  return readers[static_cast<std::size_t>(log.kind)](log, options);
}

}  // namespace flopwatch::impl
