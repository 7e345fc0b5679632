// One Plotly figure at the page's width. If it has a lasso, each outline drawn goes to Python.
import { component, element, loadPlotly, reporter, saveImage } from "./drawing.js";

export default component("pu-chart", (root) => {
  const plot = element("div", "", root);
  const send = reporter();
  root.role = "figure";

  // A redraw would end the loop that is being drawn, so it waits for the pointer to come up.
  let stroke;
  plot.addEventListener("pointerdown", () => {
    const end = (name) => new Promise((done) => addEventListener(name, done, { once: true }));
    const ended = Promise.race([end("pointerup"), end("pointercancel")]);
    const mine = (stroke = ended.then(() => new Promise((done) => setTimeout(done, 150))));
    mine.then(() => stroke === mine && (stroke = undefined));
  }, true);

  return async ({ figure, alt, name, lasso, minWidth }, streamlit) => {
    // A figure at equal scales would leave its full height half empty on a phone.
    const { height: tallest, yaxis } = figure.layout;
    const height = yaxis?.scaleanchor ? Math.min(tallest, 0.75 * root.clientWidth + 110) : tallest;
    root.style.minHeight = `${height}px`;
    root.style.overflowX = minWidth > root.clientWidth ? "auto" : "";
    if (alt) root.ariaLabel = alt;
    const Plotly = await loadPlotly();
    const save = {
      name: "Save as an image",
      icon: Plotly.Icons.camera,
      click: () => saveImage(plot, name, "png", root),
    };
    while (lasso && stroke) await stroke;
    await Plotly.react(plot, {
      ...figure,
      layout: { ...figure.layout, height, width: Math.max(root.clientWidth, minWidth) || undefined },
      config: { displaylogo: false, modeBarButtons: [[save, "resetScale2d"]] },
    });
    if (!lasso) return;
    plot.removeAllListeners("plotly_selected");
    plot.on("plotly_selected", (event) => {
      if (!event?.lassoPoints) return;
      const { x, y } = event.lassoPoints;
      send(streamlit, x.map((x1, index) => [x1, y[index]]));
    });
  };
});
