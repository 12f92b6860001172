// Lists that come a page at a time.

import { button, fill, h, latest } from "./dom.js";
import { t } from "./i18n.js";
import { note, table } from "./widgets.js";

const [PAGE, LARGEST_PAGE] = [50, 1000];

/** A button that appends the page after `cursor` to `list`, and goes when there are no more. */
export function more(list, cursor, request, render) {
  const load = async () => {
    const page = await request(cursor);
    list.append(...page.items.map(render));
    cursor = page.next;
    if (cursor === null) element.remove();
  };
  const element = button(t("Show more"), load, ".link.more");
  return cursor !== null && element;
}

/**
 * Fills `element` with the `first` items of `request({ after, limit })`; as a table, if it has `headings()`.
 * Returns a function that loads it, and that keeps it as long as a person has made it.
 */
export function pagedList(element, { request, render, first, empty, headings }) {
  const list = h(headings ? "tbody" : "div");
  const draw = ({ items, next }) => {
    fill(list, items.map(render));
    if (!items.length) return fill(element, note(empty()));
    const rest = more(list, next, (after) => request({ after, limit: PAGE }), render);
    fill(element, headings ? table(headings(), list) : list, rest);
  };
  fill(element, note(t("Loading…")));
  return latest(() => request({ limit: Math.min(LARGEST_PAGE, Math.max(first, list.children.length)) }), draw);
}
