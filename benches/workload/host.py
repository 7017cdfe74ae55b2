"""Times calls through the Python binding. Reads one JSON call per line and prints `[seconds, response]`."""

import json
import keyword
import sys
import time
from functools import cache

from harness_core import Harness

open_harness = cache(Harness)

for line in sys.stdin:
    directory, operation, values, fields = json.loads(line)
    options = {f"{name}_" if keyword.iskeyword(name) else name: value for name, value in fields.items()}
    method = getattr(open_harness(directory), operation)
    started = time.perf_counter()
    response = method(*values, **options)
    seconds = time.perf_counter() - started
    print(json.dumps([seconds, response], default=lambda model: model.to_dict()), flush=True)
