#pragma once

#include <string>
#include <vector>

#include "profile/provenance.hpp"
#include "runtime/option_spec.hpp"

namespace flopwatch::impl {

// The variables that are on a list, and the scheduler's job. Only the program's own threads may
// call this, since they may be changing the environment.
Provenance provenance_in(const char* const* variables);
// Adds the start, the arguments and the libraries.
void add_process_to(Provenance& provenance, double seconds_since_start);

// Profiles get mailed around, so what looks like a password, a token or a key becomes "***".
Words with_secrets_masked(Words words);

}  // namespace flopwatch::impl
