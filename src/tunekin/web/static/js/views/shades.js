// The map's colours, its legend, and where the legend's names stand on the map.

import { h } from "../dom.js";

const CELLS = 9, CELL = 20_001 / CELLS;

export const cssColour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** "#rrggbb" for each shade from -1 up: a colour for each tag, or a ramp for one tag's score. */
export function palette(byScore) {
  const none = cssColour("shade-none");
  if (!byScore) {
    return [
      none,
      ...Array.from({ length: 8 }, (_, index) => cssColour(`shade-${index}`)),
    ];
  }
  const channels = (hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  const stops = [none, cssColour("shade-some"), cssColour("shade-all")].map(channels);
  const ramp = Array.from({ length: 101 }, (_, score) => {
    const [from, to] = stops.slice(score < 50 ? 0 : 1),
      share = (score < 50 ? score : score - 50) / 50;
    const mixed = from.map((value, index) => Math.round(value + share * (to[index] - value)));
    return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
  });
  return [none, ...ramp];
}

/** The points' indices, so that those which say most are drawn last. */
export function drawingOrder({ shades }, byScore) {
  const layers = Array.from({ length: 101 }, () => []);
  shades.forEach((shade, index) => layers[byScore ? shade : Number(shade >= 0)].push(index));
  return Uint32Array.from(layers.flat());
}

export function legend(points, byScore, onchoose) {
  if (byScore) return h("span.ramp", {}, `not ${points.legend[0]}`, h("i"), points.legend[0]);
  const entry = (name, shade) =>
    h(
      "button.chip.swatch",
      { type: "button", "--colour": `var(--shade-${shade})`, onclick: () => onchoose(name) },
      name,
    );
  const rest = points.shades.includes(-1) &&
    h("span.chip.swatch", { "--colour": "var(--shade-none)" }, "none of these");
  return [points.legend.map(entry), rest];
}

/** For each tag of the legend, the index of a point where that tag is thickest. */
export function captions({ x, y, shades, legend }) {
  const cellOf = (index) =>
    CELLS * Math.floor((y[index] + 10_000) / CELL) + Math.floor((x[index] + 10_000) / CELL);
  const all = new Float32Array(CELLS ** 2);
  const members = legend.map(() => Array.from(all, () => []));
  shades.forEach((shade, index) => {
    all[cellOf(index)]++;
    members[shade]?.[cellOf(index)].push(index);
  });
  return members.flatMap((cells, shade) => {
    const weights = cells.map((cell, at) => cell.length ** 2 / (all[at] || 1));
    const best = cells[weights.indexOf(Math.max(...weights))];
    const middle = best.sort((a, b) => y[a] - y[b])[best.length >> 1];
    return best.length ? { name: legend[shade], shade, index: middle } : [];
  });
}
