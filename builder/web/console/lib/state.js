// What the pages share: the session, the open collection, the address, and word of changes.

export const app = {
  session: null,
  name: "",
  /** The open collection's status; `lastSweep` and `problems` come with it. */
  status: null,
  get writes() {
    return this.session.token.writes;
  },
};

const bus = new EventTarget();

/**
 * route: the address changed. status: progress or counts did. graph: the graph did, and has settled.
 * evidence: a search found these nodes. expand: show this node's neighbours. locked: the token was refused.
 */
export const emit = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener, signal) => bus.addEventListener(name, (event) => listener(event.detail), { signal });

/** The address is #collection=c&page=explore&node=id, so every view can be linked to. */
export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const link = (changes) =>
  `#${new URLSearchParams(Object.entries({ ...route(), ...changes }).filter(([, value]) => value))}`;

export function go(changes) {
  location.hash = link(changes);
}

/** Calls `refresh` when the graph changes; or, if `element` is on another page then, when it next shows. */
export function onGraph(element, refresh, signal) {
  let stale = false;
  const check = () => {
    if (!stale || element.closest("main > [hidden]")) return;
    stale = false;
    refresh();
  };
  on("graph", () => (stale = true), signal);
  on("graph", check, signal);
  on("route", check, signal);
}
