// What shows before there is a collection to show: sign-in, and making the first one.

import { brand, languageButton } from "./header.js";
import { call } from "./lib/api.js";
import { field, form } from "./lib/dialogs.js";
import { button, h } from "./lib/dom.js";
import { t } from "./lib/i18n.js";
import { app } from "./lib/state.js";
import { note } from "./lib/widgets.js";

export function signIn(open) {
  const refused = Boolean(sessionStorage.token);
  const token = h("input", { type: "password", required: true, autofocus: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.token = token.value.trim();
    open();
  };
  return h(
    "form.welcome",
    { onsubmit },
    brand(),
    field(t("Access token"), token),
    refused && h("p.problem", { role: "alert" }, t("This token is unknown or has been revoked.")),
    h("button.primary", t("Sign in")),
    note(t("An operator makes one with"), h("br"), h("code", "ontobuild token create NAME --all --write")),
    languageButton(),
  );
}

export const noCollection = (wanted) =>
  h(
    ".welcome",
    h("h1", wanted ? t("There is no collection named {name}", { name: wanted }) : t("No collections yet")),
    note(t("A collection holds documents and databases, and the ontology that is built from them.")),
    app.writes && button(t("New collection"), newCollection, ".primary"),
  );

export function newCollection() {
  const name = h("input", { required: true, maxLength: 64 });
  const content = field(t("Name"), name, t("Letters, digits, '_', '-' and '.', with no spaces."));
  form(t("New collection"), content, t("Create"), async () => {
    const made = await call("PUT", `/collections/${encodeURIComponent(name.value.trim())}`);
    location.hash = new URLSearchParams({ collection: made.name, page: "operate" });
  });
}
