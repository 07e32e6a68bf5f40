"""What a reader takes away: each notebook, blank and solved, and the wheel that runs them."""

import subprocess
import sys
from pathlib import Path

import nbformat

from bayeslab_tools import hosted
from bayeslab_tools.copies import blank_copy, solved_copy


def write_wheel(checkout, site):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", site]
    subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.DEVNULL)


def offer(name, solved, has_solutions, site, url):
    """Write a notebook's copies into the site, and return the line of its page that offers them."""
    if has_solutions:
        copies = {"blank": blank_copy(solved), "solved": solved_copy(solved)}
    else:
        copies = {"solved": solved_copy(solved)}
    links = []
    for kind, notebook in copies.items():
        path = Path("downloads", kind, f"{name}.ipynb")
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(hosted.with_install_cell(notebook, url) if url else notebook, site / path)
        text = f"Download {kind}" if has_solutions else "Download"
        links.append(f'<a href="../{path.as_posix()}" download>{text}</a>')
    links.append('<a href="../docs/site/run.html">How to run it</a>')
    return f'<p class="downloads">{" ".join(links)}</p>'
