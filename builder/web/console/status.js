// Keeps `app.status` current from the collection's event stream.

import { events, get } from "./lib/api.js";
import { app, emit, on } from "./lib/state.js";

const RETRY_MS = 2000;
let announced = null;

export const openJobs = () => app.status.jobs.filter((job) => job.finished === null);

/** Calls `refresh` now, and whenever what `pick` takes from the status has changed. */
export function watch(pick, refresh, signal) {
  let seen;
  const check = () => {
    const now = JSON.stringify(pick(app.status));
    if (now !== seen) refresh();
    seen = now;
  };
  check();
  on("status", check, signal);
}

export function setStatus({ collections: [status], last_sweep, problems }, decided = false) {
  if (status.name !== app.name) return;
  // The stream and a refresh can overtake each other.
  if (app.status?.connected && status.version < app.status.version) return;
  if (!app.status) announced = status;
  app.status = { ...status, lastSweep: last_sweep, problems, connected: true };
  emit("status");
  // A build commits a version every few seconds. Redrawing for each would make the graph unusable meanwhile.
  const building = openJobs().some((job) => job.kind === "build" || job.kind === "ingest");
  if (status.version !== announced.version && (decided || !building || !announced.counts.triples)) {
    announced = status;
    emit("graph");
  }
}

/** After a change made here, so that it shows without waiting for the stream. */
export const refreshStatus = async () => setStatus(await get(""));
/** The same after a decision, which is drawn even in the middle of a build. */
export const showDecided = async () => setStatus(await get(""), true);

export async function followStatus(closed) {
  while (!closed.aborted) {
    // A browser allows six connections to a server, so a tab in the background gives up its own.
    const turned = new AbortController();
    const signal = AbortSignal.any([closed, turned.signal]);
    document.addEventListener("visibilitychange", () => turned.abort(), { signal });
    if (document.hidden) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    try {
      for await (const [, status] of events("GET", "events", { signal })) setStatus(status);
    } catch (error) {
      if (error.status === 404) return location.reload();
    }
    if (signal.aborted) continue;
    turned.abort();
    app.status.connected = false;
    emit("status");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
