// Paint your own points, with a brush for each class. Every change sends the whole painting to Python.
import { component, element, reporter } from "./component.js";
import { KEYS, button, echoes, pad, pathOf, shape } from "./pad.js";

export default component("pu-sketch", (root) => {
  const [send, echo] = [reporter(), echoes()];
  const sheet = pad(root, "The painting", (points) => {
    const size = strokes.reduce((sum, [, path]) => sum + path.length, points.length);
    if (size <= given.room) change([...strokes, [brush, points]]);
    else (refused = JSON.stringify(strokes)), show();
  });
  const side = element("div", "", root);
  const [brushes, edits] = [element("div", "pu-toolbar", side), element("div", "pu-toolbar", side)];
  const pick = (painted) => () => ((brush = painted), show());
  const picks = [button(brushes, "● Positive", pick(1)), button(brushes, "▲ Negative", pick(0))];
  const undo = button(edits, "Undo", () => change(strokes.length ? strokes.slice(0, -1) : cleared));
  const clear = button(edits, "Clear", () => change([], strokes));
  const status = Object.assign(element("p", "", side), { role: "status" });
  element("p", "pu-aside", side).textContent = KEYS;
  let [strokes, cleared, brush] = [[], [], 1];
  let given, streamlit, refused; // the last is the painting that had no room for a stroke

  function change(wanted, undone = []) {
    [strokes, cleared, refused] = [wanted, undone, undefined];
    echo.note(strokes);
    send(streamlit, strokes);
    show();
  }

  function show() {
    const look = (painted) => ({ stroke: given.colors[painted], "stroke-width": given.width, opacity: 0.7 });
    sheet.layer.replaceChildren();
    for (const [painted, path] of strokes) shape(sheet.layer, "path", { d: pathOf(path), ...look(painted) });
    sheet.styleStroke(look(brush));
    picks.forEach((choice, index) => {
      choice.ariaPressed = brush === 1 - index;
      choice.style.setProperty("--pressed", given.colors[1 - index]);
    });
    [undo.disabled, clear.disabled] = [!strokes.length && !cleared.length, !strokes.length];
    const missing = ["negatives", "positives"].filter((_, painted) => !strokes.some(([kind]) => kind === painted));
    status.textContent = missing.length
      ? `Paint where the ${missing.reverse().join(" and the ")} live. Until both have paint, the Gaussians are shown.`
      : "Points are drawn around your strokes. The page's address holds the painting.";
    if (refused === JSON.stringify(strokes)) status.textContent = "The painting is as large as a link can hold. Undo a stroke to add another.";
  }

  return (data, args) => {
    [given, streamlit] = [data, args];
    if (echo.isNews(data.strokes)) strokes = data.strokes;
    show();
    return sheet.show(data.panels[0]);
  };
});
