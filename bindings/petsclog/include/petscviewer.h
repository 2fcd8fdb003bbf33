/* ASCII viewers, as far as logging needs them. */
#include <petscsys.h>

#ifndef FLOPWATCH_PETSCVIEWER_H
#define FLOPWATCH_PETSCVIEWER_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  PETSC_VIEWER_DEFAULT,
  PETSC_VIEWER_ASCII_INFO,
  PETSC_VIEWER_ASCII_INFO_DETAIL,
  PETSC_VIEWER_ASCII_CSV,
  PETSC_VIEWER_ASCII_XML,
  PETSC_VIEWER_ASCII_FLAMEGRAPH
} PetscViewerFormat;

typedef enum { FILE_MODE_WRITE = 1, FILE_MODE_APPEND = 2 } PetscFileMode;

typedef const char* PetscViewerType;
#define PETSCVIEWERASCII "ascii"
#define PETSC_VIEWER_CLASSID flopwatch_petsc_classid(flopwatch_class_register("Viewer"))

typedef struct flopwatch_petsc_viewer {
  struct flopwatch_petsc_object header; /* with no references if it is a standard one */
  FILE* file;                           /* NULL on ranks that do not write */
  PetscBool whole_job;
  PetscFileMode mode;
  int depth;
  PetscViewerFormat formats[64]; /* the one at `depth` is in force */
} * PetscViewer;

/* Standard output and error, each for the whole job and for one rank. */
FLOPWATCH_INTERNAL_EXPORT extern struct flopwatch_petsc_viewer flopwatch_petsc_standard_viewers[4];

/* With FLOPWATCH_INVALID for a handler, it shows the standard ones. */
FLOPWATCH_API PetscErrorCode flopwatch_petsc_view(flopwatch_handler handler, PetscViewer viewer);

static inline PetscBool flopwatch_petsc_is_whole_job(MPI_Comm comm) {
  int size = 1;
  int job_size = 1;
  MPI_Comm_size(comm, &size);
  MPI_Comm_size(PETSC_COMM_WORLD, &job_size);
  return size == job_size;
}

static inline PetscViewer flopwatch_petsc_standard_viewer(MPI_Comm comm, FILE* stream) {
  const PetscBool whole_job = flopwatch_petsc_is_whole_job(comm);
  PetscViewer viewer =
      &flopwatch_petsc_standard_viewers[(stream == stderr ? 2 : 0) + (whole_job ? 1 : 0)];
  viewer->header = flopwatch_petsc_header(comm);
  viewer->header.classid = PETSC_VIEWER_CLASSID;
  viewer->header.references = 0;
  viewer->file = flopwatch_petsc_rank(comm) == 0 ? stream : NULL;
  viewer->whole_job = whole_job;
  return viewer;
}

#define PETSC_VIEWER_STDOUT_(comm) flopwatch_petsc_standard_viewer(comm, stdout)
#define PETSC_VIEWER_STDERR_(comm) flopwatch_petsc_standard_viewer(comm, stderr)
#define PETSC_VIEWER_STDOUT_WORLD PETSC_VIEWER_STDOUT_(PETSC_COMM_WORLD)
#define PETSC_VIEWER_STDOUT_SELF PETSC_VIEWER_STDOUT_(PETSC_COMM_SELF)
#define PETSC_VIEWER_STDERR_WORLD PETSC_VIEWER_STDERR_(PETSC_COMM_WORLD)
#define PETSC_VIEWER_STDERR_SELF PETSC_VIEWER_STDERR_(PETSC_COMM_SELF)

/* clang-format off */
PETSC_INTERNAL_GETTER(PetscViewerASCIIGetStdout(MPI_Comm comm, PetscViewer* result), PETSC_VIEWER_STDOUT_(comm))
PETSC_INTERNAL_GETTER(PetscViewerASCIIGetStderr(MPI_Comm comm, PetscViewer* result), PETSC_VIEWER_STDERR_(comm))
PETSC_INTERNAL_GETTER(PetscViewerGetFormat(PetscViewer viewer, PetscViewerFormat* result), viewer->formats[viewer->depth])
/* clang-format on */

static inline PetscErrorCode PetscViewerCreate(MPI_Comm comm, PetscViewer* viewer) {
  PetscCall(PetscNew(viewer));
  (*viewer)->header = flopwatch_petsc_header(comm);
  (*viewer)->header.classid = PETSC_VIEWER_CLASSID;
  (*viewer)->file = flopwatch_petsc_rank(comm) == 0 ? stdout : NULL;
  (*viewer)->whole_job = flopwatch_petsc_is_whole_job(comm);
  (*viewer)->mode = FILE_MODE_WRITE;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscViewerSetType(PetscViewer viewer, PetscViewerType type) {
  (void)viewer;
  PetscCheck(strcmp(type, PETSCVIEWERASCII) == 0, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "viewers can only be ascii, not %s", type);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscViewerFileSetMode(PetscViewer viewer, PetscFileMode mode) {
  viewer->mode = mode;
  return PETSC_SUCCESS;
}

static inline void flopwatch_petsc_close(PetscViewer viewer) {
  if (viewer->file && viewer->file != stdout && viewer->file != stderr) fclose(viewer->file);
  viewer->file = NULL;
}

static inline PetscErrorCode PetscViewerFileSetName(PetscViewer viewer, const char* name) {
  flopwatch_petsc_close(viewer);
  if (flopwatch_petsc_rank(PetscObjectComm(&viewer->header)) != 0) return PETSC_SUCCESS;
  if (strcmp(name, "stdout") == 0) {
    viewer->file = stdout;
  } else if (strcmp(name, "stderr") == 0) {
    viewer->file = stderr;
  } else {
    viewer->file = fopen(name, viewer->mode == FILE_MODE_APPEND ? "a" : "w");
  }
  PetscCheck(viewer->file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "cannot open %s for writing",
             name);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscViewerASCIIOpen(MPI_Comm comm, const char* name,
                                                  PetscViewer* viewer) {
  PetscCall(PetscViewerCreate(comm, viewer));
  return PetscViewerFileSetName(*viewer, name);
}

static inline PetscErrorCode PetscViewerPushFormat(PetscViewer viewer, PetscViewerFormat format) {
  const int room = (int)(sizeof viewer->formats / sizeof *viewer->formats);
  PetscCheck(viewer->depth + 1 < room, PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "a PetscViewerPopFormat is missing");
  viewer->formats[++viewer->depth] = format;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode PetscViewerPopFormat(PetscViewer viewer) {
  if (viewer->depth > 0) --viewer->depth;
  return PETSC_SUCCESS;
}

__attribute__((format(printf, 2, 3))) static inline PetscErrorCode PetscViewerASCIIPrintf(
    PetscViewer viewer, const char* format, ...) {
  PETSC_INTERNAL_PRINT(viewer->file, viewer->file, format);
}

static inline PetscErrorCode PetscViewerFlush(PetscViewer viewer) {
  return viewer->file && fflush(viewer->file) != 0 ? PETSC_ERR_FILE_WRITE : PETSC_SUCCESS;
}

static inline PetscErrorCode PetscViewerDestroy(PetscViewer* viewer) {
  if (*viewer && (*viewer)->header.references > 0) {
    flopwatch_petsc_close(*viewer);
    free((*viewer)->header.name);
    free(*viewer);
  }
  *viewer = NULL;
  return PETSC_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif /* FLOPWATCH_PETSCVIEWER_H */
