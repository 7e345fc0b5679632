// A grid of cards over one legend. Each card is a panel's picture with its title, value, note and
// warnings. The cards stay on the page while what they show changes, so nothing blinks.
import { legend, planePicture, setText } from "./canvas.js";
import { element } from "./component.js";

function makeCard(parent) {
  const root = element("figure", "pu-card", parent);
  const head = element("figcaption", "pu-card-head", root);
  const picture = planePicture(root);
  const doubt = element("details", "pu-doubt", picture.frame);
  return {
    ...picture,
    root,
    doubt,
    title: element("span", "pu-title", head),
    value: element("span", "pu-value", head),
    note: element("div", "pu-note", root),
    flag: element("summary", "", doubt),
    reasons: element("p", "", doubt),
  };
}

function writeCard(card, { key, title, value, note, warnings, pending, layers, halfWidth }) {
  setText(card.title, title);
  setText(card.value, value);
  setText(card.note, note);
  setText(card.flag, warnings.length > 1 ? `${warnings.length} warnings` : "Warning");
  setText(card.reasons, warnings.join("\n\n"));
  card.doubt.hidden = warnings.length === 0;
  card.title.title = title;
  card.canvas.ariaLabel = [title, value, note].filter(Boolean).join(". ");
  card.root.dataset.key = key;
  card.root.classList.toggle("pu-pending", pending);
  if (!pending) card.root.classList.toggle("pu-of-points", layers.some((layer) => layer.points));
  card.canvas.dataset.halfWidth = halfWidth;
}

// Returns `async show({ panels, legend })`. A card's text and picture change together, and a pending
// panel keeps its last picture. `onNew(card, key)` may add to each new card.
export function panelGrid(parent, onNew) {
  const grid = element("div", "pu-grid", parent);
  const showLegend = legend(parent);
  const shown = new Map();

  function arrange(panels) {
    for (const [key, card] of shown) {
      if (panels.some((panel) => panel.key === key)) continue;
      card.root.remove();
      shown.delete(key);
    }
    return panels.map((panel, index) => {
      if (!shown.has(panel.key)) {
        shown.set(panel.key, makeCard(grid));
        writeCard(shown.get(panel.key), panel);
        onNew?.(shown.get(panel.key), panel.key);
      }
      const card = shown.get(panel.key);
      if (grid.children[index] !== card.root) grid.insertBefore(card.root, grid.children[index]);
      return card;
    });
  }

  return async ({ panels, legend: styles }) => {
    showLegend(styles);
    const cards = arrange(panels);
    const painters = await Promise.all(panels.map((panel, index) => cards[index].prepare(panel)));
    panels.forEach((panel, index) => {
      writeCard(cards[index], panel);
      if (!panel.pending) painters[index]();
      cards[index].onPaint?.(panel);
    });
  };
}
