import signal
import subprocess
import sys

from recsite.ops.supervisor import ChildProcess

SIGNALLED_IN_A_FINALISER = """
import signal, time
from recsite.ops.supervisor import Supervisor

class Unlucky:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with Supervisor():
    Unlucky()
    time.sleep(20)
    print("never stopped")
"""


def test_a_stop_signal_that_arrives_in_a_finaliser_still_stops_quietly():
    done = subprocess.run([sys.executable, "-c", SIGNALLED_IN_A_FINALISER], capture_output=True, text=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_child_ignores_ctrl_c_from_its_first_instant():
    child = ChildProcess(["version"])
    child.start()
    child.process.send_signal(signal.SIGINT)

    with child.process.stdin:
        assert child.process.wait(60) == 0
