// The HTTP API: the console's only way to data, so it can do no more than its token allows.

import { t } from "./i18n.js";
import { app, emit } from "./state.js";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A path without a leading slash lies under the open collection. */
function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((it) => [name, it]));
  const base = path.startsWith("/") ? path : `/collections/${encodeURIComponent(app.name)}${path && "/"}${path}`;
  return `api${base}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

async function send(method, path, { query, body, signal } = {}) {
  const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(address(path, query), { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Refusal(t("The server cannot be reached."), 0);
  });
  if (response.ok) return response;
  if (response.status === 401) emit("locked");
  const problem = await response.json().catch(() => ({ error: `${response.status} ${response.statusText}` }));
  throw new Refusal(problem.error, response.status);
}

export async function call(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", path, { query });
export const post = (path, body, query) => call("POST", path, { body, query });

/** Yields [name, data] for each server-sent event. EventSource would do, but it cannot send a token. */
export async function* events(method, path, options) {
  const reader = (await send(method, path, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name === "error") throw new Refusal(JSON.parse(data).error);
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

export async function download(path, query) {
  const response = await send("GET", path, { query });
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
