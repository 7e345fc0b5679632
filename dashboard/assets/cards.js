// The elements around a picture: its card, with title, value and warnings, and a legend.
import { element } from "./drawing.js";

export function makeCard(parent) {
  const root = element("figure", "pu-card", parent);
  const head = element("figcaption", "pu-card-head", root);
  const frame = element("div", "pu-frame", root);
  const plot = element("div", "pu-plot", frame);
  const doubt = element("details", "pu-doubt", frame);
  plot.role = "img";
  doubt.hidden = true;
  return {
    root,
    plot,
    doubt,
    title: element("span", "pu-title", head),
    value: element("span", "pu-value", head),
    note: element("div", "pu-note", root),
    flag: element("summary", "", doubt),
    reasons: element("p", "", doubt),
  };
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function label(card, { title, value = "", note = "", warnings = [] }) {
  write(card.title, title);
  write(card.value, value);
  write(card.note, note);
  write(card.flag, warnings.length > 1 ? `${warnings.length} warnings` : "Warning");
  write(card.reasons, warnings.join("\n\n"));
  card.doubt.hidden = warnings.length === 0;
  card.title.title = title;
  card.plot.ariaLabel = [title, value, note].filter(Boolean).join(". ");
}

// A picture that fills its frame. Measure every frame before drawing any: each measurement
// after a change makes the browser lay out the page again.
export function filling(card) {
  return {
    width: Math.max(card.plot.clientWidth, 10),
    height: Math.max(card.plot.clientHeight, 10),
    margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
  };
}

// Load images before Plotly asks for them, so that no frame shows a gap.
export function preload(sources) {
  const load = (src) =>
    new Promise((resolve) => {
      const image = Object.assign(new Image(), { onerror: resolve, src });
      image.onload = () => resolve(image);
    });
  return Promise.all(sources.map(load));
}

// `entries` are Plotly traces without points. Those that look alike share one entry.
export function drawLegend(root, entries) {
  const state = JSON.stringify(entries);
  if (root.shown === state) return;
  root.shown = state;
  root.replaceChildren();
  const seen = new Set();
  for (const { name, marker, line } of entries) {
    const look = JSON.stringify(marker ?? line);
    if (seen.has(look)) continue;
    seen.add(look);
    const item = element("span", "pu-key", root);
    if (marker?.colorscale) {
      item.append(`${name}\u2002`, "0");
      const colors = marker.colorscale.map(([, color]) => color);
      element("i", "pu-scale", item).style.background = `linear-gradient(90deg, ${colors})`;
      item.append("1");
    } else {
      const kind = marker?.symbol ?? (line.dash ? "dashed" : "solid");
      element("i", `pu-${kind}`, item).style.color = (marker ?? line).color;
      item.append(name);
    }
  }
}
