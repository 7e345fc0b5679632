// Runs the exported lessons. The address after # names the lesson and its controls.
import { cardGrid, legend } from "./cards.js";
import { element, recolor } from "./drawing.js";

const byId = (id) => document.getElementById(id);
const showCards = cardGrid(byId("panels"));
const showLegend = legend(byId("panels"));
const loading = {};
let number, places;
let queue = Promise.resolve();

function picturesOf(lesson) {
  return (loading[lesson] ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(pucoreLessons[lesson]);
    script.onerror = () => reject(new Error(`${script.src} is missing. Copy the whole folder.`));
    script.src = `pucore-lesson-${lesson}.js`;
  }));
}

function draw() {
  const [lesson, wanted] = [number, places];
  if (!course.lessons[lesson]) return;
  const paintNow = async () => {
    const { pictures, sources } = await picturesOf(lesson);
    if (lesson !== number || wanted !== places) return;
    const { controls } = course.lessons[lesson];
    const at = wanted.reduce((sum, place, index) => sum * controls[index].values.length + place, 0);
    const ink = getComputedStyle(document.body).getPropertyValue("--st-text-color").trim();
    const picture = recolor(structuredClone(pictures[at]), new Map([[course.ink, ink]]));
    await showCards(picture.panels, sources, 3);
    showLegend(picture.legend);
    byId("charts").innerHTML = picture.charts;
    byId("sentence").innerHTML = picture.sentence;
  };
  queue = queue.then(paintNow).catch((error) => (byId("sentence").textContent = error.message));
}

function move(index, place) {
  places = places.with(index, place);
  const { controls } = course.lessons[number];
  const pairs = controls.map(({ name, values }, at) => [name, values[places[at]]]);
  history.replaceState(null, "", `#${new URLSearchParams([["lesson", number], ...pairs])}`);
  draw();
}

function addControl({ name, label, values, titles }, index) {
  const group = element("fieldset", "", byId("controls"));
  element("legend", "", group).textContent = label;
  const input = (settings) => Object.assign(element("input", "", element("label", "", group)), settings);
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

function open() {
  const query = new URLSearchParams(location.hash.slice(1));
  const at = Math.max(course.contents.findIndex(([name]) => name === query.get("lesson")), 0);
  number = course.contents[at][0];
  const lesson = course.lessons[number];
  document.querySelectorAll("nav a").forEach((link, index) => (link.ariaCurrent = index === at || null));
  document.querySelector("h1").innerHTML = lesson?.question ?? "The methods";
  [byId("lesson").hidden, byId("reference").hidden] = [!lesson, Boolean(lesson)];
  if (!lesson) return;
  for (const part of ["setup", "predict", "answer", "formula", "formula_note"]) {
    byId(part).innerHTML = lesson[part];
  }
  document.querySelectorAll("details").forEach((fold) => (fold.open = false));
  const [next, title] = course.contents[at + 1];
  Object.assign(byId("next"), { href: `#lesson=${next}`, textContent: `Next: ${title}` });
  places = lesson.controls.map(({ name, values, first }) => {
    const place = values.map(String).indexOf(query.get(name));
    return place < 0 ? first : place;
  });
  byId("controls").replaceChildren();
  lesson.controls.forEach(addControl);
  draw();
}

for (const [name, textContent] of course.contents) {
  Object.assign(element("a", "", document.querySelector("nav")), { href: `#lesson=${name}`, textContent });
}
addEventListener("hashchange", () => (open(), document.querySelector("h1").focus(), scrollTo(0, 0)));
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
open();
