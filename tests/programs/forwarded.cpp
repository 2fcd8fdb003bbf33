// Events of every awkward shape, for other profilers to receive. It is a PerfStubs client too.
#include <perfstubs_api/timer.h>

#include <flopwatch/flopwatch.hpp>
#include <string>
#include <thread>

int main(int argc, char** argv) {
  flopwatch::init(argc, argv);
  const flopwatch::Event a{"A"};
  const flopwatch::Event b{"B"};
  b.end();
  {
    const flopwatch::Scope in{flopwatch::Stage{"S"}};
    const flopwatch::Scope outer{a};
    const flopwatch::Scope recursive{a};
  }
  a.begin();
  b.begin();
  a.end();
  b.end();
  std::thread{[&] { const flopwatch::Scope timed{b}; }}.join();

  if (argc > 1 && std::string{argv[1]} == "as_client") {
    PERFSTUBS_INITIALIZE();
    const flopwatch::Scope own{a};
    PERFSTUBS_START_STRING("Timer");
    const flopwatch::Scope own_inside{b};
    PERFSTUBS_STOP_CURRENT();
  }
  a.begin();
}
