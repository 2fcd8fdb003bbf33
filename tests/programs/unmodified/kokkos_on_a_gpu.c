/* Calls the tool as Kokkos does on a GPU, with the names and numbers of its source. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
  char name[64];
} Space;

static void* tool;

#define CALL(name, types, ...)                      \
  do {                                              \
    void(*hook) types = NULL;                       \
    *(void**)&hook = dlsym(tool, "kokkosp_" #name); \
    hook(__VA_ARGS__);                              \
  } while (0)

static void kernel(const char* label, uint32_t kind_of_space) {
  uint64_t id = 0;
  CALL(begin_parallel_for, (const char*, uint32_t, uint64_t*), label, kind_of_space << 24, &id);
  CALL(end_parallel_for, (uint64_t), id);
}

static void copy(Space to, Space from, const char* source, bool onto_itself, uint64_t bytes) {
  static const char data[2];
  CALL(begin_deep_copy,
       (Space, const char*, const void*, Space, const char*, const void*, uint64_t), to, "target",
       data, from, source, onto_itself ? data : data + 1, bytes);
  CALL(end_deep_copy, (void), );
}

int main(void) {
  tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW | RTLD_GLOBAL);
  bool settings[256] = {true};
  CALL(init_library, (int, uint64_t, uint32_t, void*), 0, 20211015, 0, NULL);
  CALL(request_tool_settings, (uint32_t, bool*), 1, settings);

  enum { openmp = 1, cuda = 2 };
  kernel("N3app5ForceIdEE/N3app7ComputeE", openmp);
  kernel("launched", cuda);

  const Space host = {"Host"};
  copy((Space){"Cuda"}, host, "source", false, 1);
  copy((Space){"OpenMPTargetSpace"}, host, "source", false, 2);
  copy((Space){"OpenACCSpace"}, host, "source", false, 4);
  copy((Space){"Cuda"}, host, "Scalar", false, 8);
  copy((Space){"Cuda"}, host, "(none)", false, 16);
  copy(host, host, "source", true, 32);
  return 0;
}
