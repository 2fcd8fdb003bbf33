mpi: [mpich, openmpi]
