"""Sliders that need no kernel: a lab's explorer as a set of frames, and the HTML to show them."""

import base64
import json
from html import escape
from pathlib import Path

from kernel import outputs_of

SWEEP = Path(__file__).with_name("sweep.py").read_text(encoding="utf-8")

FIGURE = """\
<div class="explorer" data-folder="{folder}" data-texts="{texts}">
{sliders}
<img src="{folder}/{start}.png" alt="{alt}">
<pre aria-live="polite">{text}</pre>
</div>"""
SLIDER = (
    '<label><span>{name}</span><input type="range" max="{last}" value="{start}" autocomplete="off" '
    'data-labels="{labels}" aria-valuetext="{label}"><output>{label}</output></label>'
)


def draw(name, alt, site, cache):
    """Write a lab's frames into the site, and return the HTML for a page one folder deep in it."""
    first, *outputs = outputs_of(SWEEP, name, cache)
    sliders = first["data"]["application/json"]
    folder = site / "frames" / name
    folder.mkdir(parents=True, exist_ok=True)
    texts = {}  # what is printed beside each frame, which is named by its sliders' positions
    for output in outputs:
        data = output.get("data", {})
        if "application/json" in data:
            frame = frame_name(data["application/json"])
            texts[frame] = ""
        elif "image/png" in data:
            (folder / f"{frame}.png").write_bytes(base64.b64decode(data["image/png"]))
        elif output.get("name") == "stdout":
            texts[frame] += output["text"]
        else:
            raise ValueError(f"The site cannot show this output of {name}'s explorer: {output}")
    start = frame_name(slider["start"] for slider in sliders)
    return FIGURE.format(
        folder=f"../frames/{name}",
        texts=escape(json.dumps(texts)),
        sliders="\n".join(map(slider_html, sliders)),
        start=start,
        alt=escape(alt),
        text=escape(texts[start]).replace("\n", "&#10;"),  # an empty line would end Markdown's HTML
    )


def frame_name(position):
    return "-".join(map(str, position))


def slider_html(slider):
    labels, start = slider["labels"], slider["start"]
    return SLIDER.format(
        name=escape(slider["name"].replace("_", " ")),
        last=len(labels) - 1,
        start=start,
        labels=escape(json.dumps(labels)),
        label=escape(labels[start]),
    )
