/* The parts of petscsys.h, petsctime.h and petscviewer.h that are not inline. */
#include <errno.h>
#include <petscsys.h>
#include <time.h>

struct flopwatch_petsc_globals flopwatch_petsc;
struct flopwatch_petsc_viewer flopwatch_petsc_standard_viewers[4];

void* flopwatch_petsc_room_for_world(PetscBool* is_new) {
  static void* room;
  static PetscBool is_used;
  // NOLINTNEXTLINE(readability-implicit-bool-conversion)
  *is_new = !is_used;
  if (!is_used) is_used = PETSC_TRUE;
  return &room;
}

PetscErrorCode flopwatch_petsc_error(const char* file, int line, const char* function,
                                     PetscErrorCode code, const char* format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "error %d in %s() at %s:%d: %s\n", code, function, file, line, message);
  return code;
}

PetscErrorCode flopwatch_petsc_set_name(PetscObject object, const char* name) {
  char* copy = strdup(name ? name : "");
  if (!copy) return PETSC_ERR_MEM;
  free(object->name);
  object->name = copy;
  return PETSC_SUCCESS;
}

PetscErrorCode flopwatch_petsc_object_state(PetscObject object, const char* format, ...) {
  char* text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) return PETSC_ERR_MEM;
  const flopwatch_status status = flopwatch_object_set_state(PETSC_INTERNAL_LOG(object), text);
  free(text);
  return flopwatch_petsc_code(status);
}

double flopwatch_petsc_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void flopwatch_petsc_sleep(double seconds) {
  if (!(seconds > 0)) return;
  struct timespec left = {(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

static void write_to_viewer(void* context, const char* text, size_t size) {
  FILE* file = ((PetscViewer)context)->file;
  if (!file || (fwrite(text, 1, size, file) == size && fflush(file) == 0)) return;
  fprintf(stderr, "flopwatch: cannot write to the viewer: %s; the report follows\n",
          strerror(errno));
  fwrite(text, 1, size, stderr);
}

PetscErrorCode flopwatch_petsc_view(flopwatch_handler handler, PetscViewer viewer) {
  static const char* const names[] = {"default",   "ascii_info", "ascii_info_detail",
                                      "ascii_csv", "ascii_xml",  "ascii_flamegraph"};
  PetscCheck(flopwatch_petsc.initialized, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "PetscInitialize has not been called");
  PetscCheck(viewer, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "the viewer is NULL");
  const size_t format = viewer->formats[viewer->depth];
  PetscCheck(format < sizeof names / sizeof *names, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "the viewer's format is not one of a log");

  if (handler != FLOPWATCH_INVALID) {
    // NOLINTNEXTLINE(readability-implicit-bool-conversion)
    return flopwatch_petsc_code(flopwatch_handler_view_to(handler, names[format], viewer->whole_job,
                                                          write_to_viewer, viewer));
  }
  if (viewer->file && !flopwatch_is_recording()) {
    fputs(
        "flopwatch: PetscLogView has nothing to show; call PetscLogDefaultBegin, or run with "
        "-log_view\n",
        stderr);
  }
  return flopwatch_petsc_code(
      // NOLINTNEXTLINE(readability-implicit-bool-conversion)
      flopwatch_view_to(names[format], viewer->whole_job, write_to_viewer, viewer));
}

PetscErrorCode flopwatch_petsc_perf_info(flopwatch_handler handler, PetscLogStage stage,
                                         PetscLogEvent event, PetscEventPerfInfo* info) {
  const flopwatch_stage where = flopwatch_petsc_stage(stage);
  flopwatch_figures figures;
  flopwatch_status status = FLOPWATCH_OK;
  if (handler != FLOPWATCH_INVALID) {
    status = flopwatch_handler_figures(handler, event, where, &figures);
  } else if (event != FLOPWATCH_INVALID) {
    status = flopwatch_event_figures(event, where, &figures);
  } else {
    status = flopwatch_stage_figures(where, &figures);
  }
  memset(info, 0, sizeof *info);
  if (status != FLOPWATCH_OK) return flopwatch_petsc_code(status);

  info->id = event;
  // NOLINTNEXTLINE(readability-implicit-bool-conversion)
  info->visible = event != FLOPWATCH_INVALID || flopwatch_stage_is_visible(where);
  info->depth = (int)figures.open;
  info->count = figures.count < INT32_MAX ? (int)figures.count : INT32_MAX;
  info->flops = figures.flops;
  info->time = figures.time;
  info->syncTime = figures.sync_time;
  memcpy(info->dof, figures.dof, sizeof info->dof);
  memcpy(info->errors, figures.errors, sizeof info->errors);
  info->numMessages = figures.sends + figures.receives;
  info->messageLength = figures.sent_bytes + figures.received_bytes;
  info->numReductions = figures.reductions;
  info->memIncrease = figures.resident_change;
  info->mallocIncrease = figures.peak_rise;
  info->mallocSpace = figures.heap_change;
  info->mallocIncreaseEvent = figures.passing_memory;
  info->CpuToGpuCount = figures.copies_to_gpu;
  info->GpuToCpuCount = figures.copies_from_gpu;
  info->CpuToGpuSize = figures.bytes_to_gpu;
  info->GpuToCpuSize = figures.bytes_from_gpu;
  info->GpuFlops = figures.gpu_flops;
  info->GpuTime = figures.gpu_time;
  return PETSC_SUCCESS;
}
