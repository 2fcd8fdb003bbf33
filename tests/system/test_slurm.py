"""The recipes of docs/clusters.md, on a real Slurm whose one node is this host."""

import json
import os
import re
import shutil
import socket
import time
from contextlib import ExitStack

import pytest

from docs import SOURCE

PAGE = (SOURCE / "docs/clusters.md").read_text()
SPOOL = "/scratch/flopwatch"

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not all(map(shutil.which, ["slurmd", "slurmctld", "munged"])),
    reason="needs root, and `scripts/need slurm`",
)

CONFIGURATION = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/node
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault={pmi}
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
TaskProlog={folder}/prolog
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
"""


def recipe(with_words):
    (code,) = [
        code for code in re.findall(r"```sh\n(#!.*?)```", PAGE, re.DOTALL) if with_words in code
    ]
    return code


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self, run, prefix):
        self.run, self.folder, self.prefix = run, run.folder, prefix
        self.variables = {
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "PATH": f"{prefix}/bin{os.pathsep}{os.environ['PATH']}",
        }

    def __call__(self, *command, **keywords):
        return self.run(*command, env=self.variables, **keywords).stdout

    def set_prolog(self, script):
        (self.folder / "prolog").write_text(script)
        (self.folder / "prolog").chmod(0o755)

    def submit(self, script, *options):
        (self.folder / "job.sh").write_text(script)
        return self("sbatch", "--parsable", *options, "job.sh").strip()

    def output_of(self, job):
        file = self.folder / f"slurm-{job}.out"
        return file.read_text() if file.exists() else ""

    def finish(self, job):
        """Returns the job's state."""
        wait_for(lambda: not self("squeue", "--noheader", "--job", job))
        return self("squeue", "--noheader", "--states=all", "--format=%T", "--job", job).strip()

    def rows(self, folder):
        return json.loads(self("flopwatch", "jobs", folder, "-f", "json"))["jobs"]


@pytest.fixture(scope="module")
def cluster(run_once, prefix):
    run, folder = run_once, run_once.folder
    cluster = Cluster(run, prefix)
    cluster.set_prolog("#!/bin/sh\n")
    host = socket.gethostname().split(".")[0]
    ports = free_port(), free_port()
    pmi = "pmix" if run.mpi_family() == "openmpi" else "pmi2"
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(host=host, ports=ports, pmi=pmi, folder=folder)
    )
    (folder / "key").write_bytes(os.urandom(64))
    (folder / "key").chmod(0o600)
    files = [f"--{name}-file={folder / name}" for name in ("key", "pid", "seed")]
    run.compile("unmodified/traffic.c")
    run.compile("unmodified/endless.c")
    with ExitStack() as daemons:
        daemons.enter_context(run.start("munged", "-Ff", f"--socket={folder}/munge", *files))
        wait_for((folder / "munge").exists)
        for daemon in ("slurmctld", "slurmd"):
            daemons.enter_context(
                run.start("sh", "-c", f"exec {daemon} -D 2> /dev/null", env=cluster.variables)
            )
        wait_for(lambda: "idle" in cluster("sinfo", status=None))
        yield cluster
        cluster("scancel", "--me")


def job_script(program):
    return recipe("#SBATCH").replace("module load flopwatch\n", "").replace("./app", program)


def test_a_job_saves_its_profile(cluster):
    job = cluster.submit(job_script("./traffic"), "--ntasks=2")
    assert cluster.finish(job) == "COMPLETED"
    assert "traffic on 2 ranks" in cluster.output_of(job)
    assert (cluster.folder / f"profiles/traffic-{job}.json").exists()


@pytest.mark.parametrize("ending", ["CANCELLED", "TIMEOUT"])
def test_a_job_that_is_stopped_keeps_its_profile(cluster, ending):
    job = cluster.submit(job_script("./endless"), "--ntasks=2")
    wait_for(lambda: "running" in cluster.output_of(job))
    if ending == "CANCELLED":
        cluster("scancel", job)
    else:
        cluster("scontrol", "update", f"JobId={job}", "EndTime=now+2")
    assert cluster.finish(job) == ending
    overview = " ".join(cluster("flopwatch", "view", f"profiles/endless-{job}.json").split())
    assert "endless on 2 ranks" in overview
    assert "SIGTERM" in overview


def test_the_task_prolog_profiles_every_step_unasked(cluster):
    spool = cluster.folder / "spool"
    prolog = recipe("--task-prolog").replace("/opt/flopwatch", str(cluster.prefix))
    cluster.set_prolog(prolog.replace(SPOOL, str(spool)))
    steps = ["srun ./traffic", "srun ./traffic", "srun hostname", "FLOPWATCH_OFF=1 srun ./traffic"]
    steps += ["srun flopwatch run --quiet -o own.json ./traffic"]
    job = cluster.submit("#!/bin/bash -e\n" + " > /dev/null\n".join([*steps, ""]), "--ntasks=2")
    assert (cluster.finish(job), cluster.output_of(job)) == ("COMPLETED", "")
    assert [(row["program"], row["ranks"], row["job"]) for row in cluster.rows(spool)] == 2 * [
        ("traffic", 2, job)
    ]
    assert len(list(spool.iterdir())) == 2
    assert (cluster.folder / "own.json").exists()
