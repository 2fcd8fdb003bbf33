// A word may be a whole command line or script, so each is read as names and values between marks.
#include <algorithm>
#include <array>
#include <string_view>

#include "features/system/provenance.hpp"
#include "profile/flag.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view marks = " \t\n=:,;&?\"'(){}";

bool names_a_secret(std::string_view word) {
  const std::string name = lower_case(word);
  const auto holds = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  return std::ranges::any_of(std::array{"passw", "passphrase", "secret", "credential"}, holds) ||
         std::ranges::any_of(std::array{"token", "key", "pass", "pwd", "auth", "bearer"},
                             [&](std::string_view end) { return name.ends_with(end); });
}

// By a well-known start, or by a long stretch of both cases and digits.
bool looks_like_a_secret(std::string_view word) {
  const auto starts = [&](std::string_view prefix) { return word.starts_with(prefix); };
  if (word.size() >= 20 &&
      std::ranges::any_of(
          std::array{"ghp_", "github_pat_", "glpat-", "hf_", "sk-", "xox", "AKIA", "eyJ"}, starts))
    return true;
  const auto has_between = [&](char first, char last) {
    return std::ranges::any_of(word,
                               [=](char letter) { return letter >= first && letter <= last; });
  };
  return word.size() >= 24 && word.find_first_of("/._-") == std::string_view::npos &&
         has_between('a', 'z') && has_between('A', 'Z') && has_between('0', '9');
}

// As in "https://user:password@host".
void mask_users_in_addresses(std::string& text) {
  for (std::size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const std::string_view rest = std::string_view{text}.substr(at);
    const std::size_t length = rest.substr(0, rest.find_first_of("/ ")).rfind('@');
    if (length != std::string_view::npos) text.replace(at, length, mask);
  }
}

// A secret may hold any mark, so it lasts to the next space or to its closing quote.
std::size_t end_of_secret(const std::string& text, std::size_t start) {
  const char before = start > 0 ? text[start - 1] : ' ';
  return std::min(before == '"' || before == '\'' ? text.find(before, start)
                                                  : text.find_first_of(" \t\n", start),
                  text.size());
}

// Returns whether it ends in the name of a secret, whose value is then the next word.
bool mask_within(std::string& text) {
  mask_users_in_addresses(text);
  bool is_value = false;
  for (std::size_t start = 0;
       (start = text.find_first_not_of(marks, start)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_of(marks, start), text.size());
    const std::string_view word = std::string_view{text}.substr(start, end - start);
    if (is_value || looks_like_a_secret(word)) {
      text.replace(start, (is_value ? end_of_secret(text, start) : end) - start, mask);
      start += mask.size();
      is_value = false;
    } else {
      is_value = names_a_secret(word);
      start = end;
    }
  }
  return is_value;
}

}  // namespace

Words with_secrets_masked(Words words) {
  bool is_value = false;
  for (std::string& word : words) {
    const std::size_t sign = word.find('=');
    if (is_value) {
      word = mask;
      is_value = false;
    } else if (sign != std::string::npos && sign == word.find_first_of(marks) &&
               names_a_secret(word.substr(0, sign))) {
      word.replace(sign + 1, std::string::npos, mask);
    } else {
      is_value = mask_within(word) && word.starts_with('-');
    }
  }
  return words;
}

}  // namespace flopwatch::impl
