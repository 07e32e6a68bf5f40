// An explorer's sliders choose among frames that were drawn when the site was built.
document.querySelectorAll(".explorer").forEach((explorer) => {
  const sliders = [...explorer.querySelectorAll("input")];
  const texts = JSON.parse(explorer.dataset.texts);
  const address = (frame) => `${explorer.dataset.folder}/${frame}.png`;

  explorer.addEventListener("input", () => {
    for (const slider of sliders) {
      const label = JSON.parse(slider.dataset.labels)[slider.value];
      slider.nextElementSibling.value = label;
      slider.setAttribute("aria-valuetext", label);
    }
    const frame = sliders.map((slider) => slider.value).join("-");
    explorer.querySelector("img").src = address(frame);
    explorer.querySelector("pre").textContent = texts[frame];
  });

  // The other frames are fetched only for a reader who takes hold of a slider.
  const fetchFrames = () => Object.keys(texts).forEach((frame) => (new Image().src = address(frame)));
  for (const event of ["pointerdown", "focusin"]) {
    explorer.addEventListener(event, fetchFrames, { once: true });
  }
});
