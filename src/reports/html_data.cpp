#include "reports/html_data.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "profile/printable.hpp"
#include "reports/html.hpp"
#include "reports/studies.hpp"
#include "web_assets.hpp"

namespace flopwatch::impl::html {

std::string page(std::string_view kind, const std::string& title,
                 const std::function<void(JsonWriter&)>& members) {
  const std::string data = JsonWriter::document([&](JsonWriter& json) {
    json.key("kind").value(kind);
    json.key("title").value(title);
    members(json);
  });

  std::string out = "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n";
  out.append(html_mark)
      .append(R"(
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>flopwatch</title>
<style>
)")
      .append(web_style)
      .append(R"(</style>
</head>
<body>
<noscript>This flopwatch report needs JavaScript. Save it, and open it in a browser.</noscript>
<script id="data" type="application/json">)");
  // Nothing in a name can then end the element.
  for (const char letter : data) {
    if (letter == '<') {
      out += "\\u003c";
    } else {
      out += letter;
    }
  }
  return out.append("</script>\n<script type=\"module\">\n")
      .append(web_script)
      .append("</script>\n</body>\n</html>\n");
}

double brief(double value) {
  if (std::isinf(value)) return std::copysign(1e308, value);
  if (!is_known(value) || value == std::trunc(value)) return value;
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific, 5)
          .ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

void write_number(JsonWriter& json, std::string_view key, double value) {
  json.key(key).value(brief(value));
}

void write_numbers(JsonWriter& json, std::string_view key, std::span<const double> values) {
  json.key(key).list(values, [&](double value) { json.value(brief(value)); });
}

void write_sentences(JsonWriter& json, std::string_view key,
                     const std::vector<std::string>& printable_ones) {
  json.key(key).list(printable_ones, [&](const std::string& sentence) { json.value(sentence); });
}

void write_names(JsonWriter& json, Series::Kind kind, std::string_view stage,
                 std::string_view event) {
  write_place(json, {kind, printable(stage), printable(event)});
}

void write_shape(JsonWriter& json, const std::vector<CallPath>& paths) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
  std::vector<std::pair<std::string_view, std::string_view>> labels;
  json.key("label").list(paths, [&](const CallPath& path) {
    const std::string_view kind = path.is_mpi_call               ? "mpi"
                                  : path.kind == NodeKind::event ? "event"
                                  : path.kind == NodeKind::stage ? "stage"
                                                                 : "threads";
    const auto [number, is_new] = numbers.try_emplace({path.name, kind}, labels.size());
    if (is_new) labels.push_back(number->first);
    json.value(number->second);
  });
  json.key("labels").objects(labels, [&](const auto& label) {
    json.key("name").value(printable(label.first));
    json.key("kind").value(label.second);
  });
  write_column(json, "parent", paths,
               [](const CallPath& path) { return path.parent == no_parent ? -1.0 : path.parent; });
}

}  // namespace flopwatch::impl::html
