// One Plotly figure at the page's width.
import { component, element, loadPlotly, saveImage } from "./component.js";

export default component("pu-chart", (root) => {
  const plot = element("div", "", root);
  root.role = "figure";

  return async ({ figure, alt, name, minWidth }) => {
    root.style.minHeight = `${figure.layout.height}px`;
    root.style.overflowX = minWidth > root.clientWidth ? "auto" : "";
    if (alt) root.ariaLabel = alt;
    const Plotly = await loadPlotly();
    const save = {
      name: "Save as an image",
      icon: Plotly.Icons.camera,
      click: () => saveImage(plot, name, "png", root),
    };
    await Plotly.react(plot, {
      ...figure,
      layout: { ...figure.layout, width: Math.max(root.clientWidth, minWidth) || undefined },
      config: { displaylogo: false, modeBarButtons: [[save, "resetScale2d"]] },
    });
  };
});
