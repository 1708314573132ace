"""A person at a terminal."""
import os
import select
import subprocess


def run_at_terminal(command, answers, **options):
    """Types the next of `answers` at each prompt. Gives `out`, with errors in it, and what the terminal `showed`."""
    keyboard, terminal = os.openpty()
    answers, showed = iter(answers), b""
    with subprocess.Popen(["setsid", "--ctty", "--wait", *command], stdin=terminal, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, **options) as process:
        try:
            out = b""
            while True:
                ready = select.select([keyboard, process.stdout], [], [], 120)[0]
                assert ready, f"{command} hangs\n{showed}\n{out}"
                if keyboard in ready:
                    showed += os.read(keyboard, 4096)
                    if showed.endswith(b": "):
                        os.write(keyboard, f"{next(answers)}\n".encode())
                elif more := os.read(process.stdout.fileno(), 1 << 16):
                    out += more
                else:
                    break
        except BaseException:
            process.kill()
            raise
        finally:
            process.wait()
            os.close(keyboard)
            os.close(terminal)
    process.out, process.showed = out.decode(errors="replace"), showed.decode()
    return process
