// The scan's progress, the library's counts and models, and the files that were skipped.

import { activity, onActivity, progress, running, startJob } from "../activity.js";
import { get } from "../api.js";
import { button, heading } from "../controls.js";
import { fill, h, keepingFocus, latest } from "../dom.js";
import { capital, counted, number } from "../text.js";

const MODELS = [
  ["tags", "Tags", "The starter tags that come with Tunekin.", "#/teach", "Teach a tag"],
  ["similarity", "Distance", "The default sense of alike.", "#/ear", "Play Odd one out"],
];

export default async function status(root, { signal }) {
  const body = h("div.stack");
  let listed = 100;
  const refresh = latest(async (signal) => {
    const state = await get("status", {}, signal);
    const more = () => (listed *= 10, refresh());
    keepingFocus(body, () =>
      fill(
        body,
        counts(state),
        h("div.columns.even", {}, scan(state), models(state)),
        skipped(state.skipped, listed, more),
        h("p.muted.path", {}, `The library is kept in ${state.library}`),
      ));
  }, signal);
  fill(root, heading("Status"), body);
  onActivity(() => activity.offline || refresh(), signal);
  await refresh();
}

function counts(state) {
  const figures = {
    Tracks: state.tracks,
    Missing: state.missing,
    Skipped: state.skipped.length,
    Labels: state.labels,
    Answers: state.answers,
  };
  const tile = ([name, count]) => h("div.card", {}, h("dt", {}, name), h("dd", {}, number(count)));
  return h("dl.counts", {}, Object.entries(figures).map(tile));
}

function scan({ folders, missing, outdated }) {
  const job = activity.jobs.scan;
  const how = ["To add a folder, run ", h("code", {}, "tunekin scan ~/Music"), " with its path."];
  const again = button("Scan again", () => startJob("scan"), { "data-focus": "scan" });
  return h(
    "section.card",
    {},
    h("h2", {}, "Music folders"),
    folders.map((folder) => h("p.path", {}, folder)),
    running("scan") ? progress(job) : [
      job && h("p", { role: "status" }, job.error ?? "The scan has finished."),
      missing && h("p", {}, "Missing tracks return when their drive is back and you scan again."),
      outdated &&
      h("p", {}, `${counted(outdated, "track")} will be back after a scan by this version.`),
      h("p.muted", {}, how),
      folders.length && again,
    ],
  );
}

function models(state) {
  const entry = ([kind, name, shipped, href, invitation]) => {
    const model = state.models[kind];
    const day = model &&
      new Date(1000 * model.created).toLocaleDateString("en", { dateStyle: "long" });
    const text = model
      ? `Yours, learned on ${day}${model.summary && `: ${model.summary}`}.`
      : shipped;
    const next = running(kind) ? progress(activity.jobs[kind]) : h("a", { href }, invitation);
    return h("div.model", {}, h("strong", {}, name), h("p.muted", {}, text), next);
  };
  return h("section.card", {}, h("h2", {}, "Models"), MODELS.map(entry));
}

function skipped(files, listed, more) {
  const row = ({ path, reason }) =>
    h("li", {}, h("p.path", {}, path), h("p.muted", {}, `${capital(reason)}.`));
  const advice = files.length
    ? "Repair or replace a file, then scan again."
    : "No file was skipped.";
  return h(
    "section.card",
    {},
    h("h2", {}, "Skipped files"),
    h("p.muted", {}, advice),
    files.length && h("ul.skipped", {}, files.slice(0, listed).map(row)),
    files.length > listed && button("Show more", more, { "data-focus": "more" }),
  );
}
