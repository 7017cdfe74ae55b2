"""Rewrites `harness-cli/hot-functions.txt`: the code that hook calls run, most used first. Needs Linux and Valgrind.

It builds the release executable with symbols, unless `HARNESS_BIN` names one. With `--check` it changes nothing, and
fails if an ordinary call runs too much code that the list left out.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from agents import AGENT_FORMATS, build_case
from hooks import build_event_cases, build_hook_case, build_project_files, start_session
from timing import HARNESS, ROOT, Case, run_once, temporary_project
from workload.projects import active_project

#: Valgrind hides AVX-512 and the vDSO, so what glibc runs for them is never seen.
UNSEEN = [
    *["memchr-evex", "memcmp-evex-movbe", "mem*-avx512-unaligned-erms", "strlen-evex", "strcmp-avx2", "strcmp-evex"],
    *["dl-object", "dl-setup_hash", "dl-lookup"],
]
#: Start-up code from outside `libc.a`.
START = ["*/crt1.o", "*/crtbeginT.o", "*libgcc_eh.a:*.o", "*/libm-*.a:*.o"]
#: A crate's hash, and a reference to an earlier part of the symbol, whose offset depends on those hashes' lengths.
UNSTABLE = re.compile(r"(?<=Cs)[0-9a-zA-Z]{8,11}(?=_)|(?<=B)[0-9a-zA-Z]{1,2}(?=_)")
#: Linux maps code in blocks of this size, at the cost of one page fault each.
BLOCK_SIZE = 64 << 10
#: The blocks outside the ordered section that a call may touch. Each costs about 1% of the call.
MAX_COLD_BLOCKS = 3


def libc_members() -> dict[str, str]:
    """The member of `libc.a` that defines each function."""
    archive = subprocess.check_output(["cc", "-print-file-name=libc.a"], text=True).strip()
    listing = subprocess.check_output(["nm", "--quiet", "--print-file-name", archive], text=True)
    return {name: member for member, name in re.findall(r"(?m):([\w.-]+\.o):\w+ [TtWi] (\S+)$", listing)}


def trace_functions(call: Case) -> list[str]:
    trace = Path("../trace").resolve()
    for _ in range(2):
        run_once(call)
        # A file that has only just changed is checked on a slower path.
        time.sleep(0.02)
    flags = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={trace}"]
    run_once(call, ["valgrind", *flags])
    return sorted(set(re.findall(r"(?m)^fn=([\w.$]+)", trace.read_text())))


def build_symbol_patterns(names: list[str], members: dict[str, str]) -> Iterator[str]:
    """Patterns that outlive a rebuild, which changes the hashes in Rust's symbols."""
    yield from sorted({f"*libc.a:{members[name]}" for name in names if name in members})
    for name in names:
        if name.startswith("_R") or name in ("main", "_dl_get_origin"):
            yield UNSTABLE.sub("*", re.sub(r"\..*", ".*", name))


def list_cold_blocks(names: list[str]) -> set[int]:
    """The blocks outside the ordered section that contain the Rust functions in `names`."""
    sections = subprocess.check_output(["objdump", "--section-headers", HARNESS], text=True)
    section = re.search(r"\.text\.hot +(\w+) +(\w+)", sections)
    size, start = (int(field, 16) for field in section.groups()) if section else (0, 0)
    symbols = re.findall(r"(?m)^(\w+) [TtW] (_R\S+)$", subprocess.check_output(["nm", HARNESS], text=True))
    addresses = {name: int(address, 16) for address, name in symbols}
    if not addresses:
        sys.exit(f"{HARNESS} has no symbols")
    used = (addresses[name] for name in names if name in addresses)
    return {address // BLOCK_SIZE for address in used if not start <= address < start + size}


def check_list() -> None:
    with temporary_project(build_project_files()) as root:
        calls = [build_hook_case(root, "Pre-tool, shell", start_session(root)), *build_event_cases(root)[:3]]
        counts = {call.name: len(list_cold_blocks(trace_functions(call))) for call in calls}
    print(f"Blocks of code outside the ordered section: {counts}")
    if max(counts.values()) > MAX_COLD_BLOCKS:
        sys.exit("harness-cli/hot-functions.txt is stale; run `python benches/hot_functions.py`")


def write_list() -> None:
    members = libc_members()
    found = [*START, *(f"*libc.a:{name}.o" for name in UNSEEN)]
    # Each section of a config has code of its own, so a plain project, a fresh one and a full one all count.
    with ExitStack() as stack:
        roots = [
            stack.enter_context(item)
            for item in (
                temporary_project(
                    build_project_files() | {".gitignore": ".env\n", ".env": "PORT=80\nAPI_KEY=dummy7Key4Quartz9\n"}
                ),
                temporary_project({"Cargo.toml": ""}),
                active_project(1),
            )
        ]
        subprocess.run([HARNESS, "init", "--non-interactive", "--dir", roots[1]], check=True, capture_output=True)
        shell_calls = [build_hook_case(root, "", start_session(root)) for root in roots]
        calls = [*shell_calls, *(item for root in roots for item in build_event_cases(root)[:4])]
        calls += [item for root in roots for item in build_event_cases(root)[4:-2]]
        calls += [
            build_case(roots[2], agent, event)
            for agent, agent_format in AGENT_FORMATS.items()
            for event in agent_format[1:3]
        ]
        calls += [Case("", [HARNESS, "statusline"], shell_calls[2].stdin)]
        found += [pattern for item in calls for pattern in build_symbol_patterns(trace_functions(item), members)]
    if not any("harness_core" in pattern for pattern in found):
        sys.exit(f"{HARNESS} has no symbols")
    (ROOT / "harness-cli/hot-functions.txt").write_text("".join(f"{pattern}\n" for pattern in dict.fromkeys(found)))


if __name__ == "__main__":
    if "HARNESS_BIN" not in os.environ:
        environment = os.environ | {"CARGO_PROFILE_RELEASE_STRIP": "false"}
        # Optimizing SQLite takes over a minute, and does not affect the Rust functions.
        fast_sqlite = "--config=profile.release.package.libsqlite3-sys.opt-level=0"
        subprocess.run(["cargo", "build", "--release", "--locked", fast_sqlite], cwd=ROOT, env=environment, check=True)
    if sys.argv[1:] == ["--check"]:
        check_list()
    else:
        write_list()
