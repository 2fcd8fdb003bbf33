# What only the `flopwatch` command needs. Sets flopwatch_lacks to whatever cannot be had.
include(FetchContent)
set(flopwatch_lacks "")

# Finds the package, or else fetches that commit and builds it into the command.
function(flopwatch_find_or_fetch name version repository commit)
  if(NOT TARGET ${name}::${name})
    find_package(${name} QUIET CONFIG)
  endif()
  if(TARGET ${name}::${name} AND NOT ${name}_VERSION VERSION_LESS version)
    return()
  endif()

  # A cluster is often offline, and a failed fetch would end the whole configuration.
  string(TOUPPER ${name} upper_name)
  set(unreachable 0)
  if(TARGET ${name}::${name})
    set(unreachable 1) # too old, and its target is in the way
  elseif(NOT FETCHCONTENT_SOURCE_DIR_${upper_name})
    execute_process(COMMAND git ls-remote ${repository} HEAD TIMEOUT 15
                    RESULT_VARIABLE unreachable OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(NOT unreachable EQUAL 0)
    set(flopwatch_lacks ${flopwatch_lacks} "${name} ${version}" PARENT_SCOPE)
    return()
  endif()

  message(STATUS "flopwatch: ${name} is not installed, so it is fetched")
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${commit} SOURCE_SUBDIR not-built)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR folder)
  cmake_parse_arguments(PARSE_ARGV 4 own "" "SOURCE;HEADERS" "")
  if(own_SOURCE)
    add_library(flopwatch_${name} STATIC ${folder}/${own_SOURCE})
    target_compile_options(flopwatch_${name} PRIVATE -w)
    target_include_directories(flopwatch_${name} PRIVATE ${folder}/${own_HEADERS} ${folder}/src)
  else()
    add_library(flopwatch_${name} INTERFACE)
  endif()
  target_include_directories(flopwatch_${name} SYSTEM INTERFACE ${folder}/${own_HEADERS})
  add_library(${name}::${name} ALIAS flopwatch_${name})
endfunction()

flopwatch_find_or_fetch(CLI11 2.1 https://github.com/CLIUtils/CLI11.git
  6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9 HEADERS include) # 2.4.2
flopwatch_find_or_fetch(pugixml 1.12 https://github.com/zeux/pugixml.git
  db78afc2b7d8f043b4bc6b185635d949ea2ed2a8 HEADERS src SOURCE src/pugixml.cpp) # 1.14
flopwatch_find_or_fetch(simdjson 1.0 https://github.com/simdjson/simdjson.git
  e341c8b43861b43de29c48ab65f292d997096953 HEADERS include SOURCE src/simdjson.cpp) # 3.10.1

find_package(ZLIB 1.2.9 QUIET)
find_package(Iconv QUIET)

# Adds `name` to what is lacking, unless the compiler sees its header and can link its target.
function(flopwatch_require name header target)
  set(usable FALSE)
  if(TARGET flopwatch_${name} OR flopwatch_lacks MATCHES ${name}) # it was fetched, or could not be
    return()
  elseif(TARGET ${target})
    flopwatch_probe(usable "#if __has_include(<${header}>)\nint main() {}\n#endif" LIBRARIES ${target})
  endif()
  if(NOT usable)
    set(flopwatch_lacks ${flopwatch_lacks} ${name} PARENT_SCOPE)
  endif()
endfunction()
flopwatch_require(CLI11 CLI/CLI.hpp CLI11::CLI11)
flopwatch_require(pugixml pugixml.hpp pugixml::pugixml)
flopwatch_require(simdjson simdjson.h simdjson::simdjson)
flopwatch_require(zlib zlib.h ZLIB::ZLIB)
flopwatch_require(iconv iconv.h Iconv::Iconv)

find_package(PkgConfig QUIET)

# Sets `result` if the option FLOPWATCH_<name> is on, pkg-config finds `module` as PkgConfig::<name>,
# and the compiler can build `source` with it.
macro(flopwatch_find_optional result name module source)
  set(${result} FALSE)
  if(FLOPWATCH_${name} AND PkgConfig_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  if(FLOPWATCH_${name} AND ${name}_FOUND)
    flopwatch_probe(${result} "${source}" LIBRARIES PkgConfig::${name})
  endif()
endmacro()

flopwatch_find_optional(flopwatch_has_otf2 OTF2 otf2>=3.0
                        "#include <otf2/otf2.h>\nint main() { return OTF2_Archive_Close(0); }")
if(NOT flopwatch_has_otf2)
  message(STATUS "flopwatch: `timeline --format otf2` is left out (it takes FLOPWATCH_OTF2, and an "
                 "OTF2 3.0 or later that pkg-config finds and this compiler can use)")
endif()

flopwatch_find_optional(flopwatch_has_libdw LIBDW libdw>=0.171
                        "#include <elfutils/libdwfl.h>\nint main() { return dwfl_errno(); }")
if(NOT flopwatch_has_libdw)
  message(STATUS "flopwatch: source lines and inlined functions are left out (they take "
                 "FLOPWATCH_LIBDW, and elfutils' libdw with its headers where pkg-config finds it)")
endif()

set(flopwatch_has_protozero FALSE)
if(FLOPWATCH_PPROF)
  flopwatch_probe(flopwatch_has_protozero "#include <protozero/pbf_writer.hpp>\nint main() {}")
endif()
if(NOT flopwatch_has_protozero)
  message(STATUS "flopwatch: `view --format pprof` is left out (it takes FLOPWATCH_PPROF, and "
                 "protozero's headers where the compiler finds them)")
endif()
