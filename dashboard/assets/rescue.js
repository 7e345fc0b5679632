// Keeps a visit's review sheets in this tab's storage, and offers those of a visit that has ended.
((visit, sheets) => {
  const held = JSON.parse(sessionStorage.pucoreSheets ?? "{}");
  held[visit] = sheets;
  try {
    sessionStorage.pucoreSheets = JSON.stringify(held);
  } catch {
    // The storage is full. The server still has the sheets.
  }
  delete held[visit];
  const place = document.querySelector(".pu-rescue");
  place?.replaceChildren();
  for (const [name, count, content] of Object.values(held).flat()) {
    const line = document.createElement("p");
    const link = document.createElement("a");
    Object.assign(link, { href: `data:text/csv;base64,${content}`, download: name });
    link.textContent = `Download ${name}`;
    line.append(`This tab still holds ${count} from before it was reloaded or cut off. `, link);
    line.append(", and bring it back under “Check a sample”.");
    place?.append(line);
  }
})
