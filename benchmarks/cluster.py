"""One process beside a scheduler with two workers, on the meter. Usage: cluster.py TEXT_FOLDER [N]

The CPU is the command's own. What is left of it on a cluster is the part that no number of workers can take over.
"""

import sys
import tempfile
from pathlib import Path

from measure import run_synth
from metering import FIVE, meter
from scale import write_inputs

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from clusters import Cluster


def main(source: str, count: str = "1000") -> None:
    with tempfile.TemporaryDirectory() as folder, Cluster(folder) as cluster, meter([]) as url:
        cluster.add_workers("first", "second")
        documents, cases = write_inputs(source, int(count), Path(folder))
        commands = {
            "generate": (documents, "-n", count, "--model", f"meter@{url}"),
            "eval": (cases, "--judge", f"meter@{url}", *(f"--metric={name}" for name in FIVE)),
        }
        for name, arguments in commands.items():
            for where, flags in {"one process": (), "two workers": ("--cluster", cluster.address)}.items():
                run = run_synth(name, *arguments, *flags)
                print(f"{name}, {where}: {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of the command's CPU", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
