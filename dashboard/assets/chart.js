// One Plotly figure at the page's width. If it has a lasso, each outline drawn goes to Python.
import { component, element, loadPlotly, saveImage } from "./drawing.js";

export default component("pu-chart", (root) => {
  const plot = element("div", "", root);
  root.role = "figure";

  return async ({ figure, alt, name, lasso }, { setTriggerValue }) => {
    // A figure at equal scales would leave its full height half empty on a phone.
    const { height: tallest, yaxis } = figure.layout;
    const height = yaxis?.scaleanchor ? Math.min(tallest, 0.75 * root.clientWidth + 110) : tallest;
    root.style.height = `${height}px`;
    if (alt) root.ariaLabel = alt;
    const Plotly = await loadPlotly();
    const save = {
      name: "Save as an image",
      icon: Plotly.Icons.camera,
      click: () => saveImage(plot, name, "png", root),
    };
    await Plotly.react(plot, {
      ...figure,
      layout: { ...figure.layout, height, width: root.clientWidth || undefined },
      config: { displaylogo: false, modeBarButtons: [[save, "resetScale2d"]] },
    });
    if (!lasso) return;
    plot.removeAllListeners("plotly_selected");
    plot.on("plotly_selected", (event) => {
      if (!event?.lassoPoints) return;
      const { x, y } = event.lassoPoints;
      setTriggerValue("lasso", x.map((x1, index) => [x1, y[index]]));
    });
  };
});
