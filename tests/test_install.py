"""Installed from a wheel or a git URL, outside the checkout and not activated, the course works.

It does so with the pinned versions, with the newest, and with the lowest that we declare.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pandas as pd
import pytest
from support import ROOT
from support.batch import table
from support.browser import jupyterlab
from support.course import NAMES, stored, wrong_checks

from bayeslab_tools.classroom.keyfile import HANDOUTS

pytestmark = pytest.mark.slow

LAB = "lab_01_grid_approximation"
EXERCISE = "exercise_01_exponential_gamma"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1800, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path / "repository"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "commit", "--no-gpg-sign", "--message", "Copy", cwd=copy)
    return copy


def wheel(repository):
    # `build` makes the wheel from the source distribution, so that is tested as well.
    run(sys.executable, "-m", "build", cwd=repository)
    (built,) = repository.glob("dist/*.whl")
    with zipfile.ZipFile(built) as archive:
        carried = {name for name in archive.namelist() if ".dist-info/" not in name}
    package = run("git", "ls-files", cwd=repository / "src").splitlines()
    course = run("git", "ls-files", "*.ipynb", "keys", cwd=repository / "notebooks").splitlines()
    assert carried == {*package, *(f"bayeslab/course/notebooks/{name}" for name in course)}
    return built


def git_url(repository):
    return f"git+{repository.as_uri()}"


def install(tmp_path, *arguments):
    """A new environment's scripts, an empty folder, and a shell's variables with nothing active."""
    scripts, home = tmp_path / "environment" / SCRIPTS, tmp_path / "home"
    home.mkdir()
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "python", "-m", "pip", "install", *arguments, cwd=home)

    inherited = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH")
    plain = {name: value for name, value in os.environ.items() if name not in inherited}
    plain["PATH"] = os.defpath
    return scripts, home, plain


@pytest.mark.parametrize("source", [wheel, git_url])
def test_install_then_init_run_and_serve(source, repository, tmp_path):
    # One route takes the pinned versions, and the other whatever a user would get today.
    pins = ["--constraint", ROOT / "constraints.txt"] if source is wheel else []
    scripts, home, plain = install(tmp_path, *pins, source(repository))
    repository.rename(tmp_path / "gone")

    run(scripts / "bayeslab", "init", "course", cwd=home, env=plain)
    assert sorted(path.stem for path in (home / "course").glob("*.ipynb")) == NAMES

    run(scripts / "bayeslab", "run", LAB, "--out", "out", cwd=home, env=plain)
    (row,) = table(home / "out" / "results.csv")
    assert row["status"] == "ok"
    assert any(cell.get("outputs") for cell in stored(LAB, home / "out").cells)

    assert_an_own_exercise_goes_out_and_is_marked(scripts, home, plain)
    assert_jupyterlab_serves_the_course(scripts, home, plain)


def test_the_lowest_declared_versions_work(repository, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    if project["requires-python"] != f">={sys.version_info.major}.{sys.version_info.minor}":
        pytest.skip("The lowest versions have wheels only for the lowest Python.")
    declared = project["dependencies"] + project["optional-dependencies"]["nuts"]
    lowest = [needed.replace(">=", "==") for needed in declared]
    assert all("==" in pin for pin in lowest), "Every dependency needs a lower bound."
    scripts, home, plain = install(tmp_path, *lowest, repository)

    def bayeslab(*arguments):
        return run(scripts / "bayeslab", *arguments, cwd=home, env=plain)

    # Other versions round and draw differently, so the notebooks' own checks are the judge.
    bayeslab("run", *NAMES, "--html", "--out", "out")
    assert [name for name in NAMES if wrong_checks(stored(name, home / "out"))] == []
    assert len(list(home.glob("out/*.html"))) == len(NAMES)

    pd.DataFrame({"id": ["007", "008"], "kg": [1.5, 4]}).to_excel(home / "class.xlsx", index=False)
    bayeslab("run", "your_own_data", "-p", "path=class.xlsx", "-p", "column=kg", "--out", "own")
    assert [row["rows"] for row in table(home / "own" / "results.csv")] == ["2"]

    bayeslab("report", "class.xlsx", "--column", "kg", "--out", "report.html")
    assert "2 values" in (home / "report.html").read_text(encoding="utf-8")

    assert "--out" in bayeslab("handout", "--help")
    bayeslab("handout", "class.xlsx", EXERCISE, "--out", "class")
    bayeslab("mark", "class", f"class/{HANDOUTS}", "--out", "marks.csv")
    assert [row["id"] for row in table(home / "marks.csv")] == ["007", "008"]

    bayeslab("init", "course")
    assert_an_own_exercise_goes_out_and_is_marked(scripts, home, plain)
    assert_jupyterlab_serves_the_course(scripts, home, plain)


def assert_an_own_exercise_goes_out_and_is_marked(scripts, home, plain):
    mine, student = home / "mine", home / "student"
    mine.mkdir()
    student.mkdir()

    def bayeslab(*arguments, cwd=home):
        run(scripts / "python", "-m", "bayeslab", *arguments, cwd=cwd, env=plain)

    bayeslab("new", "week6", cwd=mine)
    bayeslab("run", "mine/week6.ipynb", "--out", "tried")
    (mine / "roster.csv").write_text("id\n00123\n", encoding="utf-8")
    bayeslab("handout", "roster.csv", "week6.ipynb", "--out", "../week6", cwd=mine)
    shutil.rmtree(mine)

    # The student answers one part, with nothing but the handout.
    handout = (home / "week6" / HANDOUTS / "week6_00123.ipynb").read_text(encoding="utf-8")
    answered = handout.replace("\\n    ...", "\\n    return (6 + x.sum()) / (2 + len(x))")
    (student / "00123.ipynb").write_text(answered, encoding="utf-8")
    bayeslab("run", "00123.ipynb", "--out", "../handed-in", cwd=student)

    bayeslab("mark", "week6", "handed-in", "--out", "week6.csv")
    (row,) = table(home / "week6.csv")
    assert (row["status"], row["1a"], row["total"]) == ("marked", "1", "1")


def assert_jupyterlab_serves_the_course(scripts, home, plain):
    with jupyterlab([scripts / "jupyter-lab", "course"], home, plain) as lab:
        page = lab.get(f"lab/tree/{LAB}.ipynb")
        listing = json.loads(lab.get("api/contents"))["content"]
        opened = json.loads(lab.get(f"api/contents/{LAB}.ipynb"))["content"]
        kernels = json.loads(lab.get("api/kernelspecs"))["kernelspecs"]
    assert "@jupyter-widgets/jupyterlab-manager" in page
    assert {f"{name}.ipynb" for name in NAMES} <= {entry["name"] for entry in listing}
    assert opened["cells"][0]["source"].startswith("# ")
    assert opened["metadata"]["kernelspec"]["name"] in kernels
