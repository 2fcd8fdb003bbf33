// Calls before main and after it.
#include "scenarios.hpp"

namespace {

struct Last {
  ~Last() { work("Destructor", 4); }
} const constructed_before_any_call;

struct First {
  First() { work("Constructor", 1); }
} const first;

[[gnu::destructor]] void after_all_objects() { work("Unloading", 8); }

}  // namespace

int main() { work("Main", 2); }
