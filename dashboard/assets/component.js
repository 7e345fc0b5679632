// What every component needs: mounting in Streamlit, reporting back to Python, the theme's colours,
// and Plotly.

let plotly;

// Plotly is several megabytes, so it waits until a chart needs it.
export function loadPlotly() {
  return (plotly ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => reject(new Error("The charts could not be loaded. Reload the page."));
    script.src = window.pucorePlotly;
  }));
}

export function element(tag, className, parent) {
  const made = document.createElement(tag);
  made.className = className;
  parent.append(made);
  return made;
}

// Returns `send(streamlit, report)`, which gives the report's time. Streamlit keeps only the last of
// several quick triggers, so each carries the recent reports, and Python skips those that it has handled.
export function reporter() {
  let recent = [];
  return ({ setTriggerValue }, report) => {
    const time = Math.max(Date.now(), (recent.at(-1)?.[0] ?? 0) + 1);
    // Old ones are dropped, or a new session after a reconnection would take them for news.
    recent = [...recent.filter(([then]) => time - then < 10_000), [time, report]];
    setTriggerValue("report", recent);
    return time;
  };
}

// Swap the figures' ink and paper for the theme's, in place.
export function recolor(value, swaps) {
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner === "string") {
      if (key.endsWith("color") && swaps.has(inner)) value[key] = swaps.get(inner);
    } else if (inner && typeof inner === "object" && typeof inner[0] !== "number") {
      recolor(inner, swaps);
    }
  }
  return value;
}

// Make a Streamlit component from `create(root)`, which builds the elements once and
// returns `async draw(data, streamlit)`. Draws never overlap, and the newest data wins.
// `data-drawn` counts finished draws, and `aria-busy` is true until the newest is on the page.
export function component(className, create) {
  const mounted = new WeakMap();

  function mount(parent) {
    const root = element("div", className, parent);
    const state = { root, draw: create(root), queue: Promise.resolve(), width: root.clientWidth };
    state.observer = new ResizeObserver(() => {
      if (!root.clientWidth || root.clientWidth === state.width) return;
      state.width = root.clientWidth;
      redraw(state);
    });
    state.observer.observe(root);
    mounted.set(parent, state);
    return state;
  }

  function redraw(state) {
    const { root } = state;
    const turn = (state.turn = {});
    root.ariaBusy = "true";
    state.queue = state.queue.then(async () => {
      if (turn !== state.turn || !root.isConnected) return;
      const data = JSON.parse(state.json);
      const swaps = new Map([[data.ink, state.ink], [data.paper, state.paper]]);
      try {
        await state.draw(recolor(data, swaps), state.args);
        root.removeAttribute("data-error");
      } catch (error) {
        root.dataset.error = error.message;
        console.error(error);
      }
      root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
      if (turn === state.turn) root.ariaBusy = "false";
    });
  }

  return (args) => {
    const state = mounted.get(args.parentElement) ?? mount(args.parentElement);
    const style = getComputedStyle(state.root);
    const ink = style.getPropertyValue("--st-text-color").trim();
    const paper = style.getPropertyValue("--st-background-color").trim();
    const changed = args.data.json !== state.json || ink !== state.ink;
    Object.assign(state, { args, json: args.data.json, ink, paper });
    if (changed) redraw(state);
    return () => {
      // Streamlit also cleans up after a call that a newer one overtook while this script loaded.
      if (state.root.isConnected) return;
      state.observer.disconnect();
      state.root.querySelectorAll(".js-plotly-plot").forEach((plot) => window.Plotly.purge(plot));
    };
  };
}

// A saved image gets the page's background, so that its text shows wherever it is pasted.
export async function saveImage(figure, filename, format, root) {
  const paper = getComputedStyle(root).getPropertyValue("--st-background-color").trim();
  const layout = { ...figure.layout, paper_bgcolor: paper };
  const { width, height } = layout;
  const options = { filename, format, width, height, scale: format === "png" ? 2 : 1 };
  await (await loadPlotly()).downloadImage({ data: figure.data, layout }, options);
}
