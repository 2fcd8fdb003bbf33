// The figures of a page's section on the run over time.
#pragma once

#include "profile/profile.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl::html {

// It writes nothing if there is too little to draw.
void write_over_time(JsonWriter& json, const Profile& profile);

}  // namespace flopwatch::impl::html
