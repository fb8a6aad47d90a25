// Lists of tracks.

import { icon, iconButton } from "./controls.js";
import { fill, h, keepingFocus } from "./dom.js";
import { addToMix } from "./mix.js";
import { isPlaying, now, onPlayback, toggle } from "./player.js";
import { sleeve } from "./sleeve.js";
import { clock } from "./text.js";

/** The track's sleeve as a button that plays and pauses it. */
export function playButton(track, queue = () => []) {
  const element = h(
    "button.play",
    {
      type: "button",
      ariaLabel: `Play ${track.title}`,
      "data-track": track.id,
      "data-focus": `play ${track.id}`,
      onclick: () => toggle(track, queue),
    },
    sleeve(track),
    icon("play"),
    icon("pause"),
  );
  mark(element);
  return element;
}

function mark(element) {
  const id = Number(element.dataset.track);
  element.ariaPressed = isPlaying({ id });
  element.classList.toggle("current", id === now.track?.id);
}
onPlayback(() => document.querySelectorAll("button.play").forEach(mark));

const tagsOf = (track) => track.tags.slice(0, 4).map((tag) => h("span.chip", {}, tag));
/** @type {(track: any, index: number) => any} */
const addButton = (track) =>
  iconButton("plus", `Add ${track.title} to the playlist`, () => addToMix(track));

/**
 * An ordered list; `show(tracks)` fills it. `detail(track)` and `actions(track, index)` make the
 * middle and the end of a row. The up and down arrows move between rows.
 */
export function trackList(label, { detail = tagsOf, actions = addButton, queue = null } = {}) {
  const list = h("ol.tracks", { ariaLabel: label, onkeydown: moveFocus });
  const row = (track, index) =>
    h(
      "li.track",
      {},
      playButton(track, queue ?? (() => list.tracks)),
      h(
        "a.names",
        { href: `#/track/${track.id}`, draggable: false },
        h("strong", {}, track.title),
        h("small", {}, track.artist || track.album || track.path.split(/[\\/]/).at(-2)),
      ),
      h("span.detail", {}, detail(track)),
      h("time", {}, clock(track.duration)),
      h("span.actions", {}, actions(track, index)),
    );
  list.tracks = [];
  list.show = (tracks) => {
    list.tracks = tracks;
    keepingFocus(list, () => fill(list, tracks.map(row)));
  };
  return list;
}

function moveFocus(event) {
  const row = event.target.closest("li");
  const other = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
  if (!other[event.key] || event.altKey) return;
  event.preventDefault();
  const stops = (parent) => [...parent.querySelectorAll("button, a")];
  stops(other[event.key])[stops(row).indexOf(event.target)]?.focus();
}
