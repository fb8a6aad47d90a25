// Watches the server's scans and trainings, and tells the views when something has changed.

import { get, send } from "./api.js";
import { meter, notice } from "./controls.js";
import { h } from "./dom.js";
import { number, roughly } from "./text.js";

const events = new EventTarget();
let timer, asked = 0;

/** The latest answer from the server, and whether it has stopped answering. */
export const activity = { library: "", tracks: 0, revision: -1, jobs: {}, offline: false };

export const running = (kind) => Boolean(activity.jobs[kind]?.running);

export function onActivity(listener, signal) {
  events.addEventListener("change", listener, { signal });
}

/** Calls `listener` whenever tracks or models have changed. */
export function onRevision(listener, signal) {
  let seen = activity.revision;
  onActivity(() => {
    if (seen === activity.revision) return;
    seen = activity.revision;
    listener();
  }, signal);
}

/** Calls `listener` whenever a job of this kind ends. */
export function onFinished(kind, listener, signal) {
  events.addEventListener(kind, () => listener(activity.jobs[kind]), { signal });
}

export async function poll() {
  clearTimeout(timer);
  const turn = ++asked;
  const news = await get("activity").catch(() => null);
  if (turn !== asked) return;
  take(news ? { ...news, offline: false } : { offline: true });
}

export async function startJob(kind) {
  const news = await send("POST", `jobs/${kind}`);
  asked++;
  take(news, kind);
}

function take(news, started) {
  const before = JSON.stringify(activity);
  const busy = () => Object.keys(activity.jobs).filter(running);
  const watched = new Set([...busy(), started ?? []].flat());
  Object.assign(activity, news);
  clearTimeout(timer);
  timer = setTimeout(poll, busy().length ? 700 : 4000);
  if (JSON.stringify(activity) !== before) events.dispatchEvent(new Event("change"));
  for (const kind of watched) {
    if (activity.jobs[kind] && !running(kind)) events.dispatchEvent(new Event(kind));
  }
}

/** A running job's task, its count and time left, and a bar. */
export function progress({ task, done, total, seconds_left: left }) {
  const count = total ? `${number(done)} of ${number(total)}` : done && number(done);
  const figures = [count, left && `${roughly(left)} left`].filter(Boolean).join(" · ");
  const words = [h("span", {}, task), h("small", {}, figures)];
  return h("span.progress", {}, words, meter(total ? done / total : 0));
}

/** What a view shows in place of tracks while there are none. */
export function noMusic() {
  if (running("scan")) {
    return notice("Listening to your music", "The first tracks will appear here in a moment.");
  }
  return notice(
    "No music yet",
    activity.jobs.scan?.error ??
      "Stop Tunekin and start it with your music folder, as in `tunekin serve ~/Music`. " +
        "If you did, Status lists any files that were skipped.",
    h("a.button", { href: "#/status" }, "Open Status"),
  );
}
