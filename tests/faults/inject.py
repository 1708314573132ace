"""Runs the program with one step going wrong. preload.c says what a step is."""
import os
import signal
import subprocess

from faults.disk import read_journal
from support import BUILD, ENVIRONMENT

POISONED = BUILD / "tests/crossdock-poisoned"
DISK = "write truncate sync rename unlink mkdir"
COMMITS = "commit answer"
NETWORK = f"send receive {COMMITS}"


def preloaded(hub, **settings):
    """The environment for a process of this hub. `step=3` sets FAULT_STEP."""
    return {
        "LD_PRELOAD": str(BUILD / "tests/libfaults.so"),
        "ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        "FAULT_ROOT": str(hub.folder.resolve()),
        "FAULT": settings.pop("fault", ""),
        **{f"FAULT_{name.upper()}": str(value) for name, value in settings.items()},
    }


class Run:
    """A `run` whose `step`th of `calls` meets `fault`. It has ended or frozen once this is made."""

    def __init__(self, hub, fault="", calls="", step=0):
        self.journal = hub.folder.with_name(f"journal-{fault}-{calls}")
        self.journal.write_bytes(b"")
        env = {**ENVIRONMENT, **preloaded(hub, fault=fault, calls=calls, step=step, journal=self.journal)}
        self.process = subprocess.Popen([hub.program, "run"], cwd=hub.folder, env=env, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, text=True)
        self.crashes = fault.startswith("crash")
        self.frozen = fault.startswith("freeze") and os.waitid(
            os.P_PID, self.process.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT).si_code == os.CLD_STOPPED
        if not self.frozen:
            self.finish()

    def finish(self):
        self.process.send_signal(signal.SIGCONT)
        try:
            said = self.process.communicate(timeout=120)[0]
        finally:
            self.process.kill()
        self.status, self.changes = self.process.returncode, read_journal(self.journal)
        self.struck = next((f"{change.to} {change.path}" for change in self.changes if change.call == "fault"), None)
        allowed = (0,) if not self.struck else (-signal.SIGKILL,) if self.crashes else (0, 1, 2)
        assert self.status in allowed, f"exit {self.status} after a fault at {self.struck}\n{said}"
