"""Run in a lab's kernel, after its explorer cell: draw the figure at every position of the sliders.

It displays a description of the sliders, and then each position followed by what is drawn there.
"""

import itertools

from IPython.display import JSON, display


def stops(slider):
    """Each value that a slider can take, by the label that it shows there."""
    if hasattr(slider, "options"):
        return {str(option): option for option in slider.options}
    count = round((slider.max - slider.min) / slider.step)
    values = [round(slider.min + slider.step * index, 10) for index in range(count + 1)]
    return {str(value): value for value in values}


def sweep(widget):
    sliders = dict(zip(widget.kwargs, widget.kwargs_widgets, strict=True))
    values = {name: list(stops(slider).values()) for name, slider in sliders.items()}
    described = [
        {"name": name, "labels": list(stops(slider)), "start": values[name].index(slider.value)}
        for name, slider in sliders.items()
    ]
    display(JSON(described))
    for position in itertools.product(*(range(len(each)) for each in values.values())):
        display(JSON(list(position)))
        widget.f(**{name: values[name][at] for name, at in zip(values, position, strict=True)})


sweep(explorer.widget)  # noqa: F821
