// The console's words. A message's English text is its key; "one|many" gives the two English forms for {n}.

import korean from "./korean.js";

export const language = localStorage.language ?? (navigator.language.startsWith("ko") ? "ko" : "en");

const numbers = new Intl.NumberFormat(language);
const dates = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

export const number = (value) => numbers.format(value);
export const dateTime = (seconds) => dates.format(seconds * 1000);

export function t(message, values = {}) {
  const forms = ((language === "ko" && korean[message]) || message).split("|");
  const shown = (value) => (typeof value === "number" ? number(value) : value);
  return forms.at(values.n === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}

export function duration(seconds) {
  if (seconds < 60) return t("{n} s", { n: Number(seconds.toFixed(seconds < 10 ? 1 : 0)) });
  return t("{m} min {s} s", { m: Math.floor(seconds / 60), s: Math.floor(seconds % 60) });
}

export function switchLanguage() {
  localStorage.language = language === "ko" ? "en" : "ko";
  location.reload();
}
