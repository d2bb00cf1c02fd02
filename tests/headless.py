"""A workbench driven without a browser: by its operations, or through a server on this machine."""

import threading
from contextlib import contextmanager

import httpx

from diav.workbench.autosave import Autosave
from diav.workbench.history import History
from diav.workbench.server import Server
from diav.workbench.session import Session
from diav.workbench.state import state_of
from diav.workbench.workspace import File


def cell(row, column, height=1, width=1):
    return {"rows": [row, row + height], "columns": [str(column), str(column + width)]}


class Bench:
    def __init__(self, example=None):
        self.history = History()
        if example:
            self.do("example", name=example)

    @property
    def workspace(self):
        return self.history.present

    @property
    def state(self):
        return state_of(self.workspace)

    def do(self, op, **arguments):
        return self._accept(self.history.after({"op": op, **arguments}))

    def open(self, *files, role=None):
        """Each file is a path, or a name with its text."""
        given = [
            File(f[0], f[1].encode()) if isinstance(f, tuple) else File(f.name, f.read_bytes()) for f in files
        ]
        return self._accept(self.history.opening(given, role))

    def counts(self, position=0):
        return self.state["diagrams"][position]["counts"]

    def _accept(self, history):
        state, self.history = state_of(history.present), history
        return state


@contextmanager
def running(root, files=(), fresh=False):
    server = Server(Session(files, autosave := Autosave(files, root), fresh))
    (thread := threading.Thread(target=server.serve_until_stopped)).start()
    base, token = server.address.split("/?token=")
    try:
        with httpx.Client(base_url=base, headers={"X-Diav-Token": token}, trust_env=False) as client:
            client.server, client.token = server, token
            yield client
    finally:
        server.should_exit = True
        thread.join()
        autosave.release()


def orchard(rows=300):
    """A table with numbers, whose fruit is ripe if it is red and heavy."""
    fruit = [(("red", "green", "blue")[n % 3], n * 37 % 101 / 10, "abcd"[n // 3 % 4]) for n in range(rows)]
    lines = (f"{c},{w},{k},{'yes' if c == 'red' and w > 5 else 'no'}\n" for c, w, k in fruit)
    return "orchard.csv", "colour,weight,kind,ripe\n" + "".join(lines)


def loans(rows=60):
    """A table whose `opened` and `amount` could each be read in two ways, with counts in `n`."""
    lines = ["loan,opened,amount,branch,n,repaid\n"]
    for n in range(rows):
        opened, repaid = f"0{n % 9 + 1}/0{n % 7 + 1}/2024", "yes" if n % 3 else "no"
        lines.append(f'L{n},{opened},"{n % 12 + 1},250",{10 + n % 3},{n % 4 + 1},{repaid}\n')
    return "loans.csv", "".join(lines)
