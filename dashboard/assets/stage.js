// Controls, and pictures that follow them. The pictures come from dashboard/live.py. A control that is
// let go also tells Streamlit, which puts it in the address and sends the link back.
import { component, reporter } from "./component.js";
import { controlPanel, withChanges } from "./controls.js";
import { framePlayer } from "./frames.js";

const REPORT_MILLISECONDS = 200;
const STEP_MILLISECONDS = 450; // between the moves of one offer

export default component("pu-stage", (root) => {
  const send = reporter();
  const showControls = controlPanel(root, (changes, moving) => (player.reveal(), move(changes, moving)));
  const player = framePlayer(root, load, { offer: play, click: (place) => send(streamlit, place), loop: drawRegion });
  let given, streamlit, ticket, ink, holder;
  let [sent, held] = [[], {}]; // the moves that Streamlit has yet to handle, and the one that goes on
  let [turn, moves] = [0, 0];

  const settledLink = () => sent.reduce((link, { changes }) => withChanges(link, changes), new URLSearchParams(given.link));

  async function load(link, asked) {
    turn = Math.max(Date.now(), turn + 1);
    const body = withChanges(link, { ...asked, ticket, turn });
    const response = await fetch(new URL("live-frame", window.pucoreBase), { method: "POST", body });
    if (!root.isConnected || response.status === 204) return;
    if (response.status >= 500) throw new TypeError(); // a proxy found no server
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  function show(moving) {
    const link = withChanges(settledLink(), held);
    link.sort();
    showControls(given.controls, link);
    root.toggleAttribute("data-ahead", sent.length + Object.keys(held).length > 0);
    player.root.hidden = !given.framed;
    link.delete("preset"); // only the server can apply one
    return given.framed ? player.follow(String(link), moving) : player.clear();
  }

  function report() {
    for (const each of sent) each.time ??= send(streamlit, String(withChanges("", each.changes)));
  }

  // After a release in mid-motion a rerun would slow the pictures down. So Streamlit is then told a
  // little later, or at the next press.
  function reportSoon() {
    const signal = AbortSignal.timeout(REPORT_MILLISECONDS);
    for (const press of ["pointerdown", "keydown"]) addEventListener(press, report, { capture: true, signal });
    signal.onabort = report;
  }

  function move(changes, moving) {
    const inMotion = holder && player.root.querySelector(".pu-section.pu-behind:not([hidden])");
    moves += 1;
    [held, holder] = [moving ? changes : {}, moving];
    if (!moving) sent.push({ changes }), inMotion ? reportSoon() : report();
    return show(moving);
  }

  // Only the last of an offer's moves goes into the address. Any other move ends the film.
  async function play(steps) {
    const mine = ++moves;
    for (const changes of matchMedia("(prefers-reduced-motion)").matches ? [] : steps.slice(0, -1)) {
      held = changes;
      await Promise.all([show(), new Promise((done) => setTimeout(done, STEP_MILLISECONDS))]);
      if (mine !== moves) return;
    }
    if (Object.keys(steps.at(-1)).length) move(steps.at(-1));
  }

  function drawRegion(corners, moving) {
    const regions = settledLink().getAll("regions").filter((text) => text !== "none");
    if (corners.length < 3) return ([held, holder] = [{}, false]), show();
    move({ strategy: "drawn", regions: [...regions, corners.flat().join("_")] }, moving && "regions");
  }

  return (data, args) => {
    const isNew = data.ticket !== ticket;
    // A link that comes from elsewhere, such as the Back button, ends a film.
    if (!holder && data.link !== given?.link && data.handled === given?.handled) [held, moves] = [{}, moves + 1];
    [given, streamlit, ticket] = [data, args, data.ticket];
    sent = sent.filter(({ time }) => !(time <= data.handled));
    if (isNew) {
      player.clear();
      sent = sent.map(({ changes }) => ({ changes })); // a restarted server has missed them
      report();
    }
    player.root.classList.toggle("pu-clickable", data.clickable);
    show(holder);
    const { color } = getComputedStyle(root);
    if (color !== (ink ?? color)) player.repaint(); // the theme has changed
    ink = color;
  };
});
