from pathlib import Path

from spack.package import depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Flopwatch(CMakePackage):
    """Tells why a parallel program is slow, and what to fix."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the clone that holds this recipe

    version("main", branch="main")

    variant("mpi", default=True, description="Count and time MPI's calls")
    variant("fortran", default=True, description="Compile the Fortran module")
    variant("libdw", default=True, description="Show source lines and inlined functions")
    variant("otf2", default=False, description="Convert timelines to OTF2")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("fmt@8.1:", type="build")
    depends_on("pugixml@1.12:")
    depends_on("simdjson@1:")
    depends_on("zlib-api")
    depends_on("iconv")
    depends_on("mpi@3.1:", when="+mpi")
    depends_on("elfutils", when="+libdw")
    depends_on("otf2@3:", when="+otf2")

    def cmake_args(self) -> list[str]:
        parts = "mpi", "fortran", "libdw", "otf2"
        left_out = "BUILD_TESTING", "FLOPWATCH_EXAMPLES", "FLOPWATCH_EVERY_MPI"
        return [self.define_from_variant(f"FLOPWATCH_{part.upper()}", part) for part in parts] + [
            self.define(option, False) for option in left_out
        ]
