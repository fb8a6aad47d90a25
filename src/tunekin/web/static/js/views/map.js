// The collection as a map: near means alike.

import { onRevision } from "../activity.js";
import { get } from "../api.js";
import { button, heading, iconButton, waiting } from "../controls.js";
import { fill, h, latest } from "../dom.js";
import { makeMix } from "../mix.js";
import { now, onPlayback, play } from "../player.js";
import { sleeve } from "../sleeve.js";
import { tagOptions } from "../tagfilter.js";
import { address, counted, groupName } from "../text.js";
import { gestures } from "./gestures.js";
import { drawOverlay } from "./overlay.js";
import { Plot } from "./plot.js";
import { captions, drawingOrder, legend, palette } from "./shades.js";

const PLAYLIST_TRACKS = 50;
const KEYS = "Arrows move, + and − zoom, Enter plays the middle, S selects what is in view.";

export default async function map(root, { parameters, signal }) {
  const tags = await get("tags", {}, signal);
  const marks = { captions: [], rings: [], lasso: null };
  let hovered = -1, playing = -1, sought = -1, selected = [];

  const surface = h("canvas.surface", {
    tabIndex: 0,
    role: "application",
    ariaLabel: `Map. ${KEYS}`,
  });
  const plot = new Plot(h("canvas"), drawMarks);
  const tip = h("div.tip", { hidden: true }), key = h("div.chips.legend");
  const bar = h("div.selection", { hidden: true }), veil = waiting("Laying out your collection…");
  const update = button("Update the map", () => load(), { hidden: true });
  const lasso = button("Select", () => lasso.ariaPressed = lasso.ariaPressed !== "true", {
    symbol: "lasso",
    ariaPressed: false,
  });
  const colouring = colourMenu(tags, parameters, () => load());
  const byScore = () => colouring.value.startsWith("tag:");

  const load = latest(async (signal) => {
    const [, kind, name] = colouring.value.match(/(\w+):(.*)/s);
    const points = await get("map", { [kind]: name }, signal);
    history.replaceState(null, "", address("#/map", { [kind]: name }));
    const chosen = new Set(Array.from(selected, (index) => plot.points.ids[index]));
    plot.colours = palette(byScore());
    plot.setPoints(points, drawingOrder(points, byScore()));
    marks.captions = byScore() ? [] : captions(points);
    [hovered, veil.hidden, update.hidden] = [-1, true, true];
    sought = points.ids.indexOf(Number(parameters.get("track")));
    playing = points.ids.indexOf(now.track?.id);
    select(plot.order.filter((index) => chosen.has(points.ids[index])));
    fill(key, legend(points, byScore(), (tag) => (colouring.value = `tag:${tag}`, load())));
    plot.draw();
  }, signal);

  function drawMarks() {
    marks.rings = [hovered, playing, sought];
    drawOverlay(surface, plot, marks);
    if (hovered < 0) return;
    tip.style.setProperty("--x", `${plot.screenX[hovered]}px`);
    tip.style.setProperty("--y", `${plot.screenY[hovered]}px`);
  }

  const describe = latest(async (signal, index) => {
    tip.hidden = true;
    if (index < 0) return;
    const track = await get(`tracks/${plot.points.ids[index]}`, {}, signal);
    const words = [track.artist, ...track.tags.slice(0, 3)].filter(Boolean).join(" · ");
    fill(
      tip,
      sleeve(track),
      h("span.names", {}, h("strong", {}, track.title), h("small", {}, words)),
    );
    tip.hidden = false;
  }, signal);

  function hover(x, y) {
    const index = plot.nearest(x, y, 14);
    if (index === hovered) return;
    describe(hovered = index);
    surface.classList.toggle("pointing", index >= 0);
    drawMarks();
  }

  const playPoint = latest(async (signal, index) => {
    if (index >= 0) play(await get(`tracks/${plot.points.ids[index]}`, {}, signal));
  }, signal);

  function select(indices) {
    selected = indices;
    plot.lit = indices.length ? new Uint8Array(plot.order.length) : null;
    indices.forEach((index) => plot.lit[index] = 1);
    plot.redraw();
    bar.hidden = !indices.length;
    fill(
      bar,
      h("span", { role: "status" }, counted(indices.length, "track")),
      button("Make a playlist", makePlaylist, { primary: true }),
      iconButton("close", "Clear the selection", () => (select([]), surface.focus())),
    );
  }

  /** Of a large region, tracks from all across it. */
  function makePlaylist() {
    const { ids, x } = plot.points, across = selected.toSorted((a, b) => x[a] - x[b]);
    const count = Math.min(across.length, PLAYLIST_TRACKS);
    const among = Array.from(
      { length: count },
      (_, n) => ids[across[Math.floor(n * across.length / count)]],
    );
    return makeMix({ seeds: [among[0]], among, count });
  }

  const zooms = h(
    "div.zooms",
    {},
    iconButton("plus", "Zoom in", () => plot.zoomBy(1.5)),
    iconButton("minus", "Zoom out", () => plot.zoomBy(1 / 1.5)),
    iconButton("fit", "Show everything", () => plot.look(0, 0, 1)),
  );
  const stage = h(
    "div.stage",
    {},
    plot.canvas,
    surface,
    h("p.keys", {}, KEYS),
    bar,
    tip,
    zooms,
    veil,
  );
  fill(
    root,
    h(
      "div.section-title",
      {},
      heading("Map", "Near means alike. Click a track to hear it."),
      h("div.buttons", {}, update, colouring, lasso),
    ),
    stage,
    key,
  );
  const watcher = new ResizeObserver(() => plot.resize(stage.clientWidth, stage.clientHeight));
  watcher.observe(stage);
  signal.addEventListener("abort", () => watcher.disconnect());

  await load();
  if (sought >= 0) plot.look(plot.points.x[sought], plot.points.y[sought], 2.5);
  gestures(surface, plot, {
    hover,
    tap: (x, y, reach) => playPoint(plot.nearest(x, y, reach)),
    selecting: () => lasso.ariaPressed === "true",
    trace: (polygon) => (marks.lasso = polygon, drawMarks()),
    select: (polygon) => (select(plot.inside(polygon)), lasso.ariaPressed = false),
  });
  onPlayback(() => (playing = plot.points.ids.indexOf(now.track?.id), drawMarks()), signal);
  onRevision(() => update.hidden = false, signal);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => load(), { signal });
}

function colourMenu(tags, parameters, onchange) {
  const groups = [...new Set(tags.map((tag) => tag.group))];
  const menu = h(
    "select.button",
    { ariaLabel: "Colour by", onchange },
    groups.map((group) =>
      new Option(`Colour by ${groupName(group).toLowerCase()}`, `group:${group}`)
    ),
    tagOptions(tags, "tag:"),
  );
  const kind = parameters.has("tag") ? "tag" : "group";
  menu.value = `${kind}:${parameters.get(kind) ?? "genre"}`;
  menu.selectedIndex = Math.max(menu.selectedIndex, 0);
  return menu;
}
