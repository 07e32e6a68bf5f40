"""Run the benchmarks, or those that are named, and print Markdown tables."""

import importlib
import sys
from pathlib import Path

SECTIONS = [
    "solvers",
    "sampler",
    "nuts",
    "startup",
    "calls",
    "questions",
    "notebooks",
    "batch",
    "class",
    "needles",
]

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))  # for the tests' support package
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"No benchmark is called {unknown.pop()}. Choose from: {', '.join(SECTIONS)}.")
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n## {section}", flush=True)
        importlib.import_module(f"bench_{section}").main()
