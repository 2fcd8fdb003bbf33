#include "profile/function_name.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace flopwatch::impl {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// Where the bracket that closes at `last` opens.
std::size_t opening_of(std::string_view text, std::size_t last, char opening) {
  int depth = 0;
  for (std::size_t i = last + 1; i-- > 0;) {
    if (text[i] == text[last]) ++depth;
    if (text[i] == opening && --depth == 0) return i;
  }
  return npos;
}

// Only a template's name comes with its return type, which ends at the last space outside brackets.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  const std::string_view head = name.substr(0, name.find("operator"));
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < head.size(); ++i) {
    if (std::string_view{"<({"}.find(head[i]) != npos) ++depth;
    if (std::string_view{">)}"}.find(head[i]) != npos) --depth;
    if (head[i] == ' ' && depth == 0) start = i + 1;
  }
  return name.substr(start);
}

// The arguments of templates can run to pages.
std::string with_short_arguments(std::string name) {
  constexpr std::size_t longest = 160;
  for (std::size_t last = name.rfind('>'); name.size() > longest && last != npos;) {
    const std::size_t first = opening_of(name, last, '<');
    if (first == npos) break;
    name.replace(first, last - first + 1, "<...>");
    last = name.rfind('>', first);
  }
  return name;
}

std::string cxx_name(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled{
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free};
  if (!demangled) return symbol;
  std::string_view name = demangled.get();
  if (const std::size_t last = name.rfind(')'); last != npos)
    name = name.substr(0, opening_of(name, last, '('));
  std::string result{without_return_type(name)};
  for (std::size_t at = 0; (at = result.find("(anonymous namespace)::")) != npos;)
    result.erase(at, result.find("::", at) + 2 - at);
  for (std::size_t at = 0; (at = result.find("[abi:")) != npos;)
    result.erase(at, result.find(']', at) - at + 1);
  return with_short_arguments(std::move(result));
}

bool is_lower_case_name(std::string_view name) {
  return !name.empty() && name.front() != '_' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == npos;
}

// Flang puts a capital before each part: _QMheatPstep.
std::string flang_name(std::string_view parts) {
  std::string name;
  for (const char letter : parts) {
    const bool starts_part = letter >= 'A' && letter <= 'Z';
    if (!starts_part) name += letter;
    if (starts_part && !name.empty() && !name.ends_with(':')) name += "::";
  }
  return name;
}

std::string plain_name(std::string name) {
  if (name.starts_with("_Z")) return cxx_name(name);
  if (name.starts_with("_Q")) return flang_name(std::string_view{name}.substr(2));
  if (const std::size_t at = name.find("_MOD_"); name.starts_with("__") && at != npos)
    return name.replace(at, 5, "::").substr(2);
  if (!name.ends_with('_') || !is_lower_case_name(name)) return name;
  name.pop_back();
  if (const std::size_t at = name.find("_mp_"); at != npos) name.replace(at, 4, "::");
  return name;
}

}  // namespace

std::string function_name(const std::string& symbol) {
  std::string name = plain_name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  constexpr std::string_view region = "._omp_fn.";
  if (const std::size_t at = symbol.find(region); at != npos)
    name += symbol.substr(at, symbol.find('.', at + region.size()) - at);
  return name;
}

}  // namespace flopwatch::impl
