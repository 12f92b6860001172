// Dialogs and toasts.

import { button, fill, h, iconButton } from "./dom.js";
import { t } from "./i18n.js";

export function toast(message, { error = false, action } = {}) {
  const toasts = document.getElementById("toasts");
  if ([...toasts.children].some((it) => it.firstChild.textContent === message)) return;
  const close = () => element.remove();
  const element = h(
    error ? ".toast.error" : ".toast",
    h("span", message),
    action && button(action.label, () => action.run().then(close), ".link"),
    iconButton("close", t("Close"), close),
  );
  // A curator decides every second or two, and a pile of offers to undo would cover the queue.
  if (action) toasts.querySelector(".toast:has(.link)")?.remove();
  toasts.append(element);
  toasts.hidePopover(); // showing it again lifts it above any dialog
  toasts.showPopover();
  setTimeout(close, error || action ? 12_000 : 5_000);
}

/** Their buttons act on whichever collection is open, so they must go when it changes. */
export function dismissAll() {
  fill(document.getElementById("toasts"));
  document.querySelectorAll("dialog").forEach((it) => it.close());
}

export function dialog(title, content, classes = "") {
  const heading = h(
    "header",
    h("h2", title),
    iconButton("close", t("Close"), () => element.close()),
  );
  const element = h(`dialog${classes}`, { "aria-label": title }, heading, content);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  element.querySelector("input, textarea, select")?.focus();
  return element;
}

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

/** A form that stays open, with the reason, if `submit` is refused. Resolves to whether it went through. */
export function form(title, content, verb, submit, classes = ".primary") {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h(`button${classes}`, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit();
      element.close("done");
    } catch (error) {
      fill(problem, error.message);
    }
    confirm.disabled = false;
  };
  const footer = h(
    "footer",
    button(t("Cancel"), () => element.close()),
    confirm,
  );
  const element = dialog(title, h("form", { onsubmit }, content, problem, footer));
  return new Promise((resolve) => element.addEventListener("close", () => resolve(element.returnValue === "done")));
}
