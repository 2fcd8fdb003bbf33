"""`flopwatch top` on a terminal."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios

import pytest

from live import wait_until

TAKEN, GIVEN_BACK = b"\x1b[?1049h\x1b[?25l\x1b[?7l", b"\x1b[?7h\x1b[?25h\x1b[?1049l"


class Terminal:
    def __init__(self, run, columns):
        self.outside, self.inside = pty.openpty()
        self.resize(columns)
        self.modes = termios.tcgetattr(self.inside)
        self.output = b""
        self.top = subprocess.Popen(
            [run.program("flopwatch"), "top", "live", "--interval", "0.05"],
            cwd=run.folder,
            env=os.environ | {"TERM": "xterm"},
            stdin=self.inside,
            stdout=self.inside,
        )

    def resize(self, columns):
        fcntl.ioctl(self.inside, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))

    def shows(self, text):
        while select.select([self.outside], [], [], 0)[0]:
            self.output += os.read(self.outside, 1 << 16)
        return text in self.output

    def first_frame(self):
        wait_until(lambda: self.shows(b"q quits"))
        frame = self.output.decode().split("\x1b[H")[1]
        return re.sub(r"\x1b\[[\d?]*\w", "", frame).splitlines()


@pytest.mark.parametrize("columns", [30, 200])
def test_it_fits_the_window(run, columns):
    run(run.program("alone"), "plain", options="-log_live live")
    terminal = Terminal(run, columns)
    lines = terminal.first_frame()
    terminal.top.terminate()
    terminal.top.wait(60)
    assert max(len(line) for line in lines) < columns
    assert "Rank 0 has finished." in " ".join(" ".join(lines).split())


@pytest.mark.parametrize("sent", [None, signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_leaves_the_terminal_as_it_found_it(run, sent):
    terminal = Terminal(run, 80)
    assert "Waiting for live" in terminal.first_frame()[0]
    assert termios.tcgetattr(terminal.inside) != terminal.modes
    run(run.program("alone"), "plain", options="-log_live live")
    wait_until(lambda: terminal.shows(b"has finished"))
    if sent:
        terminal.top.send_signal(sent)
    else:
        os.write(terminal.outside, b"q")
    assert terminal.top.wait(60) == -(sent or 0)
    wait_until(lambda: terminal.shows(GIVEN_BACK))
    assert terminal.output.startswith(TAKEN)
    assert terminal.output.endswith(GIVEN_BACK)
    assert termios.tcgetattr(terminal.inside) == terminal.modes
