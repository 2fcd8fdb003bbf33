"""A script waits for each of its jobs by sleeping."""

import time


def wait_for_job() -> None:
    time.sleep(0.1)


for _ in range(10):
    sum(range(500_000))
    wait_for_job()
