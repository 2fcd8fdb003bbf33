#include "readers/printed.hpp"

#include "readers/words.hpp"

namespace flopwatch::impl {

std::optional<Printed> Printed::from(std::string_view word) {
  const std::string_view bare = trimmed_left(word, "-");
  if (bare == "n/a" || bare == "nan" || bare == "inf") return Printed{};
  const auto value = number_from(word);
  constexpr double beyond_any_figure = 1e100;
  if (!value || std::abs(*value) > beyond_any_figure) return std::nullopt;

  const std::size_t e = std::min(word.find_first_of("eE"), word.size());
  if (e < word.size() && *value == 0) return Printed{0, 0};
  const std::size_t point = word.find('.');
  const double decimals = point < e ? static_cast<double>(e - point - 1) : 0;
  const double exponent =
      e < word.size() ? number_from(trimmed_left(word.substr(e + 1), "+")).value_or(0) : 0;
  return Printed{*value, std::pow(10, exponent - decimals) / 2};
}

}  // namespace flopwatch::impl
