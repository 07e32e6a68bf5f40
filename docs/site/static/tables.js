// A table that is wider than the page scrolls sideways, and says so.
document.querySelectorAll("article table").forEach((table) => {
  const cue = Object.assign(document.createElement("p"), {
    className: "scroll-cue",
    textContent: "Scroll sideways for the rest of this table →",
    hidden: true,
  });
  const frame = Object.assign(document.createElement("div"), { className: "scrolls" });
  table.replaceWith(cue, frame);
  frame.append(table);
  new ResizeObserver(() => {
    cue.hidden = frame.scrollWidth <= frame.clientWidth + 1;
    frame.tabIndex = cue.hidden ? -1 : 0; // so that arrow keys can scroll it
  }).observe(frame);
});
