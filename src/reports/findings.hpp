#pragma once

#include <span>
#include <string>

#include "analysis/findings.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

std::string findings_report(const Profile& profile);

// Numbered paragraphs, or the words that nothing stands out. They are findings of `profile`.
std::string findings_text(std::span<const Finding> findings, const Profile& profile,
                          const Style& style = {});

std::string words_for_no_findings(const Profile& profile);

// "PROGRAM on 4 ranks, 12.3 s".
std::string what_ran(const Profile& profile);

// "'relax' at solver.c:12", or nothing.
std::string place_in_code(const Finding& finding);

}  // namespace flopwatch::impl
