add_executable(flopwatch_command console.cpp debug_info.cpp destination.cpp diff.cpp executable.cpp
               history.cpp jobs.cpp libraries.cpp main.cpp manual.cpp one_step.cpp pprof.cpp
               progress_bar.cpp run.cpp scale.cpp source_lines.cpp view.cpp)
flopwatch_library_code(flopwatch_command)
target_link_libraries(flopwatch_command PRIVATE flopwatch_readers flopwatch_reports CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(flopwatch_command PRIVATE FLOPWATCH_HAS_LIBDW=$<BOOL:${flopwatch_has_libdw}>
                                                     FLOPWATCH_HAS_PROTOZERO=$<BOOL:${flopwatch_has_protozero}>)
if(flopwatch_has_libdw)
  target_link_libraries(flopwatch_command PRIVATE PkgConfig::LIBDW)
endif()
set_target_properties(flopwatch_command PROPERTIES OUTPUT_NAME flopwatch INSTALL_RPATH_USE_LINK_PATH ON)
# Nearly all of it is CLI11, which runs once, and takes twice as long to compile when optimised.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(flopwatch_command PRIVATE FLOPWATCH_LIBRARIES_FROM_COMMAND="${libraries}"
                                                     FLOPWATCH_SOVERSION="${PROJECT_VERSION_MAJOR}")
install(TARGETS flopwatch_command)

# The command writes its own manual, with the options that it reads from the library.
if(NOT CMAKE_CROSSCOMPILING AND NOT FLOPWATCH_SANITIZE)
  set(formats man bash zsh)
  set(files flopwatch.1 flopwatch.bash _flopwatch)
  set(folders ${CMAKE_INSTALL_MANDIR}/man1 ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
              ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  foreach(format file folder IN ZIP_LISTS formats files folders)
    add_custom_command(OUTPUT ${file} COMMAND flopwatch_command help --format ${format} -o ${file}
                       DEPENDS flopwatch_command flopwatch $<TARGET_NAME_IF_EXISTS:flopwatch_run>)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder})
  endforeach()
  add_custom_target(flopwatch_manual ALL DEPENDS ${files})
endif()
