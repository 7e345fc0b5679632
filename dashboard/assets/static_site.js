// Runs an exported site. The address after # names the page, its controls and a student's answer.
import { challengeBoard } from "./challenge.js";
import { element, recolor } from "./component.js";
import { button } from "./pad.js";
import { panelGrid } from "./panel_grid.js";

const byId = (id) => document.getElementById(id);
const TEXTS = ["question", "setup", "predict", "answer", "formula", "formula_note", "reading"];
const BLANK = { answer: [], spent: [], revealed: false };
const [loading, guesses, groups] = [{}, {}, []];
const showChallenge = challengeBoard(byId("challenge"), (changed) => ((attempt = changed), writeAddress(), draw()));
let page, places, attempt, hidden;
let queue = Promise.resolve();

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function loadPicture(name) {
  return (loading[name] ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(unpacked(pucorePictures[name]));
    script.onerror = () => (delete loading[name], reject());
    script.src = `${site.folder}/${name}.js?${site.stamp}`;
  }));
}

function makeGroup() {
  const root = element("section", "", byId("groups"));
  const [heading, panels] = [element("div", "", root), element("div", "pu-panels", root)];
  return { root, heading, show: panelGrid(panels) };
}

async function paintPicture(found) {
  const ink = getComputedStyle(document.body).getPropertyValue("--st-text-color").trim();
  const picture = recolor(structuredClone(found), new Map([[site.ink, ink]]));
  const isHidden = (key) => hidden.has(key.replace(/-paper$/, "")) || hidden.has(key);
  byId("challenge").hidden = !picture.challenge;
  if (picture.challenge) showChallenge(picture.challenge, attempt);
  byId("hand-in").hidden = !attempt.revealed;
  const visible = picture.challenge && !attempt.revealed ? [] : picture.groups;
  groups.forEach(({ root }, index) => (root.hidden = index >= visible.length));
  await Promise.all(visible.map(({ heading, panels, legend: styles }, index) => {
    const group = (groups[index] ??= makeGroup());
    group.heading.innerHTML = heading;
    const chosen = index ? panels.filter(({ key }) => !isHidden(key)) : panels;
    return group.show({ panels: chosen, legend: styles }, page.texts.predict ? 3 : 4);
  }));
  byId("sentence").innerHTML = picture.sentence;
  byId("html").innerHTML = picture.html ?? "";
  byId("html").querySelectorAll("[data-key]").forEach((row) => (row.hidden = isHidden(row.dataset.key)));
}

// The last setting's pictures stay, dimmed, until the next have loaded. Those of another page are
// hidden at once.
function draw() {
  if (!page.drawn) return;
  const [stage, wanted] = [byId("stage"), places];
  const number = places.reduce((sum, place, index) => sum * page.controls[index].values.length + place, 0);
  stage.ariaBusy = "true";
  byId("notice").textContent = "Loading…";
  const arrived = (picture) => (queue = queue.catch(console.error).then(async () => {
    if (wanted !== places) return;
    await paintPicture(picture);
    if (wanted !== places) return;
    stage.classList.remove("empty");
    [stage.ariaBusy, byId("notice").textContent] = ["false", ""];
  }));
  loadPicture(`${page.name}-${number}`).then(arrived, () => {
    if (wanted !== places) return;
    byId("notice").textContent = "The pictures did not load. Check the connection, and that the whole folder was copied. ";
    button(byId("notice"), "Try again", draw);
  });
}

function writeAddress() {
  const query = new URLSearchParams({ lesson: page.name });
  page.controls.forEach(({ name, values }, at) => query.set(name, values[places[at]]));
  for (const name of hidden) query.append("hide", name);
  for (const line of attempt.answer) query.append("answer", line.flat().join("_"));
  if (attempt.spent.length) query.set("spent", attempt.spent.flat().join("_"));
  if (attempt.revealed) query.set("revealed", 1);
  history.replaceState(null, "", `#${query}`);
}

function move(index, place) {
  [places, attempt] = [places.with(index, place), BLANK];
  writeAddress();
  draw();
}

function addGroup(label) {
  const group = element("fieldset", "", byId("controls"));
  element("legend", "", group).textContent = label;
  return (settings) => Object.assign(element("input", "", element("label", "", group)), settings);
}

function addControl({ name, label, values, titles }, index) {
  const input = addGroup(label);
  if (titles) {
    titles.forEach((title, place) => {
      const checked = place === places[index];
      input({ type: "radio", name, checked, onchange: () => move(index, place) }).after(title);
    });
    return;
  }
  const slider = input({ type: "range", max: values.length - 1, value: places[index], ariaLabel: label });
  const shown = element("output", "", slider.parentElement);
  const say = () => (shown.textContent = slider.ariaValueText = values[slider.valueAsNumber]);
  slider.oninput = () => (say(), move(index, slider.valueAsNumber));
  say();
}

function addMethods(methods) {
  const input = addGroup("Methods");
  for (const [name, title] of methods) {
    const onchange = () => (hidden.delete(name) || hidden.add(name), writeAddress(), draw());
    input({ type: "checkbox", checked: !hidden.has(name), onchange }).after(title);
  }
}

function showGuess() {
  const chosen = guesses[page.name];
  [...byId("guesses").children].forEach((choice, index) => (choice.ariaPressed = index === chosen));
  byId("judgement").innerHTML = page.texts.guesses?.[chosen]?.[1] ?? "Choose your prediction first.";
  byId("answer").hidden = chosen === undefined;
}

// The nearest of a slider's values, or the choice of that name; failing that, the control's default.
function placeOf(text, { values, default: usual, titles }) {
  const gaps = values.map((value) => (titles ? +(String(value) !== text) : Math.abs(value - parseFloat(text))));
  const place = gaps.indexOf(titles ? 0 : Math.min(...gaps));
  return place < 0 ? values.indexOf(usual) : place;
}

function pointsIn(text) {
  const numbers = (text ?? "").split("_").map(parseFloat);
  const whole = numbers.length % 2 === 0 && numbers.every(Number.isFinite);
  return whole ? numbers.flatMap((x, at) => (at % 2 ? [] : [[x, numbers[at + 1]]])) : [];
}

function open() {
  const query = new URLSearchParams(location.hash.slice(1));
  const at = Math.max(site.pages.findIndex(({ name }) => name === query.get("lesson")), 0);
  const { texts, controls, drawn } = (page = site.pages[at]);
  document.querySelectorAll("nav a").forEach((link, index) => (link.ariaCurrent = index === at || null));
  for (const part of TEXTS) byId(part).innerHTML = texts[part] ?? "";
  document.querySelectorAll("details").forEach((fold) => (fold.open = false));
  Object.assign(document.querySelector("main"), { hidden: !drawn, className: texts.predict ? "lesson" : "scene" });
  byId("stage").classList.add("empty");
  const next = site.pages[at + 1];
  if (next) Object.assign(byId("next"), { href: `#lesson=${next.name}`, textContent: `Next: ${next.tab}` });
  places = controls.map((control) => placeOf(query.get(control.name), control));
  hidden = new Set(query.getAll("hide"));
  const answer = query.getAll("answer").map(pointsIn).filter((line) => line.length > 1);
  attempt = { answer, spent: pointsIn(query.get("spent")), revealed: query.has("revealed") && answer.length > 0 };
  byId("controls").replaceChildren();
  controls.forEach(addControl);
  if (texts.methods) addMethods(texts.methods);
  byId("guesses").replaceChildren();
  texts.guesses?.forEach(([title], index) => button(byId("guesses"), title, () => ((guesses[page.name] = index), showGuess())));
  showGuess();
  draw();
}

for (const { name, tab } of site.pages.length > 1 ? site.pages : []) {
  Object.assign(element("a", "", document.querySelector("nav")), { href: `#lesson=${name}`, textContent: tab });
}
addEventListener("hashchange", () => (open(), byId("question").focus(), scrollTo(0, 0)));
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
open();
