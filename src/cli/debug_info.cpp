#include "cli/debug_info.hpp"

#if FLOPWATCH_HAS_LIBDW

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include "profile/formatted.hpp"
#include "profile/function_name.hpp"
#include "system/files.hpp"

namespace flopwatch::impl::cli {
namespace {

std::string id_of(Dwfl_Module* module, const std::string& path) {
  const unsigned char* bytes = nullptr;
  GElf_Addr ignored = 0;
  const int size = dwfl_module_build_id(module, &bytes, &ignored);
  if (size <= 0) return size_and_time(path.c_str());
  std::string id;
  for (int i = 0; i < size; ++i) id += formatted("{:02x}", bytes[i]);
  return id;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number);
  return number;
}

std::string name_of(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
    if (const char* symbol = dwarf_formstring(dwarf_attr_integrate(&function, name, &attribute)))
      return function_name(symbol);
  }
  return text_of(dwarf_diename(&function));
}

// The function that holds the address, and those inlined into it, outermost first. A function may
// also lie in a namespace, in a module, or in another that does not hold the address.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found,
                    int depth = 0) {
  constexpr int deepest = 200;
  Dwarf_Die entry;
  if (depth > deepest || dwarf_child(&parent, &entry) != 0) return false;
  do {
    const int tag = dwarf_tag(&entry);
    const bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    const bool may_have_code = is_code || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
                               tag == DW_TAG_module || tag == DW_TAG_structure_type ||
                               tag == DW_TAG_class_type;
    const bool holds_it = is_code && dwarf_haspc(&entry, address) == 1;
    if (holds_it) found.push_back(entry);
    if ((may_have_code && find_functions(entry, address, found, depth + 1)) || holds_it)
      return true;
  } while (dwarf_siblingof(&entry, &entry) == 0);
  return false;
}

// Clang writes no table of addresses, so each unit is asked.
bool find_unit(Dwarf* dwarf, Dwarf_Addr address, Dwarf_Die& unit) {
  if (dwarf_addrdie(dwarf, address, &unit) != nullptr) return true;
  for (Dwarf_CU* each = nullptr;
       dwarf_get_units(dwarf, each, &each, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, address) == 1) return true;
  }
  return false;
}

}  // namespace

// libdw would otherwise ask servers for what it lacks, which can take minutes on a cluster.
DebugInfo::DebugInfo(const Binary& binary) {
  static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                            dwfl_offline_section_address, nullptr};
  if (std::error_code ignored; !std::filesystem::is_regular_file(binary.path, ignored)) return;
  unsetenv("DEBUGINFOD_URLS");
  session_ = {dwfl_begin(&callbacks), dwfl_end};
  Dwfl_Module* const module = dwfl_report_elf(session_.get(), "", binary.path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module != nullptr && id_of(module, binary.path) == binary.id) module_ = module;
}

std::vector<SourceFrame> DebugInfo::frames_at(std::int64_t address) const {
  Dwarf_Addr bias = 0;
  Dwarf* const dwarf = module_ != nullptr ? dwfl_module_getdwarf(module_, &bias) : nullptr;
  const Dwarf_Addr own_address = static_cast<Dwarf_Addr>(address) - bias;
  Dwarf_Die unit;
  if (dwarf == nullptr || !find_unit(dwarf, own_address, unit)) return {};
  std::vector<Dwarf_Die> functions;
  find_functions(unit, own_address, functions);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);

  std::vector<SourceFrame> frames(std::max<std::size_t>(functions.size(), 1));
  if (Dwarf_Line* const line = dwarf_getsrc_die(&unit, own_address)) {
    frames.back().file = text_of(dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &frames.back().line);
  }
  for (std::size_t i = functions.size(); i-- > 0;) {
    frames[i].function = name_of(functions[i]);
    if (text_of(dwarf_decl_file(&functions[i])) == frames[i].file)
      dwarf_decl_line(&functions[i], &frames[i].first_line);
    if (i == 0) break;
    frames[i - 1].file =
        text_of(dwarf_filesrc(files, number_of(functions[i], DW_AT_call_file), nullptr, nullptr));
    frames[i - 1].line = static_cast<std::int32_t>(number_of(functions[i], DW_AT_call_line));
  }
  return frames;
}

}  // namespace flopwatch::impl::cli

#else

namespace flopwatch::impl::cli {

DebugInfo::DebugInfo(const Binary& /*binary*/) {}
std::vector<SourceFrame> DebugInfo::frames_at(std::int64_t /*address*/) const { return {}; }

}  // namespace flopwatch::impl::cli

#endif
