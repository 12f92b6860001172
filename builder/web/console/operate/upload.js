// The drop zone. It asks before a file replaces a different document of the same name.

import { post } from "../lib/api.js";
import { form, toast } from "../lib/dialogs.js";
import { button, fill, h, icon } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { app } from "../lib/state.js";
import { nameList, note } from "../lib/widgets.js";
import { refreshStatus } from "../status.js";

const BATCH = { files: 200, bytes: 32 << 20 };

export function dropZone() {
  const progress = h("p", { role: "status" });
  const picker = (properties) => {
    const onchange = ({ target }) => {
      const chosen = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
      upload(chosen, progress);
      target.value = "";
    };
    return h("input", { type: "file", hidden: true, onchange, ...properties });
  };
  const [files, folder] = [picker({ multiple: true }), picker({ webkitdirectory: true })];
  const zone = h(
    ".drop",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: async ({ dataTransfer }) => {
        zone.classList.remove("over");
        upload((await Promise.all([...dataTransfer.items].map(dropped))).flat(), progress);
      },
    },
    icon("upload"),
    h("strong", t("Drop files or folders here")),
    note(t("PDF, Word, PowerPoint, Excel, HWP, HWPX, CSV, HTML, Markdown, text and JSONL")),
    h(
      ".actions",
      button(t("Choose files"), () => files.click(), ".primary"),
      button(t("Choose a folder"), () => folder.click()),
    ),
    [files, folder, progress],
  );
  return zone;
}

function dropped(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  return entry?.isDirectory ? filesIn(entry) : file ? [[file.name, file]] : [];
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
  const [reader, found] = [entry.createReader(), []];
  const nextPage = () => new Promise((...settle) => reader.readEntries(...settle));
  for (let page = await nextPage(); page.length; page = await nextPage()) found.push(...page);
  return (await Promise.all(found.map(filesIn))).flat();
}

function* batches(files) {
  let [batch, bytes] = [[], 0];
  for (const named of files) {
    if (batch.length && (batch.length === BATCH.files || bytes + named[1].size > BATCH.bytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(named);
    bytes += named[1].size;
  }
  if (batch.length) yield batch;
}

/** `files` are [name, File]. */
async function upload(files, progress) {
  // Named in full: the upload goes on even if another collection is opened meanwhile.
  const path = `/collections/${encodeURIComponent(app.name)}/documents`;
  const limit = app.session.max_file_bytes;
  const send = (batch, replace) => {
    const body = new FormData();
    for (const [name, file] of batch) body.append("files", file, name);
    return post(path, body, { replace });
  };
  for (const [name] of files.filter(([, file]) => file.size > limit)) {
    toast(t("{name} was not sent: the limit is {n} MB a file.", { name, n: limit >> 20 }), { error: true });
  }
  const [tally, clashes, clashing] = [{ sent: 0, queued: 0, unchanged: 0 }, [], []];
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  try {
    for (const batch of batches(files.filter(([, file]) => file.size <= limit))) {
      fill(progress, t("Uploading: {sent} of {n} files sent", { sent: tally.sent, n: files.length }));
      const receipt = await send(batch, false);
      tally.sent += batch.length;
      tally.queued += receipt.queued.length;
      tally.unchanged += receipt.unchanged;
      if (receipt.clashes.length) clashing.push(batch);
      for (const name of receipt.clashes) clashes.push(name);
    }
    const replace = async () => {
      for (const batch of clashing) tally.queued += Object.keys((await send(batch, true)).replaced).length;
    };
    if (clashes.length) await confirmReplacing(clashes, replace);
    fill(progress, t("{queued} queued, {unchanged} unchanged", tally));
  } catch (error) {
    const values = { ...tally, n: files.length, reason: error.message };
    fill(progress, h("span.problem", t("Stopped after {sent} of {n} files: {reason}", values)));
  }
  removeEventListener("beforeunload", stay);
  refreshStatus();
}

function confirmReplacing(names, replace) {
  const content = [
    h(
      "p",
      t("A different document already has this name.|Different documents already have these {n} names.", {
        n: names.length,
      }),
    ),
    nameList(names.slice(0, 100)),
    note(t("To keep both, cancel and rename the file.")),
  ];
  return form(t("Replace documents?"), content, t("Replace"), replace, ".danger");
}
