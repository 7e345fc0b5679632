// The one tool for drawing by hand: a picture of the plane that takes strokes by mouse, touch or
// keyboard. Painting, drawing a bias and Be the learner all use it.
import { planePicture, pointerPlace } from "./canvas.js";
import { element } from "./component.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
export const KEYS = "By keyboard: the arrows move the pen, and Space puts it down or lifts it.";

export const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
export const pathOf = (points) => `M${points.join("L")}h0`;

export function shape(parent, tag, attributes) {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const pair of Object.entries(attributes)) made.setAttribute(...pair);
  return made;
}

export const button = (parent, textContent, onclick) =>
  Object.assign(element("button", "", parent), { textContent, onclick });

// Drops each point that lies nearly on the line between its neighbours (Douglas and Peucker).
function simplified(points, tolerance) {
  if (points.length < 3) return points;
  const [a, b] = [points[0], points.at(-1)];
  const offLine = (p) => {
    const dot = (p[0] - a[0]) * (b[0] - a[0]) + (p[1] - a[1]) * (b[1] - a[1]);
    const share = Math.min(Math.max(dot / (distance(a, b) ** 2 || 1), 0), 1);
    return distance(p, [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])]);
  };
  const offs = points.map(offLine);
  const at = offs.indexOf(Math.max(...offs));
  if (offs[at] < tolerance) return [a, b];
  return [...simplified(points.slice(0, at + 1), tolerance), ...simplified(points.slice(at), tolerance).slice(1)];
}

// `onStroke` gets the points of each stroke. In the result, `show(panel)` paints the background,
// `layer` is an SVG group in the plane's coordinates, and `styleStroke(attributes)` sets the look
// of the stroke that is being drawn. `onDraw` gets the stroke so far at every move. If the pad is laid
// over a `picture` that something else paints, `fit(panel)` tells it what that shows.
export function pad(parent, name, onStroke, { picture = planePicture(parent), onDraw } = {}) {
  const { frame: root, canvas, prepare } = picture;
  root.classList.add("pu-pad");
  Object.assign(root, { tabIndex: 0, role: "application", ariaLabel: `${name}. ${KEYS}` });
  canvas.ariaHidden = "true";
  const svg = shape(root, "svg", { class: "pu-plot", fill: "none", "stroke-linecap": "round", "stroke-linejoin": "round" });
  const upright = shape(svg, "g", { transform: "scale(1 -1)" });
  const [layer, live] = [shape(upright, "g", {}), shape(upright, "path", {})];
  const pen = shape(upright, "circle", { class: "pu-pen" });
  let [half, at, stroke] = [6, [0, 0], null];

  const tidied = (points) => simplified(points, half / 100).map((point) => point.map((x) => Number(x.toFixed(2))));

  function moveTo([x, y]) {
    const within = (value, limit) => Math.min(Math.max(value, -limit), limit);
    at = [within(x, half), within(y, 0.75 * half)];
    stroke?.push(at);
    pen.setAttribute("transform", `translate(${at})`);
    live.setAttribute("d", stroke ? pathOf(stroke) : "");
    onDraw?.(stroke ? tidied(stroke) : []);
  }

  function lift(keep) {
    const drawn = stroke;
    stroke = null;
    if (drawn && keep) onStroke(tidied(drawn));
    moveTo(at);
  }

  const follow = (event) => moveTo(pointerPlace(event, root, half));

  root.onpointerdown = (event) => {
    if (event.button || !event.isPrimary) return;
    root.setPointerCapture(event.pointerId);
    stroke = [];
    follow(event);
  };
  root.onpointermove = (event) => stroke && event.buttons && event.isPrimary && follow(event);
  root.onpointerup = (event) => event.isPrimary && lift(true);
  root.onpointercancel = () => lift(false);
  root.onkeydown = (event) => {
    const step = (half / 24) * (event.shiftKey ? 4 : 1);
    if (event.key in ARROWS) moveTo(at.map((x, axis) => x + step * ARROWS[event.key][axis]));
    else if (event.key === "Escape") lift(false);
    else if (![" ", "Enter"].includes(event.key)) return;
    else if (stroke) lift(true);
    else (stroke = []), moveTo(at);
    event.preventDefault();
  };

  function fit(panel) {
    half = panel.halfWidth;
    svg.setAttribute("viewBox", [-half, -0.75 * half, 2 * half, 1.5 * half].join(" "));
    pen.setAttribute("r", half / 30);
  }
  const show = async (panel) => (fit(panel), (await prepare(panel))());
  const styleStroke = (attributes) => Object.entries(attributes).forEach((pair) => live.setAttribute(...pair));
  return { root, layer, fit, show, styleStroke };
}

// What is drawn appears at once, and the server sends the same state back a little later. `isNews`
// tells such an echo from a change that came from elsewhere, such as the Back button.
export function echoes() {
  let sent = [];
  return {
    note: (state) => sent.push(JSON.stringify(state)),
    isNews(state) {
      const at = sent.indexOf(JSON.stringify(state));
      sent = at < 0 ? [JSON.stringify(state)] : sent.slice(at);
      return at < 0;
    },
  };
}
