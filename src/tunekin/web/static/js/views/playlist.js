// The playlist: make one, reorder it, play it, download it.

import { get, send } from "../api.js";
import { button, heading, iconButton, notice } from "../controls.js";
import { fill, h } from "../dom.js";
import { mix, onMix, replaceMix, setMix } from "../mix.js";
import { play } from "../player.js";
import { counted, roughly } from "../text.js";
import { trackList } from "../tracks.js";
import { recipeForm } from "./recipe.js";

export default async function playlist(root, { signal }) {
  const tags = await get("tags", {}, signal);
  const list = trackList("Playlist", { actions, queue: mix });
  const summary = h("h2", { role: "status" });
  const tools = h(
    "div.section-title",
    {},
    summary,
    h(
      "div.buttons",
      {},
      button("Play all", () => play(mix()[0], mix), { primary: true, symbol: "play" }),
      button("Download M3U8", download, { symbol: "download" }),
      button("Clear", () => replaceMix([], "Cleared the playlist.")),
    ),
  );
  const empty = notice(
    "The playlist is empty",
    "Make one from a track or a tag, add tracks with + as you browse, or select a region of the map.",
  );

  function draw() {
    list.show(mix());
    for (const row of list.children) row.draggable = true;
    const seconds = mix().reduce((sum, track) => sum + track.duration, 0);
    summary.textContent = `${counted(mix().length, "track")}, ${roughly(seconds)}`;
    tools.hidden = !mix().length;
    empty.hidden = !tools.hidden;
  }

  dragToReorder(list);
  onMix(draw, signal);
  draw();
  const columns = [h("aside", {}, recipeForm(tags, signal)), h("section", {}, tools, list, empty)];
  fill(
    root,
    heading("Playlist", "A mix around tracks that you like, or a path from one to another."),
    h("div.workbench.list-first", {}, columns),
  );
}

function actions(track, index) {
  const step = (symbol, to) =>
    iconButton(symbol, `Move ${track.title} ${symbol}`, () => move(index, to), {
      ariaDisabled: !mix()[to],
      "data-focus": `${symbol} ${track.id}`,
    });
  const remove = () => setMix(mix().toSpliced(index, 1));
  return [
    step("up", index - 1),
    step("down", index + 1),
    iconButton("close", `Remove ${track.title}`, remove, { "data-focus": `remove ${index}` }),
  ];
}

function move(from, to) {
  if (mix()[from] && mix()[to]) setMix(mix().toSpliced(from, 1).toSpliced(to, 0, mix()[from]));
}

function dragToReorder(list) {
  const place = (event) => [...list.children].findIndex((row) => row.contains(event.target));
  let from = -1;
  list.ondragstart = (event) => {
    from = place(event);
    event.dataTransfer.setData("application/x-tunekin-row", from);
  };
  list.ondragover = (event) => from >= 0 && event.preventDefault();
  list.ondrop = (event) => move(from, place(event));
  list.ondragend = () => from = -1;
}

async function download() {
  const name = mix()[0].title.slice(0, 100).toWellFormed();
  const file = await send("POST", "playlists/m3u8", { tracks: mix().map(({ id }) => id), name });
  const link = h("a", { href: URL.createObjectURL(file), download: `${name}.m3u8` });
  link.click();
  URL.revokeObjectURL(link.href);
}
