# conda env create -f environment.yml && conda activate bayeslab
name: bayeslab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python==3.12.*  # 3.11 to 3.14 work, but Binder ignores a range and starts from 3.10
  # The course
  - arviz-stats>=0.8
  - cloudpickle>=3.0
  - ipykernel>=6.29,<7.5  # the batch engine relies on its insides, and on papermill's
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2
  - jupytext>=1.16
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - markdown-it-py>=3.0
  - markupsafe>=2.1.5
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - nbconvert>=7.16.5
  - nbformat>=5.10
  - numpy>=2.1,<2.5  # from 2.5 on, a seed gives other draws than the stored outputs show
  - openpyxl>=3.1.5
  - pandas>=2.2.2
  - papermill>=2.6,<2.8
  - psutil>=5.9
  - scipy>=1.15
  - seaborn-base>=0.13
  - tqdm>=4.66
  - typer>=0.18
  # Runs on a cluster
  - distributed
  # bl.nuts
  - jax>=0.8
  - numpyro>=0.19
  # Tests, lint and the site
  - beautifulsoup4
  - python-build
  - hatchling
  - mypy
  - myst-nb
  - nbval>=0.11
  - playwright-python
  - pytest
  - pytest-xdist
  - ruff
  - sphinx-book-theme
  - sphinx-copybutton
  - pip
  - pip:
      - import-linter>=2.7
      - sphinx-mathjax-offline
      - --editable .
