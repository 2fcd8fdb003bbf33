#include "runtime/option_spec.hpp"

#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "system/files.hpp"

namespace flopwatch::impl {

std::string description_of(const OptionInfo& option) {
  std::string text{option.help};
  if (option.by_default != nullptr) text.append(". The default is ").append(option.by_default);
  if (option.under_run != nullptr)
    text.append(". Under run it is ").append(*option.under_run != 0 ? option.under_run : "on");
  return text;
}

std::nullopt_t refuse(const Option& option, std::string_view what, Problems& problems) {
  problems.push_back(option.name + " takes " + std::string{what} + ", so " + quote(option.value) +
                     " was ignored");
  return std::nullopt;
}

std::optional<bool> parse_flag(const Option& option, Problems& /*problems*/) {
  return as_flag(option.value).value_or(true);
}

std::optional<double> parse_number(const Option& option, Problems& problems) {
  const auto number = number_from(option.value);
  if (number && *number >= 0 && *number < 1e18) return number;
  return refuse(option, "a number that is not negative", problems);
}

std::optional<Words> parse_names(const Option& option, Problems& /*problems*/) {
  Words names = split(option.value, ',');
  std::erase(names, "");
  return names;
}

std::optional<std::filesystem::path> parse_folder(const Option& option, Problems& /*problems*/) {
  return as_flag(option.value) == false ? "" : absolute_path(option.value);
}

std::optional<FileChoice> parse_file_choice(const Option& option, Problems& /*problems*/) {
  const auto flag = as_flag(option.value);
  return flag ? FileChoice{*flag, ""} : FileChoice{true, option.value};
}

Words split(std::string_view text, char separator) {
  Words parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

}  // namespace flopwatch::impl
