// What the console calls the API's enumerations.

import { t } from "./i18n.js";

const named = (words) => (key) => words[key] ?? key;

export const kindName = named({ class: t("Class"), entity: t("Entity"), property: t("Property") });

export const originName = named({ rule: t("Rule"), llm: "LLM", database: t("Database"), person: t("Person") });

export const stateName = named({
  queued: t("Queued"),
  running: t("Running"),
  done: t("Done"),
  failed: t("Failed"),
  cancelled: t("Cancelled"),
  live: t("Built"),
  pending: t("Pending"),
});

/** Kinds of job, and their stages. */
export const workName = named({
  sync: t("Folder sync"),
  build: t("Build"),
  rebuild: t("Rebuild"),
  ingest: t("Ingest"),
  relations: t("LLM relations"),
  reembed: t("Re-embed"),
  mirror: t("Mirror"),
  registry: t("Registry"),
  prune: t("Clean-up"),
  read: t("Read"),
  embed: t("Embed"),
  analyse: t("Analyse"),
  derive: t("Derive"),
});
