import multiprocessing
import sys

import flopwatch

flopwatch.init()


@flopwatch.Event("Worker")
def square(number):
    return number * number


if __name__ == "__main__":
    with flopwatch.Event("Parent"):
        pool = multiprocessing.get_context(sys.argv[1]).Pool(2)
        assert pool.map(square, range(4)) == [0, 1, 4, 9]
        pool.close()
        pool.join()
