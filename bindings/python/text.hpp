// Strings between Python and C. Bytes that are not UTF-8 pass as they do in file names.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace flopwatch::python {

namespace nb = nanobind;

inline nb::bytes encoded(const nb::str& text) {
  PyObject* const bytes = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (bytes == nullptr) throw nb::python_error{};
  return nb::steal<nb::bytes>(bytes);
}

inline nb::str decoded(std::string_view bytes) {
  PyObject* const text =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape");
  if (text == nullptr) throw nb::python_error{};
  return nb::steal<nb::str>(text);
}

}  // namespace flopwatch::python
