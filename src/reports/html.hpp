// Pages that open from disk: the script and style in web/, with the figures as JSON.
// web/data.d.ts describes that JSON.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/comparison.hpp"
#include "analysis/history.hpp"
#include "analysis/scaling.hpp"

namespace flopwatch::impl {

// Each page has it near its start.
inline constexpr std::string_view html_mark = R"(<meta name="generator" content="flopwatch">)";

std::string run_page(const Profile& profile);
// `profiles` are those that were compared.
std::string comparison_page(const Comparison& comparison, std::span<const Profile> profiles);
std::string scaling_page(const Scaling& scaling, std::size_t most_parts);
std::string history_page(const History& history, std::size_t most_courses);

}  // namespace flopwatch::impl
