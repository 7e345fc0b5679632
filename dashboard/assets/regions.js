// The points with the regions that bias their labels. Each loop that is drawn goes to Python.
import { legend } from "./canvas.js";
import { component, reporter } from "./component.js";
import { pad } from "./pad.js";

export default component("", (root) => {
  const send = reporter();
  const sheet = pad(root, "The points, to draw regions on", (loop) => send(streamlit, loop), { ticks: true });
  const showLegend = legend(root);
  let streamlit;

  return ({ panels: [panel], legend: styles }, args) => {
    streamlit = args;
    const { color, fill, width } = panel.layers.at(-1);
    sheet.styleStroke({ stroke: color, fill, "stroke-width": width, "vector-effect": "non-scaling-stroke" });
    showLegend(styles);
    return sheet.show(panel);
  };
});
