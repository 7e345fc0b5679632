// A grid of cards, each a picture of the plane with its title, value, note and warnings.
//
// The pictures are a few images and lines, painted on a canvas: through Plotly, the fourteen on
// Explore took longer to redraw than all their methods took to train.
import { element } from "./drawing.js";

function makeCard(parent) {
  const root = element("figure", "pu-card", parent);
  const head = element("figcaption", "pu-card-head", root);
  const frame = element("div", "pu-frame", root);
  const canvas = Object.assign(element("canvas", "pu-plot", frame), { role: "img" });
  const doubt = element("details", "pu-doubt", frame);
  return {
    root,
    canvas,
    doubt,
    title: element("span", "pu-title", head),
    value: element("span", "pu-value", head),
    note: element("div", "pu-note", root),
    axes: [element("span", "pu-across", frame), element("span", "pu-up", frame)],
    flag: element("summary", "", doubt),
    reasons: element("p", "", doubt),
  };
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function label(card, { key, title, value, note, warnings, pending, axes }) {
  card.axes.forEach((name, axis) => write(name, axes[axis]));
  write(card.title, title);
  write(card.value, value);
  write(card.note, note);
  write(card.flag, warnings.length > 1 ? `${warnings.length} warnings` : "Warning");
  write(card.reasons, warnings.join("\n\n"));
  card.doubt.hidden = warnings.length === 0;
  card.title.title = title;
  card.canvas.ariaLabel = [title, value, note].filter(Boolean).join(". ");
  card.root.dataset.key = key;
  card.root.classList.toggle("pu-pending", pending);
}

// Points are drawn once at the cards' size, however many cards show them.
async function load(source, width) {
  const height = Math.round(0.75 * width);
  const image = new Image();
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: source }));
  if (!source.startsWith("data:image/svg")) return image;
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.transferToImageBitmap();
}

// Several groups of cards show the same points, and a move leaves some pictures as they were.
const recent = new Map();

function loaded(source, width) {
  const key = `${width} ${source}`;
  const image = recent.get(key) ?? load(source, width);
  recent.delete(key);
  recent.set(key, image);
  if (recent.size > 32) recent.delete(recent.keys().next().value);
  return image;
}

function paint(canvas, { traces, halfWidth }, bitmaps, width) {
  const height = Math.round(0.75 * width);
  Object.assign(canvas, { width, height }); // which also clears it
  const context = canvas.getContext("2d");
  const scale = width / (2 * halfWidth);
  for (const bitmap of bitmaps) context.drawImage(bitmap, 0, 0, width, height);
  for (const { x, y, line } of traces) {
    context.beginPath();
    x.forEach((x1, index) => {
      if (x1 === null) return;
      const step = (x[index - 1] ?? null) === null ? "moveTo" : "lineTo";
      context[step](width / 2 + scale * x1, height / 2 - scale * y[index]);
    });
    context.setLineDash(line.dash ? [5 * devicePixelRatio, 4 * devicePixelRatio] : []);
    context.lineWidth = line.width * devicePixelRatio;
    context.lineJoin = "round";
    context.strokeStyle = line.color;
    context.stroke();
  }
  canvas.dataset.painted = "";
}

// Returns `async show(panels, sources, columns)`. A card's text and picture change together.
export function cardGrid(parent) {
  const grid = element("div", "pu-grid", parent);
  const shown = new Map();

  function arrange(panels) {
    for (const [key, card] of shown) {
      if (panels.some((panel) => panel.key === key)) continue;
      card.root.remove();
      shown.delete(key);
    }
    return panels.map((panel, index) => {
      if (!shown.has(panel.key)) {
        shown.set(panel.key, makeCard(grid));
        label(shown.get(panel.key), panel);
      }
      const card = shown.get(panel.key);
      if (grid.children[index] !== card.root) grid.insertBefore(card.root, grid.children[index]);
      return card;
    });
  }

  return async (panels, sources, columns) => {
    grid.style.setProperty("--columns", columns);
    const cards = arrange(panels);
    const widths = cards.map(({ canvas }) => Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 4));
    const layers = panels.map(({ images }, index) => Promise.all(images.map((at) => loaded(sources[at], widths[index]))));
    const bitmaps = await Promise.all(layers);
    panels.forEach((panel, index) => {
      label(cards[index], panel);
      if (!panel.pending) paint(cards[index].canvas, panel, bitmaps[index], widths[index]);
    });
  };
}

// Returns `show(entries)`, for Plotly traces without points.
export function legend(parent) {
  const root = element("div", "pu-legend", parent);
  let shown;

  return (entries) => {
    if (shown === JSON.stringify(entries)) return;
    shown = JSON.stringify(entries);
    root.replaceChildren();
    for (const { name, marker, line } of entries) {
      const item = element("span", "pu-key", root);
      if (marker?.colorscale) {
        item.append(name);
        const scale = element("span", "pu-key", item);
        scale.append("0");
        const colors = marker.colorscale.map(([, color]) => color);
        element("i", "pu-scale", scale).style.background = `linear-gradient(90deg, ${colors})`;
        scale.append("1");
      } else {
        const kind = marker?.symbol ?? (line.dash ? "dashed" : "solid");
        element("i", `pu-${kind}`, item).style.color = (marker ?? line).color;
        item.append(name);
      }
    }
  };
}
