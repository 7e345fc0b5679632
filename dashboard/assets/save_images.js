// Buttons that save Plotly figures as images. The browser draws them, so nothing is installed.
import { component, element, saveImage } from "./component.js";

export default component("pu-save", (root) => ({ figures }) => {
  root.replaceChildren();
  for (const [title, figure] of Object.entries(figures)) {
    const name = `pucore-${title.toLowerCase().replaceAll(" ", "-")}`;
    const row = element("div", "pu-toolbar", root);
    element("span", "", row).textContent = title;
    for (const format of ["png", "svg"]) {
      Object.assign(element("button", "", row), {
        textContent: format.toUpperCase(),
        ariaLabel: `Save as ${format.toUpperCase()}: ${title}`,
        onclick: () => saveImage(figure, name, format, root),
      });
    }
  }
});
