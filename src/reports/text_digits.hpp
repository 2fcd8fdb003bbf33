#pragma once

#include <charconv>

namespace flopwatch::impl {

// Writes what std::to_chars would in the fixed or the scientific format, and returns the end. It is
// several times as fast for the few digits of a table. There must be room for any double.
char* write_digits(char* first, char* last, double value, std::chars_format format, int precision);

}  // namespace flopwatch::impl
