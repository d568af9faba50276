"""The entry point: a warm process that forks a child per run, or one spawned child."""

import gc
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from riskgrader.common.files import remove_tree
from riskgrader.runner.child.confine import Confinement
from riskgrader.runner.child.habits import tolerate_habits
from riskgrader.runner.child.server import serve
from riskgrader.runner.child.shell import Shell
from riskgrader.runner.child.warming import warm_up, warm_up_for


def main() -> None:
    mode, *hidden = sys.argv[1:]
    confinement = Confinement(hidden)
    shell = Shell.made()
    if mode == "fork":
        _fork_server(confinement, shell)
    else:
        if sys.platform != "linux":  # There the kernel does this.
            threading.Thread(target=_exit_with_parent, daemon=True).start()
        tolerate_habits()
        serve(os.dup(0), os.dup(1), confinement, shell)


def _exit_with_parent() -> None:
    with suppress(psutil.Error):
        # On Windows the parent may be a launcher that outlives the grader, so its own parent is watched too.
        ancestors = psutil.Process().parents()[: 2 if sys.platform == "win32" else 1]
        while all(ancestor.is_running() for ancestor in ancestors):
            time.sleep(0.5)
        os._exit(1)


def _fork_server(confinement: Confinement, shell: Shell) -> None:
    assert sys.platform == "linux"
    control = socket.socket(fileno=os.dup(0))
    warm_up()
    tolerate_habits()
    children: set[int] = set()
    with suppress(OSError):
        while (received := socket.recv_fds(control, 1024, 2))[0]:
            command, *words = received[0].decode().split()
            if command == "reap":
                children.discard(int(words[0]))
                answer = os.waitstatus_to_exitcode(os.waitpid(int(words[0]), 0)[1])
            else:
                for use in words:
                    warm_up_for(use)
                answer = _fork(received[1], confinement, shell)
                children.add(answer)
            control.send(str(answer).encode())
    # The grader is gone without having stopped us, so nobody else will clean up.
    for pid in children:
        os.kill(pid, 9)
        with suppress(ProcessLookupError):
            os.killpg(pid, 9)
        os.waitpid(pid, 0)
    remove_tree(Path.cwd())


def _fork(pipes: list[int], confinement: Confinement, shell: Shell) -> int:
    assert sys.platform == "linux"
    gc.freeze()  # Otherwise each child's collector would touch, and so copy, every page.
    if pid := os.fork():
        for pipe in pipes:
            os.close(pipe)
        return pid
    try:
        os.setsid()
        serve(pipes[0], pipes[1], confinement, shell)
    except BaseException:
        import traceback

        traceback.print_exc()
    finally:
        os._exit(1)
