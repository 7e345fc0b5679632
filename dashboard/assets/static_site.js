// Runs an exported site. The address after # names the page, its controls and a student's answer.
import { challengeBoard } from "./challenge.js";
import { element } from "./component.js";
import { controlPanel, withChanges } from "./controls.js";
import { framePlayer } from "./frames.js";
import { button } from "./pad.js";

const byId = (id) => document.getElementById(id);
const TEXTS = ["question", "setup", "predict", "answer", "formula", "formula_note", "reading"];
const BLANK = { answer: [], spent: [], revealed: false, side: "labels" };
const [loading, guesses] = [{}, {}];
const showControls = controlPanel(byId("stage"), (changes) => (player.reveal(), change(withChanges(link, changes), BLANK)));
const player = framePlayer(byId("stage"), loadFrame, { paint });
const showChallenge = challengeBoard(byId("challenge"), (changed) => change(link, changed));
let page, link, attempt;

// How a link spells a control's value.
const spelled = (value) => String(typeof value === "boolean" ? Number(value) : value);

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function loadFrame() {
  const grid = page.controls.filter(({ kind }) => kind !== "checks");
  const number = grid.reduce((sum, { name, values }) => sum * values.length + values.map(spelled).indexOf(link.get(name)), 0);
  const name = `${page.name}-${number}`;
  return (loading[name] ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(unpacked(pucorePictures[name]));
    script.onerror = () => {
      delete loading[name];
      reject(new Error("The pictures did not load. Check the connection, and that the whole folder was copied."));
    };
    script.src = `${site.folder}/${name}.js?${site.stamp}`;
  }));
}

// Shows the frame's challenge, if it has one, and leaves out the methods that are not ticked.
function paint(frame) {
  const methods = page.controls.find(({ name }) => name === "methods")?.values ?? [];
  const hidden = methods.filter((name) => !link.getAll("methods").includes(name)).flatMap((name) => [name, `${name}-paper`]);
  byId("hidden-methods").textContent = hidden.map((key) => `.pu-section:not([data-section=opening]) [data-key="${key}"] { display: none; }`).join("");
  byId("challenge").hidden = !frame.challenge;
  byId("hand-in").hidden = !attempt.revealed;
  if (frame.challenge) showChallenge(frame.challenge, attempt);
  return frame.challenge && !attempt.revealed ? { ...frame, sections: [] } : frame;
}

function show() {
  showControls(page.controls, link);
  if (page.drawn) player.follow(String(link), false, true);
}

function change(...state) {
  [link, attempt] = state;
  const { answer, spent, revealed, side } = attempt;
  const parts = { answer: answer.map((line) => line.flat().join("_")), spent: spent.length ? spent.flat().join("_") : [], revealed: revealed ? 1 : [], side: side === BLANK.side ? [] : side };
  history.replaceState(null, "", `#${withChanges(link, parts)}`);
  show();
}

function showGuess() {
  const chosen = guesses[page.name];
  [...byId("guesses").children].forEach((choice, index) => (choice.ariaPressed = index === chosen));
  byId("judgement").innerHTML = page.texts.guesses?.[chosen]?.[1] ?? "Choose your prediction first.";
  byId("answer").hidden = chosen === undefined;
}

// The nearest of a slider's values, or the choices of those names; failing that, the control's default.
function textsIn(query, { name, kind, values, default: usual }) {
  const text = { true: "1", false: "0" }[query.get(name)] ?? query.get(name);
  if (kind === "checks") return query.has(name) ? query.getAll(name) : usual.filter((value) => !query.getAll("hide").includes(value));
  const gaps = values.map((value) => (kind === "slider" ? Math.abs(value - parseFloat(text)) : Number(spelled(value) !== text)));
  return spelled(values[gaps.indexOf(kind === "slider" ? Math.min(...gaps) : 0)] ?? usual);
}

function pointsIn(text) {
  const numbers = (text ?? "").split("_").map(parseFloat);
  const whole = numbers.length % 2 === 0 && numbers.every(Number.isFinite);
  return whole ? numbers.flatMap((x, at) => (at % 2 ? [] : [[x, numbers[at + 1]]])) : [];
}

function open() {
  const query = new URLSearchParams(location.hash.slice(1));
  const at = Math.max(site.pages.findIndex(({ name }) => name === query.get("lesson")), 0);
  const { name, texts, controls, drawn } = (page = site.pages[at]);
  document.querySelectorAll("nav a").forEach((tab, index) => (tab.ariaCurrent = index === at || null));
  document.querySelector("nav [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  for (const part of TEXTS) byId(part).innerHTML = texts[part] ?? "";
  document.querySelectorAll("details").forEach((fold) => (fold.open = false));
  document.querySelector("main").hidden = !drawn;
  document.body.className = texts.predict ? "lesson" : "scene";
  byId("challenge").hidden = byId("hand-in").hidden = true;
  player.clear();
  const next = site.pages[at + 1];
  if (next) Object.assign(byId("next"), { href: `#lesson=${next.name}`, textContent: `Next: ${next.tab}` });

  link = withChanges({ lesson: name }, Object.fromEntries(controls.map((control) => [control.name, textsIn(query, control)])));
  const answer = query.getAll("answer").map(pointsIn).filter((line) => line.length > 1);
  attempt = { answer, spent: pointsIn(query.get("spent")), revealed: query.has("revealed") && answer.length > 0, side: query.get("side") ?? BLANK.side };
  byId("guesses").replaceChildren();
  texts.guesses?.forEach(([title], index) => button(byId("guesses"), title, () => ((guesses[name] = index), showGuess())));
  showGuess();
  show();
}

for (const { name, tab } of site.pages.length > 1 ? site.pages : []) {
  Object.assign(element("a", "", document.querySelector("nav")), { href: `#lesson=${name}`, textContent: tab });
}
byId("again").onclick = () => change(link, BLANK);
addEventListener("hashchange", () => (open(), byId("question").focus(), scrollTo(0, 0)));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", player.repaint);
open();
