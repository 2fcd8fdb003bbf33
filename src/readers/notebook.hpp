#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace flopwatch::impl {

bool starts_as_notebook(std::string_view head);

// What a Jupyter notebook's cells have printed, and the text of those that are no code. Nothing if
// it is no notebook after all.
std::optional<std::string> text_of_notebook(const std::string& json);

}  // namespace flopwatch::impl
