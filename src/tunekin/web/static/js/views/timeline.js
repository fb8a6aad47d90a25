// A track's tags along its length. A click plays from there.

import { get } from "../api.js";
import { waiting } from "../controls.js";
import { fill, h } from "../dom.js";
import { audio, now, play } from "../player.js";
import { clock } from "../text.js";

const MOST_TAGS = 8;

export function timeline(track, signal) {
  const body = h("div", {}, waiting("Listening to the whole track…"));
  get(`tracks/${track.id}/timeline`, {}, signal).then(
    (found) => fill(body, chart(track, found, signal)),
    (error) => fill(body, h("p.muted", {}, error.message)),
  );
  return h("section.card", {}, h("h2", {}, "Along the track"), body);
}

function chart(track, { starts, seconds, tags, scores }, signal) {
  if (!tags.length) return h("p.muted", {}, "No tag stands out in any part of this track.");
  const playFrom = (time) => play(track, undefined, time);

  function lane(tag, row) {
    const peak = starts[scores[row].indexOf(Math.max(...scores[row]))];
    const title = `Play where it is most ${tag.name}, at ${clock(peak)}`;
    const onclick = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      playFrom(track.duration * (event.clientX - left) / width);
    };
    const shape = outline(starts, seconds, scores[row], track.duration);
    return [
      h("button.lane-name", { type: "button", title, onclick: () => playFrom(peak) }, tag.name),
      h("div.lane", { onclick, "--shape": shape, "--colour": `var(--shade-${row})` }),
    ];
  }

  const ticks = [0, 0.5, 1].map((share) => h("time", {}, clock(share * track.duration)));
  const element = h(
    "div.timeline",
    {},
    tags.slice(0, MOST_TAGS).map(lane),
    h("div.ticks", {}, ticks),
  );
  audio.addEventListener("timeupdate", () => {
    element.style.setProperty(
      "--at",
      now.track?.id === track.id ? audio.currentTime / track.duration : -1,
    );
  }, { signal });
  return element;
}

/** The area under the scores as a CSS polygon. It drops to the floor across silence. */
function outline(starts, seconds, scores, duration) {
  const point = (time, score) => `${100 * time / duration}% ${100 * (1 - score)}%`;
  const points = starts.flatMap((start, index) => {
    const [score, end] = [scores[index], start + seconds];
    const opens = !(start - starts[index - 1] < 1.5 * seconds);
    const closes = !(starts[index + 1] - start < 1.5 * seconds);
    return [
      opens ? [point(start, 0), point(start, score)] : [],
      point(start + seconds / 2, score),
      closes ? [point(end, score), point(end, 0)] : [],
    ].flat();
  });
  return `polygon(${points.join()})`;
}
