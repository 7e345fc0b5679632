// Keeps pictures in step with a setting: asks for its frame (see dashboard/frame.py), and paints it.
//
// During a drag, one request at a time asks for the section in sight, and the rest is dimmed. Once the
// hand rests, the whole frame follows, and then whatever was slow, one job at a time.
import { pointerPlace } from "./canvas.js";
import { element } from "./component.js";
import { button, pad } from "./pad.js";
import { panelGrid } from "./panel_grid.js";

const REST_MILLISECONDS = 120;
const LATE_MILLISECONDS = 400; // pictures that are behind for longer than this are dimmed
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

function setHtml(node, html) {
  if (node.written !== html) node.innerHTML = node.written = html;
}

function heightInSight(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0);
}

// `load(link, asked)` gives a frame, or nothing if a newer request has overtaken it. `on` may have:
// `offer(moves)`, `click(place)`, `loop(corners, moving)`, and `paint(frame)`, which gives the frame to paint.
export function framePlayer(parent, load, on = {}) {
  const root = Object.assign(element("div", "pu-frames", parent), { ariaBusy: "true" });
  const notice = Object.assign(element("p", "pu-notice", root), { role: "alert" });
  const offers = element("div", "pu-offers pu-toolbar", root);
  const sentence = Object.assign(element("p", "pu-sentence", root), { ariaLive: "polite" });
  const sections = new Map();
  let [turn, newest, width] = [0, { turn: 0 }, 0];
  let wanted, following, settling, dragRequest, lateness, offered;
  let painting = Promise.resolve();

  function addPen(card, key) {
    if (key !== "drawing") return;
    const sheet = pad(null, "The points, to draw regions on", on.loop, { picture: card, onDraw: (corners) => on.loop(corners, true) });
    sheet.styleStroke({ stroke: "#009e73", "stroke-width": 2, "vector-effect": "non-scaling-stroke" });
    card.onPaint = sheet.fit;
  }

  function sectionFor(key) {
    if (!sections.has(key)) {
      const box = element("section", "pu-section", root);
      box.dataset.section = key;
      sections.set(key, { box, head: element("div", "", box), show: panelGrid(element("div", "pu-panels", box), addPen) });
    }
    return sections.get(key);
  }

  // A button keeps its element, and so the focus. It does nothing while its frame is out of date.
  function showOffers(list) {
    offered = list;
    const focused = [...offers.children].indexOf(document.activeElement);
    const old = new Map([...offers.children].map((node) => [node.textContent, node]));
    const nodes = list.map(({ label, moves, href, primary }) => {
      const node = old.get(label) ?? element(href ? "a" : moves.length ? "button" : "span", primary ? "pu-primary" : "", offers);
      const onclick = () => newest.link === wanted && offered === list && on.offer(moves);
      old.delete(label);
      return Object.assign(node, { textContent: label }, href ? { href, target: "_blank" } : moves.length && { onclick });
    });
    old.forEach((node) => node.remove());
    nodes.forEach((node, at) => offers.children[at] === node || offers.insertBefore(node, offers.children[at]));
    if (focused >= 0 && !offers.contains(document.activeElement)) {
      const buttons = nodes.filter((node) => node.onclick);
      (buttons.includes(nodes[focused]) ? nodes[focused] : buttons.at(-1))?.focus({ preventScroll: true });
    }
  }

  async function paintNewest() {
    const { link, whole, frame: given } = newest;
    const frame = on.paint?.(given) ?? given;
    const keys = frame.sections.map(({ key }) => key);
    for (const [key, { box }] of sections) {
      if (whole) box.hidden = !keys.includes(key);
      if (!keys.includes(key)) box.classList.add("pu-behind");
    }
    await Promise.all(frame.sections.map(async (section, at) => {
      const { box, head, show } = sectionFor(section.key);
      if (whole) box.style.order = at;
      await show(section);
      setHtml(head, section.html);
      box.classList.remove("pu-behind");
    }));
    setHtml(sentence, frame.sentence);
    if (whole) showOffers(frame.offers);
    offers.classList.toggle("pu-behind", !whole);
    root.dataset.frames = Number(root.dataset.frames ?? 0) + 1;
    root.dataset.link = link;
    root.classList.remove("pu-late", "pu-empty");
    lateness = clearTimeout(lateness);
    if (link !== wanted) watchLateness();
  }

  function watchLateness() {
    lateness ??= setTimeout(() => root.classList.add("pu-late"), LATE_MILLISECONDS);
  }

  // Painting never overlaps, and skips a frame that a newer one has overtaken.
  function repaint() {
    const shown = newest;
    return (painting = painting.catch(console.error).then(() => shown === newest && shown.frame && paintNewest()));
  }

  async function request(mine, link, asked) {
    const frame = await load(link, asked);
    if (!frame || mine < newest.turn) return;
    if (frame.error) throw new Error(frame.error);
    newest = { turn: mine, link, frame, whole: !asked.moving };
    repaint();
    return frame;
  }

  async function catchUp(mine, link, moving) {
    if (moving) {
      const rest = pause(REST_MILLISECONDS);
      await dragRequest?.catch(() => {});
      if (mine !== turn) return;
      const seen = [...sections].sort(([, one], [, other]) => heightInSight(other.box) - heightInSight(one.box));
      const section = (moving !== "regions" && seen[0]?.[0]) || "";
      await Promise.all([(dragRequest = request(mine, link, { moving, section })), rest]);
    }
    for (let asked = {}; mine === turn; asked = { slow: 1 }) {
      settling = mine;
      if (!(await request(mine, link, asked))?.waiting) return;
      await painting; // the first slow job loads torch, and must not hold up the first picture
    }
  }

  // Shows the frame of a link. The promise ends when all of it is painted, or a newer one is wanted.
  function follow(link, moving, again = false) {
    if (link === wanted && !again && (moving || settling === turn)) return following;
    const mine = ++turn;
    [wanted, root.ariaBusy] = [link, "true"];
    notice.replaceChildren();
    watchLateness();
    return (following = catchUp(mine, link, moving).then(() => painting).then(
      () => mine === turn && (root.ariaBusy = "false"),
      (error) => {
        if (mine !== turn) return;
        root.ariaBusy = "false";
        root.classList.add("pu-late");
        notice.append(error instanceof TypeError ? "The pictures did not load. Check the connection." : error.message, " ");
        button(notice, "Try again", () => follow(wanted, false, true));
      },
    ));
  }

  // A control can be used while its pictures are scrolled away, above all on a phone.
  function reveal() {
    const leads = ["opening", "lesson"].some((key) => sections.get(key)?.box.hidden === false);
    if (leads && heightInSight(root) < 0.45 * Math.min(root.offsetHeight, innerHeight)) root.scrollIntoView();
  }

  // Hides the pictures until the next frame, and drops any that is on its way.
  function clear() {
    [wanted, newest, root.ariaBusy] = [undefined, { turn: ++turn }, "false"];
    notice.replaceChildren();
    root.classList.add("pu-empty");
  }

  root.onclick = (event) => {
    if (event.detail > 1 || !event.target.matches(".pu-clickable .pu-of-points canvas")) return;
    on.click(pointerPlace(event, event.target, Number(event.target.dataset.halfWidth)));
  };
  new ResizeObserver(() => root.clientWidth !== width && ((width = root.clientWidth), repaint())).observe(root);
  return { root, follow, repaint, reveal, clear };
}
