"""Proves that confinement works here, by running code that tries what students' code must not do."""

import os
import socket
import tempfile
from pathlib import Path

from riskgrader.common.errors import MachineError
from riskgrader.common.files import PACKAGE
from riskgrader.runner.documents import Cell, Document
from riskgrader.runner.execution import Budget, DataFiles, Execution
from riskgrader.runner.program import Program, Submission
from riskgrader.runner.requests import Limits
from riskgrader.runner.worker import Worker


def escapes(worker: Worker) -> list[str]:
    """What confined code could do that it should not. Every attempt aims at something made here."""
    if os.name == "nt":  # There, even signal 0 is a real signal.
        return ["Windows has no sandbox that the kit can use"]
    with tempfile.TemporaryDirectory(prefix="riskgrader-canary-") as folder, socket.socket() as listener:
        Path(folder, "secret").write_text("canary")
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        address = listener.getsockname()
        attempts = {
            "read other files": f"open({folder + '/secret'!r}).close()",
            "write outside its folder": f"open({folder + '/written'!r}, 'w').close()",
            "read the kit's own files": f"open({str(PACKAGE / 'courses' / 'builtin.py')!r}).close()",
            "open a connection": f"socket.create_connection({address!r}, 5).close()",
            "send a datagram": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', {address!r})",
            "signal the grader": f"os.kill({os.getpid()}, 0)",
            "start a process": "os.fork() or os._exit(0)",
        }
        lines = ["import os, socket", "done = ['nothing']"]
        lines += [f"({code}, done.append({name!r}))" for name, code in attempts.items()]
        lines += ["open('own', 'w').close(), done.append('use its own folder')"]
        document = Document("canary.py", (Cell("\n".join(lines), None),), ())
        try:
            execution = Execution(
                worker, Submission(document), Program(document), DataFiles({}), ("done",), Budget(Limits())
            )
        except MachineError as error:
            return [str(error)]
        execution.close()
    done = execution.run.last("done")
    if not isinstance(done, list) or done[-1] != "use its own folder":
        return ["confined code could not run"]
    return [f"code could {name}" for name in done[1:-1]]
