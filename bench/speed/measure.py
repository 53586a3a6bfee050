"""Run a command, and print as JSON what it and its children cost. Node has no call that reports on a child."""

import json
import resource
import subprocess
import sys
import time

started = time.monotonic()
finished = subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
wall = time.monotonic() - started
if finished.returncode != 0:
    sys.exit(f"{sys.argv[1]} exited with {finished.returncode}:\n{finished.stdout}{finished.stderr}")

usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
json.dump({"cpu": usage.ru_utime + usage.ru_stime, "wall": wall, "peak": peak, "output": finished.stdout}, sys.stdout)
