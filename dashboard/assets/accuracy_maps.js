// A grid of buttons for each method. The elements stay while their cells fill in, and so does focus.
//
// `maps` holds each grid's title, note and cells; a cell has its text, colours and description.
// `rows` and `columns` are the ticks, and `across` and `up` the axes' names.
import { component, element, reporter } from "./component.js";

export default component("pu-maps", (root) => {
  const send = reporter();
  let shape, cards, streamlit;

  function build({ rows, columns, across, up }, number) {
    const figure = element("figure", "pu-card", root);
    const title = element("figcaption", "pu-title", figure);
    const note = element("div", "pu-note", figure);
    const grid = element("div", "pu-map", figure);
    grid.style.gridTemplateColumns = `auto repeat(${columns.length}, 1fr)`;
    const tick = (text) => (element("span", "", grid).textContent = text);
    const buttons = rows.flatMap((row, i) => {
      tick(`${up} ${row}`);
      return columns.map((_, j) =>
        Object.assign(element("button", "", grid), { onclick: () => send(streamlit, [i, j, number]) }),
      );
    });
    ["", ...columns].forEach(tick);
    element("div", "pu-axis", figure).textContent = across;
    return { title, note, buttons };
  }

  return (data, args) => {
    streamlit = args;
    if (shape !== data.maps.length) {
      shape = data.maps.length;
      root.replaceChildren();
      cards = data.maps.map((_, number) => build(data, number));
    }
    data.maps.forEach(({ title, note, cells }, index) => {
      const card = cards[index];
      [card.title.textContent, card.note.textContent] = [title, note];
      cells.forEach(({ text, fill, about }, at) => {
        Object.assign(card.buttons[at], { textContent: text, title: about, ariaLabel: about });
        card.buttons[at].style.background = fill;
      });
    });
  };
});
