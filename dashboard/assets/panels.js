// Pictures of the plane over one legend, updated in place. A click on one can go to Python.
import { cardGrid, legend } from "./cards.js";
import { component, reporter } from "./drawing.js";

// The first few checks change the most, so they get the most time.
const frameMilliseconds = (index) => Math.max(900 * 0.8 ** index, 130);

export default component("pu-panels", (root) => {
  const showCards = cardGrid(root);
  const showLegend = legend(root);
  const send = reporter();
  let played;
  Object.assign(root, { role: "group", ariaLabel: "Pictures", tabIndex: 0 });

  // Any press skips to the end.
  async function play({ leadIn, sources, columns }) {
    const pressed = new AbortController();
    for (const name of ["pointerdown", "keydown"]) {
      addEventListener(name, () => pressed.abort(), { capture: true, signal: pressed.signal });
    }
    document.body.classList.add("pu-playing");
    for (const [index, frame] of leadIn.entries()) {
      if (pressed.signal.aborted) break;
      await showCards(frame, sources, columns);
      await new Promise((done) => setTimeout(done, frameMilliseconds(index)));
    }
    pressed.abort();
    document.body.classList.remove("pu-playing");
  }

  return async (data, streamlit) => {
    root.classList.toggle("pu-clickable", data.clickable);
    root.onclick = ({ target, offsetX, offsetY, detail }) => {
      if (!data.clickable || detail > 1 || !target.matches("canvas")) return;
      const scale = (2 * data.panels[0].halfWidth) / target.clientWidth;
      const [x1, x2] = [offsetX - target.clientWidth / 2, target.clientHeight / 2 - offsetY];
      send(streamlit, [scale * x1, scale * x2]);
    };
    showLegend(data.legend);
    const film = JSON.stringify(data.leadIn);
    if (data.leadIn.length && film !== played && !matchMedia("(prefers-reduced-motion)").matches) await play(data);
    played = film;
    await showCards(data.panels, data.sources, data.columns);
    if (data.announce) {
      setTimeout(() => streamlit.setTriggerValue("drawn", true), 300); // once on the screen
    }
  };
});
