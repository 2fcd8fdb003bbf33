// Python calls this, which calls Fortran, which calls back into Python.
#include <flopwatch/flopwatch.hpp>

extern "C" void kernel(void (*callback)());

extern "C" void drive(void (*callback)()) {
  FLOPWATCH_SCOPE("C++");
  flopwatch::add_flops(10);
  for (int i = 0; i < 2; ++i) kernel(callback);
}
