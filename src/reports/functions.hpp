// The reports on sampled stacks.
#pragma once

#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "reports/json_writer.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

// These three throw std::invalid_argument, with the reason, if the run was not sampled.
void require_samples(const Stacks& stacks);
std::string functions_report(const Profile& profile);
std::string stacks_report(const Profile& profile);

// For the overview: the first functions by own time, and remarks. It may be empty.
std::string leading_functions(const Profile& profile, std::size_t most, const Style& style);

// How far the figures can be trusted, as printable sentences.
std::vector<std::string> notes_on_sampling(const Profile& profile);

// The key "functions" of the `analysis` format and of the page.
void write_functions(JsonWriter& json, const Profile& profile, std::size_t most);

}  // namespace flopwatch::impl
