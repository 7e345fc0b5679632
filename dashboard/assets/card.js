// The checking card. It holds the next rows, so an answer shows the next one at once, and it ties
// each verdict to the key of the row on the screen. The other half is views/your_data/card.py.
import { component, element } from "./component.js";
import { outboxOf, randomHex, store, stored } from "./outbox.js";

const ANSWERS = { y: "yes", n: "no", u: "unsure" };
const NAME = "pucore/reviewer";
const RENAMED = "pucore/renamed"; // the name that was suggested, and the one typed in its place
const GUEST = /^Guest [0-9a-f]{4}$/;
const RETRY_MS = 2500;
const PAUSE_MS = 500; // after so long without a verdict, the count beside the card is updated
const DOUBLE_CLICK_MS = 200;
const SHORT_CELL = 40;

const FRAME = `
  <div class="pu-check-top">
    <div class="pu-progress"><span></span><progress></progress></div>
    <label>Checking as <input class="pu-name" maxlength="60" autocomplete="name"></label>
  </div>
  <p class="pu-question" aria-live="polite"></p>
  <div class="pu-answers">
    <button data-press="y">Yes <kbd>Y</kbd></button>
    <button data-press="n">No <kbd>N</kbd></button>
    <button data-press="u">Unsure <kbd>U</kbd></button>
    <button data-press="z" class="pu-quiet">Undo <kbd>Z</kbd></button>
    <button data-press="escape" class="pu-quiet">Leave it <kbd>Esc</kbd></button>
    <span class="pu-saving" role="status"></span>
  </div>
  <p class="pu-trouble" role="alert"></p>
  <input class="pu-comment" maxlength="2000" aria-label="Note" placeholder="A note on this row, saved with your answer">
  <dl class="pu-row"></dl>
  <details class="pu-earlier">
    <summary>Your earlier verdicts</summary>
    <input type="search" aria-label="Search your verdicts" placeholder="A row's number, an answer, or any text">
    <div></div>
  </details>`;

// A server that has restarted ignores the card until the whole page has run again. Streamlit runs
// it when the browser's history moves, which must not cut short a run that is merely slow.
const isIdle = () => document.querySelector(".stApp")?.dataset.testScriptState !== "running";
const rerunPage = () => dispatchEvent(new PopStateEvent("popstate"));

const number = (value) => value.toLocaleString("en-US");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// A review has one card for as long as the tab lives. Should Streamlit rebuild the card's place, the
// card moves there with its row, its note and its focus.
const cards = new Map();

export default component("", (place) => (news, args) => {
  if (!cards.has(news.review)) cards.set(news.review, makeCard());
  cards.get(news.review)(place, news, args);
});

function makeCard() {
  const root = Object.assign(document.createElement("div"), { className: "pu-check", innerHTML: FRAME });
  const part = (selector) => root.querySelector(selector);
  const [name, note, search] = [".pu-name", ".pu-comment", "[type=search]"].map(part);
  const cells = new Map(); // by key: the row's number, its cells and any picture
  let data, streamlit, outbox, reviewer, timer;
  let shown; // the key of the row on the screen, which only the reviewer's own action replaces
  let writing; // the field that the reviewer has entered and not left, even if it has lost the focus
  let noteAsShown = ""; // a note that differs from this is a draft, which keeps its row on the screen
  let correcting = false;
  let reopened = []; // rows whose verdict was undone, which come before the queue
  let trail = []; // for Undo: each answered row, with the verdict that it had before
  let turn, introduced; // the last report's name, and the first one's for this reviewer
  let ready = false; // whether the server's rows are this reviewer's
  let uncounted = false; // whether the count beside the card lacks a saved verdict
  let renamed = []; // as under RENAMED, for a browser that stores nothing
  let notice = "";
  let lastClick = 0;
  let unsavedSince;

  // This reviewer's latest verdicts, the newest first: the unsaved ones over the server's.
  function mine() {
    const unsaved = outbox.unsaved.filter((verdict) => verdict.reviewer === reviewer).reverse();
    const saved = ready ? [...data.recent, ...data.found] : [];
    const latest = new Map();
    for (const [key, answer, note] of [...unsaved.map((v) => [v.key, v.answer, v.note]), ...saved]) {
      if (!latest.has(key)) latest.set(key, { key, answer, note });
    }
    return latest;
  }

  function report(paused = false) {
    clearTimeout(timer);
    if (!root.isConnected) return;
    turn = `${introduced}/${randomHex(4)}`;
    const near = [shown, ...(data.queue ?? []), ...mine().keys()].filter(Number.isInteger);
    const [formerly, now] = stored(RENAMED)[""] ?? renamed;
    streamlit.setTriggerValue("report", {
      turn, reviewer, paused,
      formerly: now === reviewer ? formerly : null,
      verdicts: outbox.unsaved,
      has: near.filter((key) => cells.has(key)),
      wants: near.filter((key) => !cells.has(key)),
      search: search.value.trim(),
    });
    timer = setTimeout(() => root.isConnected && retry(paused), RETRY_MS);
  }

  function retry(paused) {
    const idle = isIdle();
    report(paused);
    if (idle) rerunPage();
    render();
  }

  function give(key, answer, text) {
    outbox.add({ key, reviewer, answer, note: text, first: !mine().get(key)?.answer });
    unsavedSince ??= Date.now();
  }

  function show(key, again = false) {
    [shown, correcting] = [key, again];
    note.value = noteAsShown = mine().get(key)?.note ?? "";
  }

  function advance() {
    const answered = mine();
    reopened = reopened.filter((key) => !answered.get(key)?.answer);
    show([...reopened, ...(ready ? data.queue : [])].find((key) => !answered.get(key)?.answer));
  }

  function press(pressed) {
    if (pressed in ANSWERS && cells.has(shown)) {
      trail.push({ answer: "", note: "", ...mine().get(shown), key: shown });
      give(shown, ANSWERS[pressed], note.value.trim());
      advance();
    } else if (pressed === "z") {
      const last = [...mine().values()].find(({ answer }) => answer);
      const before = trail.pop() ?? (last && { ...last, answer: "" });
      if (!before) return;
      const typed = before.answer ? before.note : (mine().get(before.key)?.note ?? "");
      give(before.key, before.answer, typed);
      if (!before.answer) reopened.unshift(before.key);
      show(before.key, Boolean(before.answer));
    } else if (pressed === "escape" && correcting) {
      advance();
    } else {
      return;
    }
    notice = "";
    render();
    report();
  }

  function render() {
    const answered = mine();
    const row = cells.get(shown);
    const here = (key) => answered.get(key)?.answer;
    const queue = ready ? data.queue : [];
    const ahead = queue.filter(here).length - reopened.filter((key) => !queue.includes(key)).length;
    const [done, total] = [data.done + ahead, data.done + data.left];
    const left = total - done;
    root.dataset.state = row ? "row" : !ready || shown || left > 0 ? "loading" : done ? "done" : "empty";
    root.dataset.correcting = correcting;
    root.dataset.unsaved = outbox.unsaved.length;

    const advice = data.chosen?.includes(shown) ? " It is a top row, and no random sample." : "";
    const outOf = data.finding ? "" : ` of ${number(total || 0)}`;
    part(".pu-progress span").textContent = left > 0 ? `Check ${number(done + 1)}${outOf}.${advice}` : "";
    Object.assign(part("progress"), { max: total || 1, value: done || 0, hidden: data.finding || !(left > 0) });
    const [first, rest] = question(row, here(shown));
    part(".pu-question").replaceChildren(Object.assign(document.createElement("strong"), { textContent: first }), rest);
    part("[data-press=z]").disabled = !trail.length && ![...answered.keys()].some(here);

    const unsaved = outbox.unsaved.length;
    if (!unsaved) unsavedSince = undefined;
    const late = Date.now() - unsavedSince > RETRY_MS;
    const unkept = !data.onDisk && outbox.atRisk;
    const lost = outbox.lacksCopy ? "Your verdicts are" : `${counted(outbox.unkept.size, "answer")} ${outbox.unkept.size === 1 ? "is" : "are"}`;
    const safe = data.onDisk ? "All saved" : unkept ? `${lost} not kept` : "All kept in this browser";
    root.dataset.unkept = unkept;
    part(".pu-saving").textContent = unsaved ? `${number(unsaved)} not yet saved` : done ? safe : "";
    const waits = outbox.atRisk ? "Keep this tab open" : "This browser keeps your verdicts, and sends them again";
    const cause = data.error || (late ? "The server is not answering." : "");
    const full = `${lost} not kept, since this browser's storage is full or turned off. Download the review file before you leave, and upload it to go on.`;
    part(".pu-trouble").textContent = cause ? `${cause} ${waits} until they are saved.` : unkept ? full : notice;

    renderRow(row);
    renderEarlier(answered);
  }

  function question(row, before) {
    if (row && correcting) return [`You said ${before} for row ${number(row.number)}.`, " Answer again to correct that, or its note."];
    if (row) return [`Is row ${number(row.number)} ${data.kind},`, ` like ${data.like}?`];
    if (root.dataset.state === "loading") return ["", "Fetching the next rows…"];
    if (data.forOthers) {
      return ["Your part is done.", ` A second opinion on ${counted(data.forOthers, "row")} must be someone else's: give them the link or a sheet, or let them type their name above.`];
    }
    if (root.dataset.state !== "done") return ["", ""];
    return data.finding ? ["", ""] : ["This round is done.", " Another one pools with it."];
  }

  function renderRow(row) {
    const list = part(".pu-row");
    const key = row ? String(shown) : "";
    if (list.dataset.key === key) return;
    Object.assign(list.dataset, { key, row: row?.number ?? "" });
    list.replaceChildren();
    if (row?.picture) {
      const look = { src: row.picture, alt: `The picture of row ${number(row.number)}` };
      Object.assign(element("img", "", element("div", "pu-long", list)), look);
    }
    row?.cells.forEach((cell, index) => {
      const entry = element("div", cell.length > SHORT_CELL ? "pu-long" : "", list);
      element("dt", "", entry).textContent = data.columns[index];
      Object.assign(element("dd", "", entry), { textContent: cell.trim() || "–", dir: "auto" });
    });
    if (row && data.moreColumns) {
      element("div", "pu-long pu-more", list).textContent = `The sheet has ${counted(data.moreColumns, "more column")}.`;
    }
    list.scrollTop = 0;
  }

  function renderEarlier(answered) {
    const found = search.value.trim() ? (data.found ?? []).map(([key]) => key) : [...answered.keys()];
    const verdicts = found.map((key) => answered.get(key)).filter((v) => v?.answer && cells.has(v.key));
    const fold = part(".pu-earlier");
    fold.hidden = !verdicts.length && !search.value;
    const list = part(".pu-earlier div");
    const content = JSON.stringify([verdicts, data.search]);
    if (!fold.open || list.content === content) return;
    list.content = content;
    list.replaceChildren();
    for (const { key, answer, note } of verdicts) {
      const line = element("button", "", list);
      const { number: row, cells: texts } = cells.get(key);
      element("span", "", line).textContent = `Row ${number(row)}`;
      element("strong", "", line).textContent = answer;
      element("span", "", line).textContent = [note && `“${note}”`, ...texts.slice(0, 8)].filter(Boolean).join(" · ");
      line.onclick = () => {
        show(key, true);
        render();
        line.blur();
        root.scrollIntoView({ block: "nearest" });
      };
    }
    if (!verdicts.length) list.textContent = data.search ? "None of your verdicts fits." : "";
  }

  function introduce(typed) {
    const keepsRow = takesName(typed.trim());
    name.value = reviewer = typed.trim() || reviewer;
    store(NAME, reviewer);
    [introduced, ready] = [randomHex(4), false];
    if (!keepsRow) {
      [trail, reopened] = [[], []];
      show(undefined);
    }
    report(data.secondOpinions); // the screen around the card depends on who may see the count
  }

  // The first name that someone types goes on the verdicts given under the suggested one. Any later
  // name is another person's, and so may this one be while second opinions wait for a colleague.
  function takesName(typed) {
    if (typed === (stored(RENAMED)[""] ?? renamed)[0]) store(RENAMED, (renamed = []));
    const suggested = GUEST.test(reviewer) || (reviewer === data.suggestedName && mine().size);
    if (!typed || typed === reviewer || !suggested) return false;
    const asked = `Did you, ${typed}, give the verdicts so far? If someone else did, press Cancel.`;
    if (data.forOthers && !confirm(asked)) return false;
    store(RENAMED, (renamed = [reviewer, typed]));
    return true;
  }

  // A key counts only if it was pressed for the row, once, while the row could be seen.
  function onKey(event) {
    if (!data || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && root.contains(event.target) && event.target.matches("button")) event.preventDefault();
    if (writing && ["Enter", "Escape"].includes(event.key)) {
      writing.blur();
      name.onchange(); // which the browser forgets if the card has moved
      writing = undefined;
    } else if (writing) {
      writing.focus({ preventScroll: true });
      if (document.activeElement === writing) return;
      // The field is off the page for a moment, and takes its letters all the same.
      if (event.key === "Backspace") writing.value = writing.value.slice(0, -1);
      else if (event.key.length === 1) writing.setRangeText(event.key, writing.selectionStart, writing.selectionEnd, "end");
      else return;
      event.preventDefault();
    } else if (!event.repeat && !event.target.closest?.("input, textarea, select, [contenteditable]")) {
      const { top, bottom, height } = (cells.has(shown) ? part(".pu-row") : root).getBoundingClientRect();
      const covered = document.querySelector("[role=dialog]");
      if (height && bottom > 0 && top < innerHeight && !covered) press(event.key.toLowerCase());
    }
  }

  // Another tab may have answered rows in the meantime.
  addEventListener("focus", () => ready && report());
  addEventListener("keydown", onKey);
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, ({ target }) => (writing = [name, note, search].find((field) => field === target)));
  }
  addEventListener("popstate", ({ isTrusted }) => isTrusted && (writing = undefined));
  addEventListener("pucore-storage", () => data && render());
  for (const button of root.querySelectorAll("[data-press]")) {
    button.onclick = ({ detail, timeStamp }) => {
      if (detail < 2 || timeStamp - lastClick > DOUBLE_CLICK_MS) press(button.dataset.press);
      lastClick = timeStamp;
      if (detail) button.blur(); // or Space, pressed to scroll, would answer the next row
    };
  }
  name.onchange = () => root.isConnected && name.value !== reviewer && (introduce(name.value), render());
  search.oninput = () => (report(), render());
  part(".pu-earlier").ontoggle = () => render();

  return (place, news, args) => {
    const moved = root.parentElement !== place;
    if (moved) {
      place.replaceChildren(root);
      writing?.focus({ preventScroll: true });
    }
    if (data && news.table !== data.table) {
      cells.clear();
      [shown, correcting, trail, reopened, part(".pu-row").dataset.key] = [undefined, false, [], [], "stale"];
    }
    // The menu of targets would otherwise keep the focus, and take the keys for its search.
    if (data && "target" in news && news.target !== data.target && !root.contains(document.activeElement)) document.activeElement.blur();
    const hadRows = data?.left > 0;
    [data, streamlit] = [{ recent: [], found: [], queue: [], ...data, ...news }, args];
    for (const [key, number, texts, picture] of news.rows ?? []) cells.set(key, { number, cells: texts, picture });
    if (!outbox) {
      outbox = outboxOf(data.review);
      introduce(stored(NAME)[""] || data.suggestedName || `Guest ${randomHex(2)}`);
    }
    const confirmed = outbox.confirm(data.saved, data.onDisk);
    if (confirmed) [unsavedSince, uncounted] = [Date.now(), true];
    const wasReady = ready;
    ready = Boolean(data.turn?.startsWith(introduced));
    // A server that has restarted knows no reviewer, and a card that was away has not reported.
    if ((wasReady && !ready) || (moved && wasReady)) report();
    if (hadRows && !data.left && !outbox.unsaved.length) reopened = []; // the round was ended
    const noting = shown !== undefined && (writing === note || note.value !== noteAsShown);
    if (ready && !data.left && !outbox.unsaved.length && !correcting && !reopened.length && !noting) show(undefined);
    const answeredElsewhere = !correcting && !noting && mine().get(shown)?.answer;
    const putOff = moved && !noting && !correcting && !data.queue.includes(shown);
    if (ready && (shown === undefined || answeredElsewhere || putOff)) advance();
    for (const key of news.answeredBefore ?? []) {
      trail = trail.filter((step) => step.key !== key);
      notice = `You had answered row ${number(cells.get(key).number)} in another tab. That verdict is kept; you can correct it under “Your earlier verdicts”.`;
    }
    if (data.turn === turn && !outbox.unsaved.length) {
      clearTimeout(timer);
      if (shown && !cells.has(shown)) report();
      else if (uncounted) timer = setTimeout(() => ((uncounted = false), report(true)), PAUSE_MS);
    }
    render();
  };
}
