// Building elements. A string becomes a text node, so users' text is never parsed as markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("button.primary", { onclick }, "Save"). The properties are optional; empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name === "style") Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

const ICONS = {
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
  close: "M4 4l8 8M12 4l-8 8",
  chevron: "M6 4l4 4-4 4",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  upload: "M8 10.5v-8M5 5.5l3-3 3 3M2.5 10.5v3h11v-3",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  swap: "M3 5.5h10l-2.5-2.5M13 10.5H3L5.5 13",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export const iconButton = (name, title, onclick) =>
  h("button.icon", { "type": "button", title, "aria-label": title, onclick }, icon(name));

/** A button that cannot be pressed again until its action has ended. */
export function button(label, action, classes = "") {
  const onclick = async () => {
    element.disabled = true;
    try {
      await action();
    } finally {
      element.disabled = false;
    }
  };
  const element = h(`button${classes}`, { type: "button", onclick }, label);
  return element;
}

/**
 * Returns a function that makes the request and shows its reply. While one is under way, only the last of any further
 * calls is made, so a slow server is never sent a pile of requests whose replies would be dropped.
 */
export function latest(request, show) {
  let [waiting, running] = [null, null];
  async function run() {
    while (waiting) {
      const args = waiting;
      waiting = null;
      try {
        const reply = await request(...args);
        if (!waiting) show(reply, ...args);
      } catch (error) {
        if (waiting) continue;
        running = null;
        throw error;
      }
    }
    running = null;
  }
  return (...args) => {
    waiting = args;
    return (running ??= run());
  };
}
