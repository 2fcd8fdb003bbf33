/* Knows nothing of flopwatch, which comes and goes with a plug-in. */
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

static void* load_use_and_unload(void* path) {
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void (*work)(void) = NULL;
  *(void**)&work = dlsym(plugin, "plugin_work");
  work();
  dlclose(plugin);
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t thread;
  if (argc < 2) return 2;
  pthread_create(&thread, NULL, load_use_and_unload, argv[1]);
  pthread_join(thread, NULL);
  load_use_and_unload(argv[1]);
  return 0;
}
