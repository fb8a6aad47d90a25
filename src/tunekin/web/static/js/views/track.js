// One track: its tags, their timeline, and its neighbours.

import { get, send } from "../api.js";
import { button, iconButton, meter, notice } from "../controls.js";
import { fill, h, keepingFocus, latest } from "../dom.js";
import { addToMix, makeMix } from "../mix.js";
import { address, clock, counted, percent } from "../text.js";
import { playButton, trackList } from "../tracks.js";
import { timeline } from "./timeline.js";

const FEWEST_TAGS = 8;

export default async function show(root, { id, signal }) {
  const track = await get(`tracks/${id ?? 0}`, {}, signal);
  const near = neighbours(track, signal);
  document.title = `${track.title} · Tunekin`;
  const facts = [track.album, track.year, track.bpm && `${Math.round(track.bpm)} BPM`, track.key];
  fill(
    root,
    h(
      "header.hero",
      {},
      playButton(track, () => [track, ...near.list.tracks]),
      h(
        "div",
        {},
        h("h1", {}, track.title),
        track.artist &&
          h("a.artist", { href: address("#/browse", { q: track.artist }) }, track.artist),
        h(
          "p.facts",
          { title: track.path },
          [...facts, clock(track.duration)].filter(Boolean).join(" · "),
        ),
      ),
      h(
        "div.buttons",
        {},
        button("Start a mix", () => makeMix({ seeds: [track.id] }), {
          primary: true,
          symbol: "list",
        }),
        button("Add to playlist", () => addToMix(track), { symbol: "plus" }),
        h("a.button", { href: address("#/map", { track: track.id }) }, "Show on map"),
      ),
    ),
    h("div.columns", {}, tags(track, signal), timeline(track, signal)),
    near.section,
  );
  await near.load();
}

function tags(track, signal) {
  const list = h("ul.scores");
  const fits = (tag) => tag.score >= tag.threshold;
  // A tag keeps its row while it is corrected, so that a slip can be taken back.
  const names = track.scores
    .filter((tag, rank) => fits(tag) || tag.verdict || rank < FEWEST_TAGS)
    .map((tag) => tag.name);

  async function judge(tag, verdict) {
    const label = { track: track.id, tag: tag.name };
    await send("PUT", "labels", { ...label, verdict: tag.verdict === verdict ? null : verdict });
    draw((await get(`tracks/${track.id}`, {}, signal)).scores);
  }

  const vote = (tag, symbol, words, verdict) =>
    iconButton(symbol, `${words} ${tag.name}`, () => judge(tag, verdict), {
      ariaPressed: tag.verdict === verdict,
      "data-focus": `${verdict} ${tag.name}`,
    });
  const row = (tag) =>
    h(
      fits(tag) ? "li" : "li.faint",
      {},
      h("a", { href: address("#/browse", { tag: tag.name }) }, tag.name),
      meter(tag.score),
      h("small", {}, percent(tag.score)),
      vote(tag, "check", "Confirm", "confirmed"),
      vote(tag, "close", "Reject", "rejected"),
    );
  function draw(scores) {
    const listed = names.flatMap((name) => scores.find((tag) => tag.name === name) ?? []);
    keepingFocus(list, () => fill(list, listed.map(row)));
  }

  draw(track.scores);
  return h("section.card", {}, h("h2", {}, "Tags"), list);
}

function neighbours(track, signal) {
  const detail = (near) => {
    const copies = near.copies ? ` (and ${counted(near.copies, "more file")})` : "";
    return h("span.why", {}, near.why + copies);
  };
  const list = trackList("Sounds like this", { detail }), foot = h("div");
  const others = h("input", { type: "checkbox", onchange: () => load() });
  const load = latest(async (signal) => {
    const query = { n: 12, other_artists: others.checked };
    list.show(await get(`tracks/${track.id}/similar`, query, signal));
    fill(foot, !list.tracks.length && notice("Nothing to compare with", "Scan more music."));
  }, signal);
  const option = track.artist && h("label.check", {}, others, "Other artists only");
  const title = h("div.section-title", {}, h("h2", {}, "Sounds like this"), option);
  return { section: h("section", {}, title, list, foot), list, load };
}
