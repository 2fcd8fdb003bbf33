# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: flopwatch
  version: 0.1.0

source:
  path: ../..

build:
  string: ${{ mpi }}_h${{ hash }}
  script:
    - cmake -S . -B made -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      -DMPI_HOME=$PREFIX -DFLOPWATCH_MPI=ON -DBUILD_TESTING=OFF -DFLOPWATCH_EXAMPLES=OFF
    - cmake --build made --parallel $CPU_COUNT --target install

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ compiler('fortran') }}
    - cmake
    - ninja
    - pkg-config
  host:
    - ${{ mpi }}
    - cli11
    - elfutils
    - fmt
    - libiconv
    - liblzma-devel
    - pugixml
    - simdjson
    - zlib
    - zstd

tests:
  - script:
      - flopwatch run -o run.json -- true
      - flopwatch view run.json

about:
  summary: Tells why a parallel program is slow, and what to fix
