// Making and undoing decisions.

import { post } from "../lib/api.js";
import { toast } from "../lib/dialogs.js";
import { t } from "../lib/i18n.js";
import { showDecided } from "../status.js";

export async function decide(action) {
  const decision = await post("decisions", action);
  toast(summary(decision), { action: { label: t("Undo"), run: () => undo(decision) } });
  await showDecided();
}

export const undo = ({ id }) => post(`decisions/${id}/undo`).then(showDecided);

// The server sums a decision up in English. These are the forms that the console can say in its own language.
const SUMMARIES = {
  rename: [/^rename (.*) to (.*)$/s, (a, b) => t("Renamed {a} to {b}", { a, b })],
  merge: [/^merge (.*) into (.*)$/s, (a, b) => t("Merged {a} into {b}", { a, b })],
  separate: [/^separate (.*) from (.*)$/s, (a, b) => t("Separated {a} from {b}", { a, b })],
  distinguish: [/^(.*) is not (.*)$/s, (a, b) => t("{a} is not {b}", { a, b })],
  split: [/^(.*) is (.*\)) in (.*)$/s, (a, b, c) => t("{a} is {b} in {c}", { a, b, c })],
  hide: [/^hide (.*)$/s, (a) => t("Hid {a}", { a })],
  add: [/^add the \w+ (.*)$/s, (a) => t("Added {a}", { a })],
  kind: [
    /^make (.*) an? (\w+)$/s,
    (a, b) => (b === "class" ? t("Made {a} a class", { a }) : t("Made {a} an entity", { a })),
  ],
  parent: [/^put (.*) under (.*)$/s, (a, b) => t("Put {a} under {b}", { a, b })],
  unparent: [/^take (.*) from under (.*)$/s, (a, b) => t("Took {a} from under {b}", { a, b })],
  relate: [/^add (.*)$/s, (a) => t("Added {a}", { a })],
  unrelate: [/^remove (.*)$/s, (a) => t("Removed {a}", { a })],
  define: [/^define (.*)$/s, (a) => t("Defined {a}", { a })],
};

export function summary({ action, summary: english }) {
  const [pattern, phrase] = SUMMARIES[action] ?? [];
  const parts = pattern?.exec(english);
  return parts ? phrase(...parts.slice(1)) : english[0].toUpperCase() + english.slice(1);
}
