// The verdicts that this browser has given. Each is stored here before it is sent, so that it
// outlasts a reload, and is dropped only once the server has it in a file.

const PREFIX = "pucore/verdict/";

// The values in localStorage whose keys begin with `prefix`, by the rest of the key.
export function stored(prefix) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort();
    return Object.fromEntries(keys.map((key) => [key.slice(prefix.length), JSON.parse(localStorage[key])]));
  } catch {
    return {};
  }
}

// Store a value, or remove it if there is none. Returns whether the browser allowed that.
export function store(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function randomHex(bytes) {
  const numbers = [...crypto.getRandomValues(new Uint8Array(bytes))];
  return numbers.map((number) => number.toString(16).padStart(2, "0")).join("");
}

class Outbox {
  unkept = new Map(); // by token: the verdicts that the browser refused to store, and no file has
  lacksCopy = false; // it refused to store the rows that the verdicts are about
  #time = 0;

  constructor(review) {
    this.prefix = `${PREFIX}${review}/`;
    this.unsaved = this.all().filter((verdict) => !verdict.saved);
  }

  all() {
    const verdicts = { ...stored(this.prefix), ...Object.fromEntries(this.unkept) };
    return Object.values(verdicts).sort((a, b) => a.time - b.time);
  }

  get atRisk() {
    return this.lacksCopy || this.unkept.size > 0;
  }

  add(fields) {
    this.#time = Math.max(Date.now(), this.#time + 1);
    const verdict = { ...fields, time: this.#time, token: randomHex(16) };
    this.unsaved.push(verdict);
    this.unkept.set(verdict.token, verdict);
    for (const [token, waiting] of this.unkept) { // there may be room by now for the earlier ones
      if (!store(this.prefix + token, waiting)) break;
      this.unkept.delete(token);
    }
  }

  // Returns whether any of these verdicts was still unsaved.
  confirm(tokens, onDisk) {
    const saved = this.unsaved.filter(({ token }) => tokens.includes(token));
    this.unsaved = this.unsaved.filter((verdict) => !saved.includes(verdict));
    for (const verdict of saved) {
      store(this.prefix + verdict.token, onDisk ? undefined : { ...verdict, saved: true });
      if (onDisk) this.unkept.delete(verdict.token);
    }
    return saved.length > 0;
  }

  clear() {
    this.all().forEach(({ token }) => store(this.prefix + token));
    [this.unsaved, this.unkept, this.lacksCopy] = [[], new Map(), false];
  }
}

const outboxes = new Map();

export function outboxOf(review) {
  if (!outboxes.has(review)) outboxes.set(review, new Outbox(review));
  return outboxes.get(review);
}

addEventListener("beforeunload", (event) => {
  if ([...outboxes.values()].some((box) => box.atRisk)) event.preventDefault();
});
