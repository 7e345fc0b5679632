// Keeps Explore's last address in this tab, and hands it back to a server that has lost it.
import { component } from "./drawing.js";

const KEY = "pucore-explore";

export default component("", () => ({ address }, { setTriggerValue }) => {
  try {
    if (address) sessionStorage.setItem(KEY, address);
    else if (sessionStorage.getItem(KEY)) setTriggerValue("report", [[Date.now(), sessionStorage.getItem(KEY)]]);
  } catch {
    // A page in a frame may be denied storage.
  }
});
