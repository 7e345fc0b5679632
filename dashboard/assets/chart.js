// One Plotly figure at the page's width.
import { component, element, plotlyReady, saveImage } from "./drawing.js";

export default component("pu-chart", (root) => {
  const plot = element("div", "", root);
  root.role = "figure";

  return async ({ figure, alt, name }) => {
    root.style.height = `${figure.layout.height}px`;
    if (alt) root.ariaLabel = alt;
    const Plotly = await plotlyReady;
    const save = {
      name: "Save as an image",
      icon: Plotly.Icons.camera,
      click: () => saveImage(plot, name, "png", root),
    };
    await Plotly.react(plot, {
      ...figure,
      layout: { ...figure.layout, width: root.clientWidth || undefined },
      config: { displaylogo: false, modeBarButtons: [[save, "resetScale2d"]] },
    });
  };
});
