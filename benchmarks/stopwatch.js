// Runs in the page. Times the next release of a slider, and watches every frame until it settles.
() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const [[app], [echo], [frames]] = ["[data-testid=stApp]", "[data-testid=stText]", ".pu-frames"].map(all);
  const pictures = () => all(".pu-plot[data-painted]").length;
  const places = () => all("[data-section=opening] .pu-card").map((card) => card.getBoundingClientRect().top);
  const before = { echo: echo?.textContent, pictures: pictures(), places: places() };
  const result = { blanks: 0, jumps: 0 };

  // Whether every section shows the slider's value, or the one-slider app has echoed it.
  function isDrawn() {
    if (!frames) return echo.textContent !== before.echo;
    const shown = new URLSearchParams(frames.dataset.link).get("kappa");
    return shown === all(".pu-slider input")[0].value && !all(".pu-section.pu-behind:not([hidden])").length;
  }

  window.stopwatch = new Promise((resolve) => {
    let start;
    // A timer set in a frame callback fires once that frame has been painted.
    const afterPaint = (record) => setTimeout(() => record(performance.now() - start));

    function frame() {
      if (pictures() < before.pictures) result.blanks += 1;
      if (places().some((top, index) => Math.abs(top - before.places[index]) > 1)) result.jumps += 1;
      const drawn = isDrawn();
      if (drawn) afterPaint((time) => (result.linear ??= time));
      if (drawn && app.dataset.testScriptState === "notRunning" && !all("[aria-busy=true], [data-ahead]").length) {
        afterPaint((time) => resolve({ ...result, settled: time }));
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
