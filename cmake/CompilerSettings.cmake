# How everything in this project is compiled. None of it reaches a project that includes this one.

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Most of the time goes into headers, so compiling files in batches is several times faster.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
                    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-Wpedantic>")
if(FLOPWATCH_WERROR)
  add_compile_options(-Werror)
endif()

if(FLOPWATCH_SANITIZE)
  add_compile_options(-fsanitize=${FLOPWATCH_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FLOPWATCH_SANITIZE})
  # The same checks as calls, which compile faster than inline ones.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=asan-instrumentation-with-call-threshold=0>)
endif()

# For code that ends up inside other people's processes.
function(flopwatch_library_code target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src/generated)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE
    -ftls-model=${FLOPWATCH_TLS_MODEL}
    -fno-fast-math # in case an enclosing project turns it on
    $<$<CONFIG:>:-O2>) # a project that chose no build type still wants a cheap profiler
  # GCC 16 guesses which listener a call goes to, and its wrong guesses cost each event a dozen instructions.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-devirtualize-speculatively>)
  endif()
endfunction()

# A process loads one libstdc++. If ours asked for the system's, a program that needs a newer one, as
# conda's do, would no longer start. So the shared libraries carry a hidden copy where they can.
set(flopwatch_own_cxx_runtime "")
if(FLOPWATCH_STATIC_CXX_RUNTIME AND NOT FLOPWATCH_SANITIZE)
  include(CheckLinkerFlag)
  set(CMAKE_REQUIRED_QUIET ON)
  check_linker_flag(CXX -static-libstdc++ FLOPWATCH_HAS_STATIC_CXX_RUNTIME)
  if(FLOPWATCH_HAS_STATIC_CXX_RUNTIME)
    set(flopwatch_own_cxx_runtime $<$<LINK_LANGUAGE:CXX>:-static-libstdc++> LINKER:--gc-sections)
  else()
    message(STATUS "flopwatch: there is no static libstdc++, so the libraries use the shared one")
  endif()
endif()

# Limits a shared library's exports to the list in `exports`, and keeps dlclose from unloading it:
# threads' exit hooks and the final report need its code.
function(flopwatch_shared_library target exports)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${exports} LINKER:-z,nodelete ${flopwatch_own_cxx_runtime})
endfunction()

# For a library that programs link, which may be static.
function(flopwatch_installed_library target exports)
  if(BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
    if(NOT SKBUILD) # in a wheel, each further name is a copy
      set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION})
    endif()
    flopwatch_shared_library(${target} ${exports})
  else()
    target_link_options(${target} INTERFACE LINKER:-z,nodelete)
  endif()
endfunction()

# For a library that is preloaded or opened by name, with the exports.map of its folder. It is shared
# even in a static build, and then holds the core.
function(flopwatch_tool_library target)
  flopwatch_library_code(${target})
  flopwatch_shared_library(${target} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_libraries(${target} PRIVATE flopwatch Threads::Threads)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${target})
endfunction()
