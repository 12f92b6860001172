// A collection's domain name, its exports, and deleting it.

import { call, download } from "../lib/api.js";
import { field, form } from "../lib/dialogs.js";
import { button, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app } from "../lib/state.js";
import { note } from "../lib/widgets.js";
import { refreshStatus } from "../status.js";

const FORMATS = { turtle: "Turtle", ntriples: "N-Triples", owl: "OWL", jsonl: "JSONL" };

export function changeDomain() {
  const domain = h("input", { value: app.status.domain, required: true, maxLength: 100 });
  const content = field(
    t("Domain name"),
    domain,
    t("It titles the ontology and forms its IRIs, so every IRI changes with it."),
  );
  return form(t("Change domain name"), content, t("Save"), () =>
    call("PUT", "", { body: { domain: domain.value } }).then(refreshStatus),
  );
}

export const exports = () =>
  h(
    ".actions",
    h("small", t("Export")),
    Object.entries(FORMATS).map(([format, label]) => button(label, () => download("export", { format }))),
  );

export function deleteCollection() {
  const typed = h("input", { required: true });
  const content = [
    note(t("Its documents, graph and decisions are deleted for good.")),
    field(t("Type {name} to confirm", app), typed),
  ];
  const submit = async () => {
    if (typed.value.trim() !== app.name) throw new Error(t("That is not its name."));
    await call("DELETE", "");
    location.hash = "";
  };
  return form(t("Delete collection"), content, t("Delete"), submit, ".danger");
}
