// Saves Explore's last address in the browser tab, and sends it back to the server after a reload.
import { component } from "./component.js";

const KEY = "pucore-explore";

export default component("", () => ({ address }, { setTriggerValue }) => {
  try {
    if (address) sessionStorage.setItem(KEY, address);
    else if (sessionStorage.getItem(KEY)) setTriggerValue("report", [[Date.now(), sessionStorage.getItem(KEY)]]);
  } catch {
    // A page in a frame may be denied storage.
  }
});
