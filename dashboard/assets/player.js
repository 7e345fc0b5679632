// Plays a recorded fit: the cards and the mark on the likelihood curve move together.
import { component, element, loadPlotly, reporter } from "./component.js";
import { panelGrid } from "./panel_grid.js";

const PLAY_MILLISECONDS = 9000;
const LONGEST_FRAME = 600;

export default component("pu-player", (root) => {
  const bar = element("div", "pu-toolbar", root);
  const button = (text, onclick) =>
    Object.assign(element("button", "", bar), { textContent: text, onclick });
  const play = button("Play", () => (timer ? jump(frame) : start()));
  button("‹ Back", () => jump(frame - 1));
  button("Step ›", () => jump(frame + 1));
  const scrubber = element("input", "", bar);
  Object.assign(scrubber, { type: "range", min: 0, ariaLabel: "Iteration" });
  scrubber.oninput = () => jump(scrubber.valueAsNumber);
  play.className = "pu-primary";
  const status = element("output", "", bar);
  const showPanels = panelGrid(root);
  const curve = element("div", "", root);

  const send = reporter();
  let replay, timer, resting, streamlit;
  let frame = 0;
  let drawing = Promise.resolve();
  const last = () => replay.frames.length - 1;

  function show(wanted) {
    frame = Math.max(0, Math.min(wanted, last()));
    scrubber.value = frame;
    const turn = frame;
    const draw = async () => {
      if (turn !== frame || !root.isConnected) return;
      const { data, layout } = replay.curve;
      const [line, mark] = data;
      const [x, y] = [line.x[turn], line.y[turn]];
      await showPanels(replay.frames[turn]);
      await (await loadPlotly()).react(curve, {
        data: [line, { ...mark, x: [x], y: [y] }],
        layout: { ...layout, width: root.clientWidth },
        config: { staticPlot: true },
      });
      status.textContent = `Iteration ${x} of ${line.x.at(-1)} · log-likelihood ${y.toFixed(4)}`;
      scrubber.ariaValueText = status.textContent;
    };
    drawing = drawing.then(draw, draw);
    return drawing;
  }

  function pause() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }

  function start() {
    if (frame === last()) show(0);
    play.textContent = "Pause";
    const advance = () => (frame < last() && root.isConnected ? show(frame + 1) : jump(frame));
    timer = setInterval(advance, Math.min(PLAY_MILLISECONDS / last(), LONGEST_FRAME));
  }

  function jump(wanted) {
    pause();
    show(wanted);
    // The link gets the iteration once the player has come to rest.
    const iteration = replay.curve.data[0].x[frame];
    clearTimeout(resting);
    resting = setTimeout(() => root.isConnected && send(streamlit, iteration), 400);
  }

  return (data, args) => {
    streamlit = args;
    const sameFit = String(replay?.curve.data[0].y) === String(data.curve.data[0].y);
    replay = data;
    scrubber.max = last();
    curve.style.height = `${data.curve.layout.height}px`;
    if (!sameFit) pause();
    return show(sameFit ? frame : data.first);
  };
});
