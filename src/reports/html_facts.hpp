#pragma once

#include "profile/profile.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl::html {

// The parts of a run's page that are only words: who ran it and how, and what went wrong.
void write_facts(JsonWriter& json, const Profile& profile);

}  // namespace flopwatch::impl::html
