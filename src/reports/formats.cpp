#include "reports/formats.hpp"

#include <array>

#include "reports/text.hpp"

namespace flopwatch::impl {

std::span<const Format> formats() {
  static constexpr std::array all{
      Format{"default", text_report},
      Format{"ascii_info", text_report},
  };
  return all;
}

}  // namespace flopwatch::impl
