// A grid of small Plotly pictures that are updated in place.
import { drawLegend, filling, label, makeCard, preload } from "./cards.js";
import { component, element, plotlyReady } from "./drawing.js";

export default component("pu-panels", (root) => {
  const grid = element("div", "pu-grid", root);
  const legend = element("div", "pu-legend", root);
  const shown = new Map();
  let announced = false;

  function arrange(cards) {
    for (const [key, card] of shown) {
      if (cards.some((wanted) => wanted.key === key)) continue;
      window.Plotly?.purge(card.plot);
      card.root.remove();
      shown.delete(key);
    }
    return cards.map(({ key }, index) => {
      if (!shown.has(key)) shown.set(key, makeCard(grid));
      const card = shown.get(key);
      card.root.dataset.key = key;
      if (grid.children[index] !== card.root) grid.insertBefore(card.root, grid.children[index]);
      return card;
    });
  }

  return async (data, { setTriggerValue }) => {
    grid.style.setProperty("--columns", data.columns);
    const cards = arrange(data.cards);
    const [Plotly] = await Promise.all([plotlyReady, preload(data.sources)]);
    const frames = cards.map(filling);
    const drawings = data.cards.map((wanted, index) => {
      const card = cards[index];
      card.root.classList.toggle("pu-pending", wanted.pending);
      label(card, wanted);
      for (const image of wanted.layout.images) image.source = data.sources[image.source];
      const figure = { data: wanted.data, layout: { ...frames[index], ...wanted.layout } };
      const state = JSON.stringify(figure);
      if (wanted.pending || state === card.state) return null;
      card.state = state;
      return Plotly.react(card.plot, { ...figure, config: { staticPlot: true } });
    });
    drawLegend(legend, data.legend);
    await Promise.all(drawings);
    if (data.announce && !announced) {
      announced = true;
      requestAnimationFrame(() => setTimeout(() => setTriggerValue("drawn", true)));
    }
  };
});
