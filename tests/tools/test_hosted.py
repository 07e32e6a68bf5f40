"""The first cell for hosted kernels: its address, the copies that carry it, and its work."""

import ast
import functools
import importlib.util
import json
import os
import site
import socket
import subprocess
import sys
import threading
import tomllib
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import nbclient
import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from support import ROOT
from support.classroom import EXERCISE, bayeslab, contents, write_roster
from support.course import NAMES, stored, wrong_checks
from support.week import PLAIN, Week

import bayeslab as bl
from bayeslab_tools import installer
from bayeslab_tools.classroom.keyfile import HANDOUTS, SOLUTIONS
from bayeslab_tools.copies import blank_copy
from bayeslab_tools.hosted import wheel_address, with_install_cell
from bayeslab_tools.notebooks import recorded_answers

WHEEL = f"bayeslab-{version('bayeslab')}-py3-none-any.whl"
SITE = "https://example.invalid/bayes"


@pytest.fixture
def server(tmp_path):
    """Serves its `folder` at its `url`, and notes what is `asked`."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            served.asked.append(self.path)

    folder = tmp_path / "site"
    folder.mkdir()
    handler = functools.partial(Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as served:
        served.folder, served.asked = folder, []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


def cell_for(url):
    return with_install_cell(nbformat.v4.new_notebook(), url).cells[0].source


# The address


@pytest.mark.parametrize(
    "ending", ["", "/", "/ ", "/index.html", "/docs/index.html", "/docs/index.html#a", f"/{WHEEL}"]
)
def test_an_address_is_taken_as_a_browser_shows_it(ending):
    assert wheel_address(SITE + ending) == f"{SITE}/{WHEEL}"


def test_a_wheel_keeps_its_own_version_and_query():
    address = "http://[::1]:8000/files/bayeslab-9.1-py3-none-any.whl?download=1&key=a%2Fb"
    assert wheel_address(address) == address
    assert '"bayeslab-9.1-py3-none-any.whl"' in cell_for(address)


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("", "https://"),
        ("bayeslab", "https://"),
        ("file:///srv/site", "https://"),
        ("https://", "host"),
        ("https://[example", "host"),
        ('https://example"invalid', "host"),
        ("https://example.invalid:99999", "port"),
        ("https://me:secret@example.invalid", "login"),
        (f"{SITE}/my site", "space"),
        (f"{SITE}\nprint(1)", "control"),
        (f"{SITE}/numpy-2.0-py3-none-any.whl", "keep its name"),
        (f"{SITE}/docs/students.html", "home page"),
        (f"{SITE}?page=2", "home page"),
    ],
)
def test_another_address_is_refused_before_anything_is_written(url, reason, tmp_path):
    roster = write_roster(tmp_path / "roster.csv", [1])
    for command in [["init"], ["handout", roster, EXERCISE, "--out"]]:
        done = bayeslab(*command, tmp_path / "out", "--install-from", url)
        assert done.exit_code == 2 and reason in done.stderr
        assert not (tmp_path / "out").exists()


def test_an_address_stays_text():
    call = ast.parse(cell_for(f'{SITE}/");print({{x}},$HOME)\\é')).body[-1].value
    (address,) = call.args
    assert address.value == f"{SITE}/%22%29;print%28%7Bx%7D,%24HOME%29%5C%C3%A9/{WHEEL}"


# The copies


@pytest.mark.parametrize("minor", [4, 5])
def test_the_cell_comes_first_and_once_and_changes_nothing_else(minor):
    notebook = stored(EXERCISE)
    notebook.nbformat_minor = minor
    for cell in notebook.cells if minor == 4 else []:
        del cell["id"]
    hosted = with_install_cell(with_install_cell(notebook, f"{SITE}/old"), SITE)
    nbformat.validate(hosted)
    assert hosted.cells.pop(0).source == cell_for(SITE)
    assert hosted == notebook


@pytest.mark.parametrize("options", [[], ["--sealed"], ["--one-file"]])
def test_handouts_differ_only_by_the_cell_and_are_marked_alike(options, server, tmp_path):
    weeks = []
    for name, more in [("plain", []), ("hosted", ["--install-from", server.url])]:
        (tmp_path / name).mkdir()
        week = Week(tmp_path / name, PLAIN, *options, *more)
        week.upload(0, week.work(0, "My answer."))
        assert week.run().exit_code == 0
        weeks.append(week)
    plain, hosted = weeks
    first, *others = hosted.blank(0)["cells"]
    assert first["source"] == cell_for(server.url)
    assert [cell["source"] for cell in others] == [c["source"] for c in plain.blank(0)["cells"]]
    marks = (hosted.home / "marks.csv").read_bytes()
    assert b"Student 001,1,1,1,3," in marks and marks == (plain.home / "marks.csv").read_bytes()
    first_page, second_page = (
        (week.home / "marks-written.html").read_text(encoding="utf-8").replace(str(week.home), "")
        for week in weeks
    )
    assert "My answer." in first_page and first_page == second_page
    assert server.asked == []


def test_a_class_keeps_its_address_until_it_is_given_another(tmp_path):
    week = Week(tmp_path, PLAIN, "--one-file", "--install-from", SITE)
    before = contents(week.folder / HANDOUTS)
    assert week.hand_out(PLAIN).exit_code == 0
    assert contents(week.folder / HANDOUTS) == before
    week.hand_out(PLAIN, "--install-from", f"{SITE}/moved")
    assert f"{SITE}/moved/{WHEEL}".encode() in contents(week.folder / HANDOUTS)["tiny-2.ipynb"]


@pytest.mark.slow
def test_an_exercise_from_init_goes_out_with_solutions_and_nothing_is_fetched(server, tmp_path):
    bayeslab("init", tmp_path, "--solutions", "--install-from", server.url)
    assert {stored(name, tmp_path).cells[0].source for name in NAMES} == {cell_for(server.url)}

    inputs = write_roster(tmp_path / "roster.csv", [1]), tmp_path / f"{EXERCISE}.ipynb"
    for more in [["--install-from", f"{server.url}/new"], ["--solutions"]]:
        assert bayeslab("handout", *inputs, "--out", tmp_path / "class", *more).exit_code == 0
    for folder in [HANDOUTS, SOLUTIONS]:
        copy = stored(f"{EXERCISE}_00001", tmp_path / "class" / folder)
        nbformat.validate(copy)
        install, title, heading = (cell.source for cell in copy.cells[:3])
        assert install == cell_for(f"{server.url}/new")
        assert title.startswith("# Exercise") and "Prepared for" in heading
    assert server.asked == []


# The cell at work


def test_the_cell_does_nothing_if_bayeslab_is_there(server):
    names = {}
    exec(cell_for(server.url), names)
    assert server.asked == [] and names.keys() == {"__builtins__", "install_bayeslab"}


def test_the_cell_names_an_address_that_fails(server, monkeypatch):
    def fails(url, reason):
        with pytest.raises(RuntimeError, match=f"Could not get bayeslab from {url}.*{reason}"):
            exec(cell_for(url), {})

    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    fails(server.url, "404")
    (server.folder / WHEEL).write_text("<p>Please log in.", encoding="utf-8")
    fails(server.url, "not a zip file")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        fails(f"http://127.0.0.1:{deaf.getsockname()[1]}", "refused")


def test_a_kernel_that_is_too_old_is_refused_and_left_alone(monkeypatch, tmp_path):
    monkeypatch.setattr(installer, "installed_versions", lambda: {"numpy": Version("1.26.4")})
    monkeypatch.setattr(installer, "OLDEST_PYTHON", (3, 99))
    monkeypatch.setattr(installer, "pip_install", lambda *_: pytest.fail("pip was run"))
    with pytest.raises(RuntimeError, match=r"Python 3.99 or .* numpy 2.0 or later \(it has 1.26.4"):
        installer.install(tmp_path / WHEEL)


def test_when_pip_fails_its_reason_is_shown(monkeypatch):
    failed = subprocess.CompletedProcess([], 1, "", "No space left on device")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failed)
    with pytest.raises(RuntimeError, match="(?s)pip failed.*No space left"):
        installer.pip_install("tqdm")


def test_what_is_present_is_pinned_and_a_new_user_site_joins_the_path(monkeypatch, tmp_path):
    present = {name: Version("99") for name in [*installer.NEEDS, "other"] if name != "seaborn"}
    calls = []
    monkeypatch.setattr(installer, "installed_versions", lambda: present)
    monkeypatch.setattr(installer, "pip_install", lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(site, "ENABLE_USER_SITE", True)
    monkeypatch.setattr(site, "USER_SITE", str(tmp_path))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    installer.install(tmp_path / WHEEL)
    pins = tmp_path / "pins.txt"
    assert pins.read_text(encoding="utf-8").split() == [f"{name}==99" for name in present]
    assert calls == [
        ("--constraint", str(pins), "seaborn>=0.13"),
        ("--no-deps", "--no-index", str(tmp_path / WHEEL)),
    ]
    assert sys.path[-1] == str(tmp_path)


@pytest.mark.slow
def test_an_old_jax_counts_as_no_jax_so_that_lab_12_uses_its_stand_in(monkeypatch):
    pytest.importorskip("numpyro")
    monkeypatch.delattr("jax.enable_x64")
    model = bl.Model(prior={"p": bl.Beta(a=1, b=1)}, likelihood=lambda p: bl.Bernoulli(p=p))
    with pytest.raises(ImportError, match="JAX 0.8 or later"):
        bl.nuts(model, [0, 1], seed=1)


def test_the_installer_accepts_whatever_the_project_declares():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == ">={}.{}".format(*installer.OLDEST_PYTHON)
    declared = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    for name in installer.NEEDS.keys() - {"ipython"}:  # which comes with ipykernel
        (lowest,) = declared[name]
        assert Version(installer.NEEDS[name]) <= Version(lowest.version)


@pytest.mark.slow
def test_notebooks_run_in_a_kernel_with_only_the_scientific_stack(server, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    python = tmp_path / "stack" / ("Scripts" if os.name == "nt" else "bin") / "python"

    def pip(*arguments):
        return subprocess.check_output([python, "-m", "pip", *arguments], text=True)

    def run(notebook):
        hosted = with_install_cell(notebook, server.url)
        return nbclient.execute(hosted, cwd=tmp_path, kernel_name="stack", timeout=600)

    # The oldest versions that the installer accepts, which have wheels only for the oldest Python.
    sign = "==" if sys.version_info[:2] == installer.OLDEST_PYTHON else ">="
    stack = ["numpy", "scipy", "pandas", "matplotlib", "seaborn", "ipython", "ipywidgets"]
    *stack, widgets = [f"{name}{sign}{installer.NEEDS[name]}" for name in stack]
    subprocess.check_call([sys.executable, "-m", "venv", python.parents[1]])
    pip("install", "--no-compile", *stack, f"ipykernel{sign}6.17.1", "ipython_genutils")
    pip("install", "--no-deps", widgets)  # or version 7 would bring all of Jupyter
    pip("wheel", "--no-deps", "--wheel-dir", server.folder, ROOT)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (tmp_path / "kernels/stack").mkdir(parents=True)
    kernel = json.dumps({"argv": command, "display_name": "stack", "language": "python"})
    (tmp_path / "kernels/stack/kernel.json").write_text(kernel, encoding="utf-8")
    (tmp_path / "bayeslab").mkdir()  # a student's folder, which must not pass for the package

    before = set(pip("list", "--format=freeze").lower().split())
    solved = run(stored("lab_06_mcmc"))
    after = set(pip("list", "--format=freeze").lower().split())
    assert recorded_answers(solved) and wrong_checks(solved) == []
    assert before <= after
    added = {line.partition("==")[0].replace("_", "-") for line in after - before}
    their_needs = {"et-xmlfile", "colorama", "markupsafe"}
    assert "bayeslab" in added and added <= {*installer.NEEDS, "bayeslab", *their_needs}

    blank = run(blank_copy(stored(EXERCISE)))
    assert recorded_answers(blank) and blank.cells[0].outputs == []
    assert server.asked == [f"/{WHEEL}"]
