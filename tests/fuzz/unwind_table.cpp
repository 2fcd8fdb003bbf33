// A libFuzzer target for the reader of unwind tables. The first two bytes are the address to look
// up.
#include <cstdlib>

#include "../unit/damaged_unwind_table.hpp"

using namespace flopwatch::impl::sampling;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const auto row = row_in(std::as_bytes(std::span{data, size}).subspan(2),
                          fake_index + data[0] * 256U + data[1]);
  if (row && row->rules.frame_address.base > ValueRule::unsupported) std::abort();
  return 0;
}
