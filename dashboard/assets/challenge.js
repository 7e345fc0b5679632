// Be the learner: a student draws a boundary, may check points, and is scored beside the methods.
//
// It runs in the browser alone, so that it works on a static site too. An attempt has the drawn
// lines (`answer`), the checked places (`spent`), whether the truth is `revealed`, and the `side`
// that is positive. That is "inside" or "outside" the lines once the student has chosen. Until then
// it is guessed from their "checks", or from the "labels" alone if the attempt names no side.
import { legend } from "./canvas.js";
import { element } from "./component.js";
import { KEYS, button, distance, pad, pathOf, shape } from "./pad.js";

const FAR = 100;
const MOST_LINES = 8;
const MOST_CORNERS = 400;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const length = (line) => line.slice(1).reduce((sum, point, at) => sum + distance(point, line[at]), 0);

const isChosen = (side) => side === "inside" || side === "outside";
const sideName = (inside) => (inside ? "inside" : "outside");
const isLoop = (line) => distance(line[0], line.at(-1)) < 0.25 * length(line);

// Adds a stroke to the lines. It continues an open line if their ends are closer than `near`.
function continued(lines, stroke, near) {
  for (const [at, line] of isLoop(stroke) ? [] : lines.entries()) {
    const ways = [line, line.toReversed()].flatMap((one) => [[one, stroke], [one, stroke.toReversed()]]);
    const meeting = !isLoop(line) && ways.find(([one, other]) => distance(one.at(-1), other[0]) < near);
    if (meeting) return lines.with(at, meeting.flat());
  }
  return [...lines, stroke];
}

// The area on one side of a line. An open line is extended at both ends, and closed far outside
// the picture.
function polygon(line) {
  if (isLoop(line)) return line;
  const onward = ([end, ...rest]) => {
    const back = rest.find((point) => distance(point, end) > 0.1 * length(line)) ?? rest.at(-1);
    return end.map((x, axis) => x + (FAR * (x - back[axis])) / distance(end, back));
  };
  const [first, last] = [onward(line), onward(line.toReversed())];
  const [from, to] = [last, first].map(([x, y]) => Math.atan2(y, x));
  const around = Array.from({ length: 17 }, (_, step) => from + ((to - from) * step) / 16);
  return [first, ...line, last, ...around.map((angle) => [2 * FAR * Math.cos(angle), 2 * FAR * Math.sin(angle)])];
}

// Crossing any line changes the class. The side that most of the `examples` [x, y, class] speak
// for is the positive one, and if they tie, the side that is richer in labels.
function classifier({ answer, side }, points, examples) {
  const outline = answer.map((line) => `M${polygon(line).join("L")}z`).join("");
  const [context, path] = [new OffscreenCanvas(1, 1).getContext("2d"), new Path2D()];
  path.addPath(new Path2D(outline), new DOMMatrix().scale(1000)); // a canvas rounds to its pixels
  const inside = ([x, y]) => context.isPointInPath(path, 1000 * x, 1000 * y, "evenodd");
  const richness = (side) => {
    const there = points.filter((point) => inside(point) === side);
    return there.filter(([, , , status]) => status === 1).length / (there.length || 1);
  };
  const votes = examples.reduce((sum, point) => sum + (inside(point) === (point[2] === 1) ? 1 : -1), 0);
  const positiveSide = isChosen(side) ? side === "inside" : (votes || richness(true) - richness(false)) >= 0;
  return { outline, positiveSide, calls: (point) => inside(point) === positiveSide };
}

// Returns `show(challenge, attempt)`. `onChange` gets each new attempt.
export function challengeBoard(root, onChange) {
  const left = element("div", "", root);
  const sheet = pad(left, "The labels, to draw a boundary on", onStroke);
  const showLegend = legend(left);
  const side = element("div", "", root);
  const status = Object.assign(element("p", "", side), { role: "status" });
  const tools = element("div", "pu-toolbar", side);
  const undo = button(tools, "Undo the last line", () => changeLines(attempt.answer.slice(0, -1)));
  const swap = button(tools, "Swap the sides", () => change({ side: sideName(!rule.positiveSide) }));
  const reveal = button(tools, "Show the truth", () => (change({ revealed: true }), sheet.root.focus()));
  const aside = element("p", "pu-aside", side);
  const scores = element("table", "pu-bars pu-ranks", side);
  reveal.className = "pu-primary";
  let given, attempt, rule, refusal;

  const nearest = (place) => given.points.reduce((a, b) => (distance(a, place) <= distance(b, place) ? a : b));
  const say = (words) => void (status.textContent = words);
  // A refusal stays while the server echoes an earlier change, and ends with the next change.
  const progress = () => `${attempt.answer.length} ${attempt.spent.length} ${given.budget}`;
  const refuse = (words) => say((refusal = { words, at: progress() }).words);

  function change(changes) {
    [attempt, refusal] = [{ ...attempt, ...changes }, undefined];
    onChange(attempt);
    draw();
  }

  // A student's choice outlasts a change of the lines: most points keep the class that they had.
  function changeLines(answer) {
    if (!answer.length || !isChosen(attempt.side)) return change({ answer, side: "checks" });
    const called = given.points.map((point) => [point[0], point[1], +rule.calls(point)]);
    change({ answer, side: sideName(classifier({ answer }, given.points, called).positiveSide) });
  }

  function onStroke(line) {
    if (attempt.revealed) return;
    if (length(line) > 2 * given.reach) { // anything shorter is a tap that slipped
      const answer = continued(attempt.answer, line, 2 * given.reach);
      if (answer.at(-1) === line && length(line) < 4 * given.reach) return refuse("Draw a longer line, or tap a grey point.");
      const fits = answer.length <= MOST_LINES && answer.flat().length <= MOST_CORNERS;
      return fits ? changeLines(answer) : refuse("There is no room for that line. Undo one first.");
    }
    const point = nearest(line[0]);
    if (attempt.spent.length >= given.budget) return refuse("You have no checks left. Drag to draw a line.");
    if (distance(point, line[0]) > given.reach) return refuse("There is no point there. Tap a grey one to check it.");
    if (point[3] || attempt.spent.some((place) => nearest(place) === point)) {
      return refuse("That point's class is known already. Tap a grey one to check it.");
    }
    change({ spent: [...attempt.spent, point.slice(0, 2)], side: isChosen(attempt.side) ? attempt.side : "checks" });
  }

  function drawSides({ outline, positiveSide }, ink) {
    const all = `M-999,-999h1998v1998h-1998z`;
    const wash = { "fill-rule": "evenodd", opacity: 0.14 };
    shape(sheet.layer, "path", { d: outline, fill: given.colors[+positiveSide], ...wash });
    shape(sheet.layer, "path", { d: all + outline, fill: given.colors[+!positiveSide], ...wash });
    shape(sheet.layer, "path", { d: outline, ...ink });
  }

  function drawScores(yours) {
    const rows = [["You", yours], ...given.rivals].sort((a, b) => b[1] - a[1]);
    for (const [title, accuracy] of [given.best, ...rows]) {
      const row = scores.insertRow();
      Object.assign(element("th", "", row), { scope: "row", textContent: title });
      const kind = title === "You" ? "pu-measured" : title === given.best[0] ? "pu-truth" : "";
      element("i", kind, element("div", "", row.insertCell())).style.width = percent(accuracy);
      row.insertCell().textContent = percent(accuracy);
    }
    const tied = given.rivals.filter(([, accuracy]) => percent(accuracy) === percent(yours));
    const beaten = given.rivals.filter((rival) => rival[1] < yours && !tied.includes(rival)).length;
    const ties = tied.length ? `, and ties with ${tied.length}` : "";
    say(`You get ${percent(yours)} of ${given.test.length.toLocaleString("en")} unseen points right, which beats ${beaten} of ${given.rivals.length} method${given.rivals.length === 1 ? "" : "s"}${ties}.`);
  }

  function draw() {
    const { answer, spent, revealed } = attempt;
    const view = given.views[revealed ? "both" : "seen"];
    const { halfWidth } = view.panels[0];
    const ink = { stroke: "currentColor", "stroke-width": halfWidth / 110 };
    const checked = spent.map(nearest);
    rule = answer.length && classifier(attempt, given.points, attempt.side === "checks" ? checked : []);
    sheet.show(view.panels[0]);
    sheet.styleStroke(ink);
    sheet.layer.replaceChildren();
    scores.replaceChildren();
    if (rule) drawSides(rule, ink);
    for (const [x, y, positive] of checked) {
      const look = { fill: given.marks[positive].color, "font-size": halfWidth / 9, class: "pu-mark" };
      shape(sheet.layer, "text", { transform: `translate(${x} ${y}) scale(1 -1)`, ...look }).textContent = positive ? "★" : "✖";
    }
    const marks = given.marks.filter((mark, positive) => checked.some((point) => point[2] === positive));
    showLegend([...view.legend, ...marks.filter(({ label }) => !view.legend.some((style) => style.label === label))]);
    tools.hidden = revealed;
    undo.disabled = swap.disabled = reveal.disabled = !rule;
    if (revealed) {
      aside.textContent = spent.length ? `You checked ${spent.length} of the points. The methods did not see those checks.` : "";
      return drawScores(given.test.filter((point) => rule.calls(point) === (point[2] === 1)).length / given.test.length);
    }
    const checks = given.budget ? ` Tap a grey point to check its class: ${given.budget - spent.length} of ${given.budget} checks left.` : "";
    say(refusal?.at === progress() ? refusal.words : `Drag a line across the picture, or loops around the positives.${checks}`);
    aside.textContent = `A line goes straight on beyond its ends, and crossing it changes the class. The blue side counts as positive. It is guessed from your checks and the labels, until you swap the sides. ${KEYS} Press Space twice to check a point.`;
  }

  return (challenge, { answer, spent, revealed, side = "labels" }) => {
    given = challenge;
    answer = answer.filter((line) => length(line) > 0);
    attempt = { answer, spent: spent.slice(0, given.budget), revealed: revealed && answer.length > 0, side };
    draw();
  };
}
