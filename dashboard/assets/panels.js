// Pictures of the plane over one legend, updated in place. A click on one can go to Python.
import { pointerPlace } from "./canvas.js";
import { component, reporter } from "./component.js";
import { panelGrid } from "./panel_grid.js";

// The first few checks change the most, so they get the most time.
const frameMilliseconds = (index) => Math.max(900 * 0.8 ** index, 130);

export default component("pu-panels", (root) => {
  const showPanels = panelGrid(root);
  const send = reporter();
  let played;
  Object.assign(root, { role: "group", ariaLabel: "Pictures", tabIndex: 0 });

  // Plays the frames that lead up to the panels. Any press skips to the end.
  async function play({ leadIn, legend, columns }) {
    const pressed = new AbortController();
    for (const name of ["pointerdown", "keydown"]) {
      addEventListener(name, () => pressed.abort(), { capture: true, signal: pressed.signal });
    }
    document.body.classList.add("pu-playing");
    for (const [index, frame] of leadIn.entries()) {
      if (pressed.signal.aborted) break;
      await showPanels({ ...frame, legend }, columns);
      await new Promise((done) => setTimeout(done, frameMilliseconds(index)));
    }
    pressed.abort();
    document.body.classList.remove("pu-playing");
  }

  return async (data, streamlit) => {
    root.classList.toggle("pu-clickable", data.clickable);
    root.onclick = (event) => {
      if (!data.clickable || event.detail > 1 || !event.target.matches("canvas")) return;
      send(streamlit, pointerPlace(event, event.target, data.panels[0].halfWidth));
    };
    const film = JSON.stringify(data.leadIn);
    if (data.leadIn.length && film !== played && !matchMedia("(prefers-reduced-motion)").matches) await play(data);
    played = film;
    await showPanels(data, data.columns);
    if (data.announce) {
      setTimeout(() => streamlit.setTriggerValue("drawn", true), 300); // once on the screen
    }
  };
});
