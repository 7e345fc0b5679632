// Pictures of the plane over one legend, updated in place.
import { cardGrid, legend } from "./cards.js";
import { component } from "./drawing.js";

export default component("pu-panels", (root) => {
  const showCards = cardGrid(root);
  const showLegend = legend(root);
  Object.assign(root, { role: "group", ariaLabel: "Pictures", tabIndex: 0 });

  return async (data, { setTriggerValue }) => {
    showLegend(data.legend);
    await showCards(data.panels, data.sources, data.columns);
    if (data.announce) {
      setTimeout(() => setTriggerValue("drawn", true), 300); // once they are on the screen
    }
  };
});
