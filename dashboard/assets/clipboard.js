// Browsers offer the clipboard only to HTTPS and to this machine. A class on plain HTTP gets the
// older way, behind the same name, so that every copy button works.
navigator.clipboard ??= {
  async writeText(text) {
    const focused = document.activeElement;
    const box = Object.assign(document.createElement("textarea"), { value: text });
    box.style.cssText = "position:fixed;top:0;opacity:0";
    document.body.append(box);
    box.select();
    const copied = document.execCommand("copy");
    box.remove();
    focused?.focus();
    if (!copied) prompt("Copy this:", text);
  },
};
