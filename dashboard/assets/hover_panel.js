// One large picture of the plane, which shows the values at the place that is pointed at.
//
// `values` has a grid under each name, in rows of rising x₂. `places` names its columns and its rows.
import { legend, planePicture, pointerPlace } from "./canvas.js";
import { component, element } from "./component.js";

export default component("pu-large", (root) => {
  const { frame, canvas, prepare } = planePicture(root, { ticks: true });
  const tip = Object.assign(element("div", "pu-tip", frame), { hidden: true });
  const showLegend = legend(root);
  let halfWidth, values, places;

  canvas.onpointermove = canvas.onpointerdown = (event) => {
    if (!values) return;
    const grid = Object.values(values)[0];
    const step = (2 * halfWidth) / (grid[0].length - 1);
    const nearest = (at, nodes) => Math.min(Math.max(Math.round(at / step + (nodes - 1) / 2), 0), nodes - 1);
    const [x1, x2] = pointerPlace(event, canvas, halfWidth);
    const [column, row] = [nearest(x1, grid[0].length), nearest(x2, grid.length)];
    tip.textContent = `${places[0][column]}, ${places[1][row]}`;
    for (const [name, numbers] of Object.entries(values)) {
      tip.append(`\n${name}: `);
      element("b", "", tip).textContent = numbers[row][column]?.toFixed(2);
    }
    tip.hidden = false;
    // It stays inside the picture, and on the side of the pointer that has more room.
    const left = Math.min(event.offsetX - tip.offsetWidth / 2, canvas.clientWidth - tip.offsetWidth);
    const top = x2 > 0 ? event.offsetY + 18 : event.offsetY - tip.offsetHeight - 12;
    Object.assign(tip.style, { left: `${Math.max(left, 0)}px`, top: `${top}px` });
  };
  canvas.onpointerleave = ({ pointerType }) => (tip.hidden = pointerType !== "touch");

  return async (data) => {
    const [panel] = data.panels;
    [halfWidth, values, canvas.ariaLabel, tip.hidden] = [panel.halfWidth, data.values, data.alt, true];
    places = data.places;
    showLegend(data.legend);
    (await prepare(panel))();
  };
});
