// Runs in the page. Times the next release of a slider, and watches every frame until it settles.
() => {
  const app = document.querySelector("[data-testid=stApp]");
  const all = (selector) => [...document.querySelectorAll(selector)];
  const draws = () =>
    all(".pu-panels, [data-testid=stText]").map((part) => part.dataset.drawn ?? part.textContent);
  const pictures = () => all(".pu-plot[data-painted]").length;
  const places = () => all(".pu-card").map((card) => card.getBoundingClientRect().top);
  const before = { draws: draws(), pictures: pictures(), places: places() };
  const result = { blanks: 0, jumps: 0 };

  window.stopwatch = new Promise((resolve) => {
    let start;
    // A timer set in a frame callback fires once that frame has been painted.
    const afterPaint = (record) => setTimeout(() => record(performance.now() - start));

    function frame() {
      if (pictures() < before.pictures) result.blanks += 1;
      if (places().some((top, index) => Math.abs(top - before.places[index]) > 1)) result.jumps += 1;
      const changed = draws().map((count, index) => count !== before.draws[index]);
      const drawn = changed.includes(true) && all(".pu-panels[aria-busy=true]").length === 0;
      const pending = all(".pu-pending").length > 0;
      const idle = app.dataset.testScriptState === "notRunning";
      if (drawn && pending && changed.at(-1)) afterPaint((time) => (result.linear ??= time));
      if (drawn && idle && !pending) {
        afterPaint((time) => resolve({ linear: time, ...result, settled: time }));
      } else {
        requestAnimationFrame(frame);
      }
    }

    const release = () => {
      start = performance.now();
      requestAnimationFrame(frame);
    };
    addEventListener("pointerup", release, { capture: true, once: true });
  });
}
