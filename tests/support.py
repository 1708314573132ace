"""What every black-box test needs: where things are, and a way to run the program."""
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CROSSDOCK_BUILD", ROOT / "build"))
PROGRAM = BUILD / "crossdock"
SANITIZED = "SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()
THOROUGH = os.environ.get("THOROUGH") == "1"
EXAMPLES = ROOT / "examples"
PUBLIC = ROOT.parent / "shared" / "public"

needs_public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="the third-party data files are not here")

# A sanitizer's report must not pass for "some data was refused", which is exit status 1.
SANITIZER_STATUS = 99
ENVIRONMENT = {
    **os.environ,
    "G_SLICE": "always-malloc",
    "G_DEBUG": "fatal-warnings",
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan.supp:print_suppressions=0",
    # It halts at the first report, or a test that kills the program would never hear of it.
    "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:atexit_sleep_ms=0"
                    f":suppressions={ROOT}/tests/tsan.supp",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
}


def crossdock(*args, status=0, stdin=b"", cwd=None, env=None, program=PROGRAM):
    """Runs the program and checks its exit status (None: any of 0, 1 and 2). Gives `out` and `err` as text."""
    result = subprocess.run([program, *map(str, args)], input=stdin, capture_output=True, cwd=cwd, timeout=120,
                            env={**ENVIRONMENT, **(env or {})})
    result.out = result.stdout.decode(errors="replace")
    result.err = result.stderr.decode(errors="replace")
    allowed = (0, 1, 2) if status is None else (status,)
    assert result.returncode in allowed, f"exit {result.returncode}\n{result.out[-3000:]}\n{result.err[-6000:]}"
    return result
