// Keeps a note of each review that this browser works on, and a copy of those that the server
// does not save. The other half is views/your_data/browser_storage.py.
import { component } from "./component.js";
import { outboxOf, store, stored } from "./outbox.js";

const PREFIX = "pucore/review/";
const RETRY_MS = 3000;

// A copy may be too large for localStorage, so it goes to IndexedDB.
function copies(mode, request) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("pucore", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("reviews");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("reviews", mode);
      const asked = request(transaction.objectStore("reviews"));
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

export default component("pu-storage", (root) => {
  let retry;

  async function keep({ link, facts, content }) {
    const outbox = outboxOf(link);
    try {
      if (content && stored(PREFIX)[link]?.edition !== facts.edition) {
        await copies("readwrite", (all) => all.put(content, link));
      }
      if (!store(PREFIX + link, facts) && !facts.onDisk) throw new Error("no storage");
      outbox.lacksCopy = false;
    } catch {
      outbox.lacksCopy = true;
    }
    // On the checking screen the card says this.
    const warns = outbox.atRisk && !facts.onDisk && !document.querySelector(".pu-check");
    root.textContent = warns ? "This browser cannot keep your verdicts. Download them before you leave." : "";
    dispatchEvent(new Event("pucore-storage"));
  }

  return async function draw(data, streamlit) {
    clearTimeout(retry);
    for (const link of data.forget.filter((link) => link in stored(PREFIX))) {
      store(PREFIX + link);
      outboxOf(link).clear();
      await copies("readwrite", (all) => all.delete(link));
    }
    if (data.keep) await keep(data.keep);

    const known = stored(PREFIX);
    for (const [link, facts] of Object.entries(known)) facts.count += outboxOf(link).unsaved.length;
    const reviews = {};
    for (const link of data.wanted) {
      const content = await copies("readonly", (all) => all.get(link)).catch(() => undefined);
      reviews[link] = [content ?? null, outboxOf(link).all()];
    }
    if (data.deliver) {
      const outbox = outboxOf(data.deliver);
      outbox.confirm(data.saved, data.keep.facts.onDisk);
      if (outbox.unsaved.length) reviews[data.deliver] = [null, outbox.unsaved];
    }
    const differs = ([link, { edition }]) => data.known[link]?.edition !== edition;
    if (data.asks || Object.keys(reviews).length || Object.entries(known).some(differs)) {
      streamlit.setTriggerValue("report", { known, reviews });
      retry = setTimeout(() => root.isConnected && draw(data, streamlit), RETRY_MS);
    }
  };
});
