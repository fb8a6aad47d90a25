// Search by artist, title and tags.

import { onRevision } from "../activity.js";
import { get } from "../api.js";
import { button, heading, icon, notice } from "../controls.js";
import { fill, h, latest } from "../dom.js";
import { tagFilter } from "../tagfilter.js";
import { address } from "../text.js";
import { trackList } from "../tracks.js";

const PAGE = 50;

export default async function browse(root, { parameters, signal }) {
  const tags = await get("tags", {}, signal);
  const chosen = { tag: parameters.getAll("tag"), without: parameters.getAll("without") };
  const list = trackList("Tracks"), hints = h("span.chips"), foot = h("div.foot");
  const filter = tagFilter(tags, chosen, () => search());
  const input = h("input", {
    type: "search",
    ariaLabel: "Search",
    placeholder: "Artist, title or tag",
    maxLength: 500,
    value: parameters.get("q") ?? "",
    oninput: () => search(),
    onkeydown: (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      (list.querySelector("button") ?? hints.firstChild)?.focus();
    },
  });

  const search = latest(async (signal, skip = 0) => {
    const query = { q: input.value.trim(), ...chosen };
    showHints();
    const found = await get("tracks", { ...query, n: PAGE + 1, skip }, signal);
    history.replaceState(null, "", address("#/browse", query));
    const fromFoot = foot.contains(document.activeElement);
    list.show([...list.tracks.slice(0, skip), ...found.slice(0, PAGE)]);
    if (fromFoot) list.children[skip]?.querySelector("button").focus();
    const advice = hints.children.length
      ? "To search by a tag instead, choose it above."
      : "Try fewer words, or remove a tag.";
    fill(
      foot,
      found.length > PAGE && button("Show more", () => search(list.tracks.length)),
      !list.tracks.length && notice("No track matches", advice),
    );
  }, signal);

  /** Offers the tags whose names begin like the last words typed. */
  function showHints() {
    const words = input.value.trim().split(/\s+/);
    const offers = tags.flatMap(({ name }) => {
      const begins = (_, at) =>
        name.toLowerCase().startsWith(words.slice(at).join(" ").toLowerCase());
      const at = words.at(-1).length > 1 ? words.findIndex(begins) : -1;
      const onclick = () => {
        input.value = words.slice(0, at).join(" ");
        input.focus();
        filter.add("tag", name);
      };
      return at < 0 ? [] : h("button.chip.offer", { type: "button", onclick }, icon("tag"), name);
    });
    fill(hints, offers.slice(0, 5));
  }

  fill(
    root,
    heading("Browse"),
    h("label.field.large", {}, icon("search"), input, h("kbd", { ariaHidden: "true" }, "/")),
    h("div.chips.filters", {}, filter, hints),
    list,
    foot,
  );
  if (parameters.has("search")) input.focus();
  // A scan adds tracks to the list, but never under the pointer or the keyboard.
  onRevision(() => {
    if (list.tracks.length <= PAGE && !list.matches(":hover, :focus-within")) search();
  }, signal);
  await search();
}
