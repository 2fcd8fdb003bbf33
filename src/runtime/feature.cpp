#include "runtime/feature.hpp"

#include <array>

#include "runtime/boundary.hpp"

namespace flopwatch::impl {

#define FEATURE(name) extern Feature* const name##_feature;
#include "features/list.def"

// The library's constructor asks first, so that no signal handler has to wait for the list.
std::span<Feature* const> features() noexcept {
#define FEATURE(name) name##_feature,
  static const std::array all{
#include "features/list.def"
  };
  return all;
}

Status write_files_of_features(const Session& session, const Profile& own,
                               std::string_view rank_suffix) {
  Status status = FLOPWATCH_OK;
  for (Feature* feature : features())
    status = std::max(status,
                      guarded([&] { return feature->write_own_files(session, own, rank_suffix); }));
  return status;
}

}  // namespace flopwatch::impl
