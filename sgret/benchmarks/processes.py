"""The time and peak memory of whole `sgret` processes."""

import subprocess
import sys
import time
from collections.abc import Iterable
from statistics import median

from sgret.errors import SgretError

# Prints a command's peak memory. A fresh parent, since a child inherits its parent's peak.
_PEAK = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def measure(*arguments: object) -> tuple[float, float]:
    """Run `sgret` with these arguments, and return its seconds and its peak megabytes."""
    command = [sys.executable, "-c", _PEAK, sys.executable, "-m", "sgret", *map(str, arguments)]
    start = time.perf_counter()
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode:
        raise SgretError(f"The timed `sgret {arguments[0]}` failed. Its own error is above.")
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return time.perf_counter() - start, int(result.stdout) / unit


def query_processes(texts: Iterable[str], *options: object) -> dict[str, float]:
    """Return the median time and the highest peak of one `sgret query` for each text."""
    seconds, peaks = zip(*(measure("query", *options, "--", text) for text in texts), strict=True)
    return {"process_ms": 1000 * median(seconds), "process_mb": max(peaks)}
