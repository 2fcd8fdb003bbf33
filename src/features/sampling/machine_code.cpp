#include "features/sampling/machine_code.hpp"

#include <algorithm>
#include <string_view>

namespace flopwatch::impl::sampling {

// Such code has a frame pointer, and loads each variable from its frame for each use. Optimised
// code does that only once it has run out of registers, and then it has saved the last of them.
bool looks_unoptimised(std::span<const std::uint8_t> code) {
  using namespace std::string_view_literals;
  constexpr auto endbr64 = "\xf3\x0f\x1e\xfa"sv;
  constexpr auto set_up_frame = "\x55\x48\x89\xe5"sv;
  constexpr auto push_r15 = "\x41\x57"sv;  // NOLINT(modernize-raw-string-literal): it is no text
  constexpr std::size_t bytes_per_load = 32;
  std::string_view bytes{reinterpret_cast<const char*>(code.data()), code.size()};
  if (bytes.starts_with(endbr64)) bytes.remove_prefix(endbr64.size());
  if (!bytes.starts_with(set_up_frame) ||
      bytes.substr(0, 32).find(push_r15) != std::string_view::npos)
    return false;
  for (const auto last : {"\xc9\xc3"sv, "\x5d\xc3"sv}) bytes = bytes.substr(0, bytes.find(last));

  // To eax, rax or xmm0, from a negative offset to rbp.
  std::size_t loads = 0;
  for (std::size_t i = 1; i + 3 <= bytes.size(); ++i) {
    const std::string_view rest = bytes.substr(i);
    const bool moves = rest[0] == '\x8b' || (rest[0] == '\x10' && bytes[i - 1] == '\x0f');
    const bool is_near = rest[1] == '\x45' && static_cast<std::int8_t>(rest[2]) < 0;
    const bool is_far = rest[1] == '\x85' && rest.size() >= 6 && rest[5] == '\xff';
    loads += moves && (is_near || is_far) ? 1 : 0;
  }
  return loads >= std::max<std::size_t>(3, bytes.size() / bytes_per_load);
}

}  // namespace flopwatch::impl::sampling
