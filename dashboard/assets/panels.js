// Pictures of the plane over one legend, updated in place.
import { component } from "./component.js";
import { panelGrid } from "./panel_grid.js";

export default component("pu-panels", (root) => {
  const show = panelGrid(root);
  return (data) => (root.style.setProperty("--columns", data.columns), show(data));
});
