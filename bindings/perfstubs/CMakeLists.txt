# Static and hidden, so that each library that embeds it has a client of its own.
add_library(flopwatch_perfstubs STATIC client.c)
add_library(flopwatch::perfstubs ALIAS flopwatch_perfstubs)
set_target_properties(flopwatch_perfstubs PROPERTIES
  OUTPUT_NAME flopwatch_perfstubs_client EXPORT_NAME perfstubs C_VISIBILITY_PRESET hidden)
target_compile_definitions(flopwatch_perfstubs PRIVATE _GNU_SOURCE)
target_link_libraries(flopwatch_perfstubs PRIVATE ${CMAKE_DL_LIBS})

# A folder of their own keeps the headers from hiding those of PerfStubs itself.
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/flopwatch/perfstubs)
target_include_directories(flopwatch_perfstubs PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${headers}>)
install(DIRECTORY include/ DESTINATION ${headers})
flopwatch_install_targets(flopwatch-perfstubs flopwatch_perfstubs)
flopwatch_install_pkg_config(flopwatch-perfstubs DESCRIPTION "A PerfStubs client for libraries to embed"
  CFLAGS "-I\${includedir}/flopwatch/perfstubs" LIBS "-lflopwatch_perfstubs_client -ldl")
