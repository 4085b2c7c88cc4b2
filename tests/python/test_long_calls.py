import os
import pty
import select
import signal
import subprocess
import sys

# Minutes of work, and a thread that can report only while that work leaves the GIL free.
ENDLESS = """
import signal, threading, rloracle
signal.signal(signal.SIGINT, signal.default_int_handler)
model = rloracle.Model.from_rows([(0, 0, 0, 1, 1)])
threading.Timer(0.3, lambda: print("alive", flush=True)).start()
try:
    rloracle.iterate(model, gamma=0.999999999, policy="uniform", digits=20, steps=10**9)
except KeyboardInterrupt:
    print("stopped", rloracle.solve("cliff-walking", policy="optimal").J)
"""


def test_a_long_call_frees_the_gil_shows_progress_and_stops_at_ctrl_c():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-B", "-c", ENDLESS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True) as child:
        try:
            shown = b""
            while b"%" not in shown:
                assert select.select([screen], [], [], 30)[0], shown
                shown += os.read(screen, 1000)
            assert select.select([child.stdout], [], [], 30)[0]
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=30)[0] == "alive\nstopped -13.0\n"
        finally:
            child.kill()
            os.close(screen)
            os.close(terminal)
