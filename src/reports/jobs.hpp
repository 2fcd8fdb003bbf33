#pragma once

#include <string>

#include "analysis/jobs.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {

std::string jobs_report(const Jobs& jobs, const StudyChoices& choices);

}  // namespace flopwatch::impl
