// Paints a picture of the plane, as pucore/plots/canvas.py describes it, and shows its legend.
//
// It uses a plain canvas: through Plotly, the fourteen pictures on Explore took longer to redraw
// than all their methods took to train.
import { element } from "./component.js";

const STEPS = 4000; // a coordinate counts these from the middle of the picture to its right edge
const MOST_CACHED = 64;

// Each marker's outline as an SVG path that starts at the point, on a picture that is 1200 wide.
// It is filled, unless it has a `stroke` width. A `halo` sets it off from the points around it.
const SYMBOLS = {
  circle: { path: "m-9.5 0a9.5 9.5 0 1 0 19 0a9.5 9.5 0 1 0-19 0" },
  square: { path: "m-5.5-5.5h11v11h-11z" },
  "diamond-open": { path: "m0-10l10 10-10 10-10-10z", stroke: 4 },
  "triangle-up": { path: "m0-11l10 18h-20z" },
  "x-thin": { path: "m-8-8l16 16m0-16l-16 16", stroke: 4.5 },
  star: { path: "m0-36l10 23 24 2-18 16 5 24-21-12-21 12 5-24-18-16 24-2z", halo: 9 },
  x: { path: "m0-10l15-15 10 10-15 15 15 15-10 10-15-15-15 15-10-10 15-15-15-15 10-10z", halo: 9 },
};

// The [x, y] of each packed point, on a picture of that width.
function positions(packed, width) {
  const steps = new Int16Array(Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0)).buffer);
  const scale = width / (2 * STEPS);
  return Array.from({ length: steps.length / 2 }, (_, at) => [0.5 * width + scale * steps[2 * at], 0.375 * width - scale * steps[2 * at + 1]]);
}

function pointsBitmap({ points, symbol, color }, width) {
  const { path, stroke, halo } = SYMBOLS[symbol];
  const canvas = new OffscreenCanvas(width, Math.round(0.75 * width));
  const context = canvas.getContext("2d");
  const marker = new Path2D(`M0 0${path}`);
  const scale = width / 1200;
  Object.assign(context, { fillStyle: color, strokeStyle: halo ? "#fff" : color, lineWidth: stroke ?? halo ?? 1 });
  for (const [x, y] of positions(points, width)) {
    context.setTransform(scale, 0, 0, scale, x, y);
    if (stroke || halo) context.stroke(marker);
    if (!stroke) context.fill(marker);
  }
  return canvas.transferToImageBitmap();
}

function loadImage(src) {
  const image = new Image();
  return new Promise((resolve, onerror) => Object.assign(image, { onload: () => resolve(image), onerror, src }));
}

// Many pictures show the same points, and a move leaves some layers as they were.
const bitmapCache = new Map();

function bitmapOf(layer, width) {
  const key = layer.image ?? [width, layer.symbol, layer.color, layer.points].join();
  const bitmap = bitmapCache.get(key) ?? (layer.image ? loadImage(layer.image) : pointsBitmap(layer, width));
  bitmapCache.delete(key);
  bitmapCache.set(key, bitmap);
  if (bitmapCache.size > MOST_CACHED) bitmapCache.delete(bitmapCache.keys().next().value);
  return bitmap;
}

function paintLines(context, { pieces, color, width, dashed, fill }) {
  context.beginPath();
  for (const piece of pieces) {
    positions(piece, context.canvas.width).forEach(([x, y], at) => (at ? context.lineTo(x, y) : context.moveTo(x, y)));
  }
  context.setLineDash(dashed ? [5 * devicePixelRatio, 4 * devicePixelRatio] : []);
  Object.assign(context, { lineWidth: width * devicePixelRatio, lineJoin: "round", strokeStyle: color === "currentColor" ? getComputedStyle(context.canvas).color : color });
  if (fill) Object.assign(context, { fillStyle: fill }).fill();
  context.stroke();
}

// Labels along the bottom and the left edge. Those at the bottom stand upright if they would touch.
// Returns the room that the labels take from the left and from the bottom, in CSS pixels.
function paintTicks(context, [across, up], halfWidth) {
  const { width, height } = context.canvas;
  const [scale, gap] = [width / (2 * halfWidth), 4 * devicePixelRatio];
  const style = getComputedStyle(context.canvas);
  const apart = ([first, second]) => (second ? scale * (second[0] - first[0]) : width);
  const size = Math.min(2.75 * gap, width / 19, apart(across), apart(up));
  const strokeStyle = style.getPropertyValue("--st-background-color");
  Object.assign(context, { fillStyle: style.color, strokeStyle, font: `${size}px ${style.fontFamily}`, textBaseline: "middle", lineJoin: "round", lineWidth: 0.75 * gap });
  context.setLineDash([]);
  const widthOf = (text) => context.measureText(text).width;
  const widest = (ticks) => Math.max(0, ...ticks.map(([, text]) => widthOf(text)));
  const upright = widest(across) + gap > apart(across);
  const [left, bottom] = [widest(up) + 2 * gap, (upright ? widest(across) : size) + 2 * gap];

  function write(text, x, y, turned) {
    context.setTransform(new DOMMatrix().translate(x, y).rotate(turned ? -90 : 0));
    context.strokeText(text, 0, 0);
    context.fillText(text, 0, 0);
    context.resetTransform();
  }
  for (const [place, text] of across) {
    const [x, half] = [width / 2 + scale * place, (upright ? size : widthOf(text)) / 2];
    context.fillRect(x, height - gap, devicePixelRatio, gap);
    if (upright) write(text, x, height - 1.5 * gap, true);
    else if (x > half && x < width - half) write(text, x - half, height - gap - 0.6 * size);
  }
  for (const [place, text] of up) {
    const y = height / 2 - scale * place;
    context.fillRect(0, y, gap, devicePixelRatio);
    if (y > size / 2 && y < height - gap - 1.5 * size) write(text, 1.5 * gap, y);
  }
  return [left / devicePixelRatio, bottom / devicePixelRatio];
}

// Adds a framed canvas to `parent`. `await prepare(panel)` loads a panel's layers and gives the
// function that paints them, so that several pictures can change at the same moment. Ticks are
// painted if the option `ticks` is on, or if the panel is `ticked`.
export function planePicture(parent, { ticks: alwaysTicked = false } = {}) {
  const frame = element("div", "pu-frame", parent);
  const canvas = Object.assign(element("canvas", "pu-plot", frame), { role: "img" });
  const axisNames = [element("span", "pu-across", frame), element("span", "pu-up", frame)];

  async function prepare({ layers, axes, halfWidth, ticks, ticked }) {
    const width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 4);
    const bitmaps = await Promise.all(layers.map((layer) => (layer.pieces ? null : bitmapOf(layer, width))));
    return () => {
      const height = Math.round(0.75 * width);
      const context = Object.assign(canvas, { width, height }).getContext("2d"); // a new size clears it
      layers.forEach((layer, at) => (layer.pieces ? paintLines(context, layer) : context.drawImage(bitmaps[at], 0, 0, width, height)));
      const room = ticked || alwaysTicked ? paintTicks(context, ticks, halfWidth) : [0, 0];
      ["--left", "--bottom"].forEach((side, axis) => frame.style.setProperty(side, `${room[axis]}px`));
      frame.toggleAttribute("data-ticked", ticked);
      axisNames.forEach((name, axis) => setText(name, axes[axis]));
      canvas.dataset.painted = "";
    };
  }
  return { frame, canvas, prepare };
}

// Writing the same text again would make the browser lay the page out again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// The coordinates in the plane of a pointer event on a picture's element.
export function pointerPlace({ clientX, clientY }, picture, halfWidth) {
  const box = picture.getBoundingClientRect();
  const scale = (2 * halfWidth) / box.width;
  return [scale * (clientX - box.left) - halfWidth, 0.75 * halfWidth - scale * (clientY - box.top)];
}

// Adds a legend to `parent`, and returns `show(styles)`.
export function legend(parent) {
  const root = element("div", "pu-legend", parent);
  let shown;
  return (styles) => {
    if (shown === JSON.stringify(styles)) return;
    shown = JSON.stringify(styles);
    root.replaceChildren();
    for (const { label, colors, symbol, color, dashed } of styles) {
      const item = element("span", "pu-key", root);
      if (colors) {
        item.append(label);
        const scale = element("span", "pu-key", item);
        scale.append("0");
        element("i", "pu-scale", scale).style.background = `linear-gradient(90deg, ${colors})`;
        scale.append("1");
      } else {
        element("i", `pu-${symbol ?? (dashed ? "dashed" : "solid")}`, item).style.color = color;
        item.append(label);
      }
    }
  };
}
