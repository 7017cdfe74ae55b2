"""Runs one scenario step. Arguments: OPERATION POSITIONAL OPTIONS."""

import json
import keyword
import sys

from harness_core import Harness, HarnessError

operation, values, options = sys.argv[1], json.loads(sys.argv[2]), json.loads(sys.argv[3])
options = {f"{name}_" if keyword.iskeyword(name) else name: value for name, value in options.items()}
try:
    print(json.dumps(getattr(Harness(), operation)(*values, **options), default=lambda model: model.to_dict()))
except HarnessError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
