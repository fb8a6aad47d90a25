// The frame around the views, and which view an address means.

import { activity, noMusic, onActivity, poll, progress } from "./activity.js";
import { button, icon, notice, toast } from "./controls.js";
import { fill, h, shortcuts } from "./dom.js";
import { restoreMix } from "./mix.js";
import { mountPlayer, toggle } from "./player.js";
import { counted } from "./text.js";
import browse from "./views/browse.js";
import ear from "./views/ear.js";
import map from "./views/map.js";
import playlist from "./views/playlist.js";
import status from "./views/status.js";
import teach from "./views/teach.js";
import track from "./views/track.js";

// A view is `async (root, { id, parameters, signal })`. The signal aborts when it is left.
const VIEWS = new Map([
  ["browse", { show: browse, title: "Browse", symbol: "search" }],
  ["map", { show: map, title: "Map", symbol: "map" }],
  ["ear", { show: ear, title: "Odd one out", symbol: "ear" }],
  ["teach", { show: teach, title: "Teach a tag", symbol: "tag" }],
  ["playlist", { show: playlist, title: "Playlist", symbol: "list" }],
  ["status", { show: status, title: "Status", symbol: "pulse" }],
  ["track", { show: track, title: "Track" }],
]);
const main = document.getElementById("view"), nav = document.getElementById("nav");
let leaving;

async function route() {
  const [, asked, id, query] = location.hash.match(/^#\/(\w+)(?:\/(\d+))?(\?.*)?$/) ?? [];
  const name = VIEWS.has(asked) ? asked : "browse";
  leaving?.abort();
  const { signal } = leaving = new AbortController();
  const root = h(`div.view.${name}-view`);
  for (const link of nav.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  document.title = `${VIEWS.get(name).title} · Tunekin`;
  fill(main, root).scrollTo(0, 0);
  main.focus();
  try {
    if (activity.offline) await poll();
    if (activity.tracks || activity.offline || name === "status") {
      await VIEWS.get(name).show(root, { id, parameters: new URLSearchParams(query), signal });
    } else {
      fill(root, noMusic());
      onActivity(() => activity.tracks ? route() : fill(root, noMusic()), signal);
    }
  } catch (error) {
    if (error.name === "AbortError") return;
    fill(root, notice("That did not work", error.message, button("Try again", route)));
  }
}

function showPulse() {
  const job = Object.values(activity.jobs).find((job) => job.running);
  const trouble = activity.offline
    ? "Not connected"
    : activity.jobs.scan?.error && "The scan failed: see why";
  const rest = trouble || counted(activity.tracks, "track");
  const pulse = fill(
    document.getElementById("pulse"),
    job && !activity.offline ? progress(job) : rest,
  );
  pulse.classList.toggle("busy", Boolean(job || trouble));
}

function findSearch() {
  const field = main.querySelector("input[type=search], input[role=combobox]");
  if (field instanceof HTMLElement) field.focus();
  else location.hash = "#/browse?search";
}

// An action that fails needs no handler of its own: its sentence is shown here.
addEventListener("unhandledrejection", (event) => {
  if (event.reason.name !== "AbortError") toast(event.reason.message.replaceAll("`", ""));
  if (["AbortError", "Error"].includes(event.reason.name)) event.preventDefault();
});

for (const [name, { title, symbol }] of VIEWS) {
  if (symbol) nav.append(h("a", { href: `#/${name}` }, icon(symbol), h("span", {}, title)));
}
mountPlayer(document.getElementById("player"));
shortcuts({
  "/": findSearch,
  " ": (event) => !event.target.matches("button, summary, [type=checkbox]") && toggle(),
});
onActivity(showPulse);
await poll();
addEventListener("hashchange", route);
await restoreMix().finally(route);
