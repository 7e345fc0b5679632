// A panel of the controls that dashboard/control.py describes. Their values are a link's parameters.
import { element } from "./component.js";

const made = (tag, parent, properties, className = "") => Object.assign(element(tag, className, parent), properties);

// Each kind builds its elements, and returns the function that shows a parameter's texts.
// `move(texts, moving)` reports a change; `moving` is true while a hand still holds the control.
const KINDS = {
  slider(box, { label, values }, move) {
    const step = Number((values[1] - values[0]).toFixed(6));
    const even = values.every((value, at) => Math.abs(value - values[0] - at * step) < 1e-6);
    const [title, output] = [made("span", box, { textContent: label }), made("output", box, { ariaHidden: "true" })];
    const range = even ? { min: values[0], max: values.at(-1), step } : { max: values.length - 1 };
    const input = made("input", box, { type: "range", ariaLabel: title.textContent, ...range });
    let [keyDown, moved, before] = [false, false, ""];
    const texts = () => [even ? input.value : String(values[input.value])];
    const release = () => moved && ((moved = false), move(texts(), false));
    input.oninput = () => ((moved = true), move(texts(), true));
    // A key that is held down is a drag too. A drag that ends where it began fires no `change`.
    input.onkeydown = () => void (keyDown = true);
    input.onchange = () => keyDown || release();
    input.onkeyup = input.onblur = input.onpointerup = input.ontouchend = () => ((keyDown = false), release());
    // A touch moves the slider as it lands, and may then turn out to be a scroll.
    input.onpointerdown = () => void (before = output.textContent);
    input.onpointercancel = () => moved && ((moved = false), move([before], false));
    return ([text]) => {
      if (!moved) input.value = even ? text : values.indexOf(Number(text));
      output.textContent = input.ariaValueText = Number(text);
    };
  },

  menu(box, { label, values, titles }, move) {
    const menu = made("select", made("label", box, { textContent: label }), { ariaLabel: label });
    menu.append(...values.map((value, at) => new Option(titles[at], value)));
    menu.onchange = () => move([menu.value]);
    return ([text]) => (menu.value = text);
  },

  switch(box, { label }, move) {
    const input = made("input", element("label", "pu-option", box), { type: "checkbox", role: "switch" });
    input.after(label);
    input.onchange = () => move([input.checked ? "1" : "0"]);
    return ([text]) => (input.checked = text === "1");
  },

  radio: (...given) => options("radio", ...given),
  checks: (...given) => options("checkbox", ...given),

  seed(box, { label, values: [min, max] }, move) {
    const input = made("input", made("label", box, { textContent: label }), { type: "number", min, max });
    input.onchange = () => move([input.value || "0"]);
    made("button", box, { textContent: "New sample", onclick: () => move([String((Number(input.value) + 1) % (max + 1))]) });
    return ([text]) => (input.value = text);
  },
};

function options(type, box, { name, label, values, titles }, move) {
  box.role = type === "radio" ? "radiogroup" : "group";
  box.ariaLabel = made("span", box, { textContent: label }).textContent;
  const inputs = values.map((value, at) => {
    const input = made("input", element("label", "pu-option", box), { type, name, value });
    input.after(titles[at]);
    return input;
  });
  box.onchange = () => {
    const chosen = inputs.filter((input) => input.checked).map((input) => input.value);
    move(chosen.length ? chosen : ["none"]);
  };
  return (texts) => inputs.forEach((input) => (input.checked = texts.includes(input.value)));
}

// Returns `show(controls, link)`. `onMove(changes, moving)` gets each changed parameter's texts, and
// the name of the control if it is still held.
export function controlPanel(parent, onMove) {
  const root = made("div", parent, { role: "group", ariaLabel: "Settings" }, "pu-controls");
  let built, shown, given;

  function build(controls) {
    root.replaceChildren();
    const folds = { "": root };
    return controls.map((control, at) => {
      const { name, kind, fold } = control;
      folds[fold] ??= made("summary", element("details", "", root), { textContent: fold }).parentElement;
      const box = element("fieldset", `pu-control pu-${kind}`, folds[fold]);
      const show = KINDS[kind](box, control, (texts, moving) => onMove({ ...given[at].also, [name]: texts }, moving && name));
      return { box, show, note: element("small", "", box) };
    });
  }

  return (controls, link) => {
    given = controls;
    const outline = JSON.stringify(controls.map(({ name, values, fold }) => [name, values, fold]));
    if (outline !== built) [built, shown] = [outline, build(controls)];
    controls.forEach(({ name, values, notes, disabled }, at) => {
      const { box, show, note } = shown[at];
      const texts = link.getAll(name);
      if (box.dataset.shown !== String(texts)) {
        show(texts);
        note.textContent = notes[values.indexOf(texts[0])] ?? notes[0] ?? "";
      }
      [box.dataset.shown, box.disabled] = [String(texts), disabled];
    });
  };
}

// A copy of a link's parameters, with some of them changed.
export function withChanges(link, changes) {
  const changed = new URLSearchParams(link);
  for (const [name, texts] of Object.entries(changes)) {
    changed.delete(name);
    for (const text of [texts].flat()) changed.append(name, text);
  }
  return changed;
}
