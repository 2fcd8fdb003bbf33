# What the library shares with the command.
add_library(flopwatch_reports OBJECT
  profile/bytes.cpp
  profile/json_text.cpp
  profile/merge.cpp
  profile/metrics.cpp
  profile/printable.cpp
  profile/profile.cpp
  profile/rank_set.cpp
  timeline/format.cpp
  analysis/call_paths.cpp
  analysis/comparison.cpp
  analysis/findings.cpp
  analysis/rank_columns.cpp
  analysis/row.cpp
  analysis/rules_balance.cpp
  analysis/rules_communication.cpp
  analysis/rules_ending.cpp
  analysis/rules_measurement.cpp
  analysis/rules_work.cpp
  analysis/scaling.cpp
  analysis/selection.cpp
  analysis/series.cpp
  analysis/situation.cpp
  analysis/wording.cpp
  reports/branches.cpp
  reports/comparison.cpp
  reports/csv.cpp
  reports/dump.cpp
  reports/findings.cpp
  reports/flame_graph.cpp
  reports/formats.cpp
  reports/html_data.cpp
  reports/html_facts.cpp
  reports/html_run.cpp
  reports/html_studies.cpp
  reports/json.cpp
  reports/json_states.cpp
  reports/json_writer.cpp
  reports/layout.cpp
  reports/overview.cpp
  reports/per_rank.cpp
  reports/python.cpp
  reports/scaling.cpp
  reports/situation.cpp
  reports/studies.cpp
  reports/terminal.cpp
  reports/text.cpp
  reports/text_gpu.cpp
  reports/text_parts.cpp
  reports/text_sections.cpp
  reports/text_tables.cpp
  reports/tree.cpp
  reports/xml.cpp
  system/descriptors.cpp
  system/earlier_run.cpp
  system/environment.cpp
  system/files.cpp
  system/host_guard.cpp
  system/processes.cpp
  system/rank_files.cpp
  system/streams.cpp)
flopwatch_library_code(flopwatch_reports)
include(${PROJECT_SOURCE_DIR}/cmake/EmbedWeb.cmake)
flopwatch_embed_web(${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(flopwatch_reports SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(flopwatch_reports PUBLIC fmt::fmt-header-only Threads::Threads)

# The unit tests link these objects directly, since the library hides them.
add_library(flopwatch_objects OBJECT
  record/clock.cpp
  record/logger.cpp
  record/misuse_log.cpp
  record/recorder.cpp
  record/recorder_mpi.cpp
  record/recorder_stages.cpp
  record/registry.cpp
  record/sites.cpp
  record/switches.cpp
  handlers/callbacks.cpp
  handlers/forwarder.cpp
  handlers/gpu_timer.cpp
  handlers/journal_keeper.cpp
  handlers/memory.cpp
  handlers/record_stream.cpp
  handlers/stopwatch.cpp
  handlers/summary.cpp
  handlers/thread_gpu_timer.cpp
  handlers/thread_timeline.cpp
  handlers/thread_tree.cpp
  handlers/timeline.cpp
  handlers/trace.cpp
  handlers/transfer_order.cpp
  handlers/tree.cpp
  tools/cuda_clock.cpp
  tools/mpe.cpp
  tools/nvtx.cpp
  tools/perfstubs.cpp
  runtime/abrupt_exit.cpp
  runtime/adapter.cpp
  runtime/api/figures.cpp
  runtime/api/gpu.cpp
  runtime/api/handlers.cpp
  runtime/api/log.cpp
  runtime/api/names.cpp
  runtime/api/objects.cpp
  runtime/api/preload.cpp
  runtime/api/recording.cpp
  runtime/api/switches.cpp
  runtime/api/tools.cpp
  runtime/api/views.cpp
  runtime/before_start.cpp
  runtime/boundary.cpp
  runtime/exit_hooks.cpp
  runtime/exit_status.cpp
  runtime/forwarding.cpp
  runtime/handler_table.cpp
  runtime/job/delivery.cpp
  runtime/job/exchange.cpp
  runtime/job/membership.cpp
  runtime/job/name.cpp
  runtime/live/backup.cpp
  runtime/live/file.cpp
  runtime/live/helper.cpp
  runtime/live/live.cpp
  runtime/live/plan.cpp
  runtime/live/whereabouts.cpp
  runtime/live/writer.cpp
  runtime/log.cpp
  runtime/names.cpp
  runtime/options.cpp
  runtime/overhead.cpp
  runtime/process.cpp
  runtime/report_output.cpp
  runtime/run_mode.cpp
  runtime/runtime.cpp
  runtime/runtime_job.cpp
  runtime/runtime_reports.cpp
  runtime/this_thread.cpp
  runtime/timeline/clock_alignment.cpp
  runtime/timeline/settings.cpp
  runtime/timeline/timelines.cpp
  runtime/timeline/writer.cpp
  runtime/tool_host.cpp
  runtime/trace_output.cpp
  runtime/unknown_figures.cpp
  runtime/views.cpp
  system/diversion.cpp
  system/growing_file.cpp
  system/helper_thread.cpp
  system/loaded_object.cpp
  system/self_deadlock.cpp
  system/signal_hiding.cpp
  system/signal_watch.cpp)
flopwatch_library_code(flopwatch_objects)
target_link_libraries(flopwatch_objects PUBLIC fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(flopwatch_objects PRIVATE FLOPWATCH_HAS_NVTX=$<BOOL:${flopwatch_has_nvtx}>)
if(flopwatch_has_nvtx)
  target_include_directories(flopwatch_objects SYSTEM PRIVATE ${FLOPWATCH_NVTX_INCLUDE_DIR})
endif()

add_library(flopwatch $<TARGET_OBJECTS:flopwatch_objects> $<TARGET_OBJECTS:flopwatch_reports>)
add_library(flopwatch::flopwatch ALIAS flopwatch)
flopwatch_installed_library(flopwatch ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(flopwatch INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(flopwatch PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})

if(BUILD_SHARED_LIBS)
  set(pkg_config_libs "-Wl,-rpath,\${libdir} -lflopwatch")
else()
  # A program in C needs to be told of the C++ runtime.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  target_link_libraries(flopwatch INTERFACE ${cxx_runtime})
  list(JOIN cxx_runtime " -l" cxx_runtime)
  set(pkg_config_libs "-Wl,-z,nodelete -lflopwatch -l${cxx_runtime} -ldl ${CMAKE_THREAD_LIBS_INIT}")
endif()
flopwatch_install_targets(flopwatch flopwatch)
flopwatch_install_pkg_config(flopwatch DESCRIPTION ${PROJECT_DESCRIPTION} LIBS ${pkg_config_libs})

add_subdirectory(adapters/kokkos)
add_subdirectory(adapters/perfstubs)
if(BUILD_SHARED_LIBS) # all that is loaded at run time must share one core
  add_subdirectory(adapters/loading)
endif()
if(FLOPWATCH_COMMAND AND BUILD_SHARED_LIBS)
  add_subdirectory(adapters/petsc)
  add_subdirectory(adapters/run)
endif()
if(flopwatch_mpi_abi)
  add_subdirectory(adapters/mpi)
endif()

if(FLOPWATCH_COMMAND)
  include(${PROJECT_SOURCE_DIR}/cmake/CommandDependencies.cmake)
  if(flopwatch_lacks)
    list(JOIN flopwatch_lacks ", " flopwatch_lacks)
    message(WARNING "flopwatch: the command is left out, since it needs ${flopwatch_lacks}. Install "
                    "that, or see docs/building.md for building offline.")
  else()
    add_subdirectory(readers)
    add_subdirectory(timeline)
    add_subdirectory(cli)
  endif()
endif()
