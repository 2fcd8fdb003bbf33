#include "features/forwarding/tools.hpp"

#if FLOPWATCH_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace flopwatch::impl {

#if FLOPWATCH_HAS_NVTX
namespace {

class Nvtx final : public Tool {
 public:
  Capabilities capabilities() const override { return {.takes_recursion = true}; }

  Timer timer_named(const std::string& name) override { return const_cast<char*>(name.c_str()); }
  void start(Timer timer) override { nvtxRangePushA(static_cast<const char*>(timer)); }
  void stop(Timer /*timer*/) override { nvtxRangePop(); }
};

}  // namespace

// Loading the tool now puts its exit handlers before ours, so that they run later.
std::unique_ptr<Tool> open_nvtx() {
  nvtxInitialize(nullptr);
  return std::make_unique<Nvtx>();
}
#else
std::unique_ptr<Tool> open_nvtx() {
  throw Unavailable{
      "this flopwatch was built without NVTX's headers (set FLOPWATCH_NVTX_INCLUDE_DIR)"};
}
#endif

}  // namespace flopwatch::impl
