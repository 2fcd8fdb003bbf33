"""The calls of traffic.c, through mpi4py."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
other = 1 - world.rank
reals = memoryview(array("d", [1] * 20))
out = memoryview(array("i", [0] * 7))
into = array("i", [0] * 7)

for _ in range(3):
    if world.rank == 0:
        world.Send(reals[:10], 1)
    else:
        world.Recv(reals, 0)
for _ in range(2):
    MPI.Request.Waitall([world.Irecv(into, other), world.Isend(out[:5], other)])
request = world.Recv_init(into, other)
for _ in range(2):
    request.Start()
    world.Ssend(out[:3], other)
    request.Wait()
request.Free()
for _ in range(4):
    world.Allreduce(MPI.IN_PLACE, reals[:2])
world.Bcast(out)
world.Allgather(MPI.IN_PLACE, reals[:2])
for _ in range(5):
    world.Barrier()

file = MPI.File.Open(world, "data", MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_DELETE_ON_CLOSE)
file.Write_all(out)
file.Close()

if world.rank == 0:
    print(int(reals[1]))
