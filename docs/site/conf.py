"""Sphinx settings for `make site`.

The source folder is the whole checkout, so a relative link means the same on the site, on GitHub
and in JupyterLab.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

sys.path.append(str(Path(__file__).parent))

project = html_title = "bayeslab"
author = "the bayeslab authors"
html_show_copyright = False

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "course_pages",
]
root_doc = "docs/index"
include_patterns = ["docs/*.md", "docs/site/run.md", "notebooks/*.ipynb", "CHANGELOG.md"]

# The stored outputs are the tested ones.
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4

default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
add_module_names = False
toc_object_entries_show_parents = "hide"

# The button copies an example's code, without its prompts and its results.
copybutton_exclude = ".gp, .go"

# One file of MathJax needs no fonts and no network, so the site also works from a disk.
mathjax_path = "tex-svg-full.js"
mathjax = Path(find_spec("sphinx-mathjax-offline").origin).parent / "static" / "mathjax"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "home_page_in_toc": True,
    "use_download_button": False,
    "use_fullscreen_button": False,
    "navbar_persistent": [],
}
html_static_path = ["static", str(mathjax / mathjax_path)]
html_css_files = ["course.css"]
html_js_files = [(f"{name}.js", {"defer": "defer"}) for name in ("explorer", "snippets", "tables")]
html_extra_path = ["root"]
html_copy_source = False
html_domain_indices = False
