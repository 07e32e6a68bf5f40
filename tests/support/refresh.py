"""`make notebooks`: execute each notebook's .py and store the result as its .ipynb.

Whatever differs from run to run (cell ids, timings, widget ids, how a stream was chunked) is fixed
or dropped, so the file is byte-identical when nothing changed.
"""

import hashlib
import json
import os
import re
import sys
import time
from collections import Counter
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from bayeslab_tools.batch.single import ThisPython
from support import NOTEBOOKS, ROOT

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"

# papermill needs a kernelspec. This is the one JupyterLab writes, so saving does not change it.
HEADER = """\
# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

"""

MACHINE_PATH = re.compile(
    r"(?<![\w./])/(?:home|Users|root|tmp|usr|opt|var|private)/|\b[A-Z]:\\+Users|site-packages|"
    + "|".join(re.escape(f"{folder}{os.sep}") for folder in (ROOT, sys.prefix))
)


class NotebookFault(Exception):
    """Why a notebook cannot be stored."""


def with_header(text):
    """The script under the standard header, in place of any that it had."""
    return HEADER + re.sub(r"\A# ---\n.*?^# ---\n", "", text, flags=re.S | re.M).lstrip("\n")


def read_script(text):
    """The script as a notebook whose cell ids depend only on the cells' own text."""
    notebook = jupytext.reads(text, fmt="py:percent")
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    seen = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        # Ruff and Jupytext space cells differently. Unless the .ipynb notes the spacing, Jupytext
        # takes the pair to disagree, and refuses to open it whenever the .ipynb is the newer file.
        kept = ("tags", "alt", "lines_to_next_cell")
        cell.metadata = {key: cell.metadata[key] for key in kept if key in cell.metadata}
    return notebook


def execute(notebook, folder):
    """Run the notebook in place, in a new kernel of this very Python."""
    client = NotebookClient(
        notebook,
        km=ThisPython(),
        timeout=600,
        startup_timeout=300,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(folder)}},
        extra_arguments=["--log-level=ERROR"],
    )
    try:
        client.execute(cleanup_kc=True)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise NotebookFault(str(error)) from None


def fault_in(output):
    """What makes this output unfit to store, if anything does."""
    if output["output_type"] == "error":
        return f"raised {output['ename']}: {output['evalue']}"
    if output.get("name") == "stderr":
        return f"wrote to stderr:\n{output['text']}"
    data = {kind: shown for kind, shown in output.get("data", {}).items() if kind != "image/png"}
    text = json.dumps([output.get("text"), data, output.get("metadata")]).replace("\\n", " ")
    if path := MACHINE_PATH.search(text):
        return f"shows a path of this machine: {text[path.start() : path.start() + 80]}"
    return None


def faults(notebook):
    """Every fault in the outputs, including those that a widget caught and kept to itself."""
    for number, cell in enumerate(notebook.cells, start=1):
        for fault in filter(None, map(fault_in, cell.get("outputs", []))):
            yield f"Cell {number} ({cell.source.splitlines()[0]}) {fault}"
    widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    for widget in widgets.values():
        for fault in filter(None, map(fault_in, widget["state"].get("outputs", []))):
            yield f"The explorer {fault}"


def refresh(script):
    """Store the script's executed notebook beside it, and return whether that changed."""
    written = script.read_text(encoding="utf-8")
    text = with_header(written)
    if text != written:
        script.write_text(text, encoding="utf-8", newline="\n")
    notebook = read_script(text)
    kernelspec = notebook.metadata.kernelspec
    execute(notebook, script.parent)
    if found := list(faults(notebook)):
        raise NotebookFault("\n".join(found))

    notebook.metadata = {"kernelspec": kernelspec}
    for cell in notebook.cells:
        # A widget has a random id, and shows nothing without its kernel.
        if any(WIDGET_VIEW in output.get("data", {}) for output in cell.get("outputs", [])):
            cell.outputs = []
    stored = script.with_suffix(".ipynb")
    content = (nbformat.writes(notebook) + "\n").encode()
    if stored.exists() and stored.read_bytes() == content:
        return False
    stored.write_bytes(content)
    return True


def main(names):
    scripts = [NOTEBOOKS / f"{Path(name).stem}.py" for name in names]
    if missing := [script.name for script in scripts if not script.is_file()]:
        return f"There is no {', '.join(missing)} in notebooks/."
    # Build the font cache now: a kernel that has to do so says so on stderr.
    import matplotlib.font_manager  # noqa: F401

    # The last digits of a matrix product depend on the number of threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    failed = []
    for script in scripts or sorted(NOTEBOOKS.glob("*.py")):
        start = time.perf_counter()
        try:
            outcome = "updated" if refresh(script) else "unchanged"
        except NotebookFault as fault:
            print(fault, file=sys.stderr)
            outcome = "FAILED"
            failed.append(script.stem)
        print(f"{script.stem:32} {outcome:10} {time.perf_counter() - start:5.1f} s", flush=True)
    return f"Not stored: {', '.join(failed)}." if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
