// Icons, buttons, meters and messages.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const SOLID = {
  play: "M8 5.5v13l11-6.5z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  next: "M6 6v12l9-6zM18 6v12",
  previous: "M18 6v12l-9-6zM6 6v12",
};
const OUTLINE = {
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l4.5 4.5",
  map: "M9 4 3 6v14l6-2 6 2 6-2V4l-6 2zM9 4v14M15 6v14",
  ear: "M3 17a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M14 17a3.5 3.5 0 1 0 7 0 " +
    "3.5 3.5 0 1 0-7 0M12 3l4 7H8z",
  tag: "M4 4h8l9 9-8 8-9-9zM8.5 8.5h.01",
  list: "M4 6h16M4 12h9M4 18h9M17 12v7l4.5-3.5z",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  check: "M5 13l4.5 4.5L19 7",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  lasso: "M7 15c-2.5-1-4-3-4-5 0-3.3 4-6 9-6s9 2.7 9 6-4 6-9 6H9M5 16a2 2 0 1 0 4 0 " +
    "2 2 0 1 0-4 0M7 18c0 2-1 3-2 3",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  volume: "M4 10v4h3l5 4V6l-5 4zM16 9a4 4 0 0 1 0 6M18.5 6.5a8 8 0 0 1 0 11",
};

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  const path = svg.appendChild(document.createElementNS(SVG, "path"));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon", `icon-${name}`, name in SOLID ? "solid" : "outline");
  svg.ariaHidden = "true";
  path.setAttribute("d", SOLID[name] ?? OUTLINE[name]);
  return svg;
}

/**
 * A button with words, and perhaps an icon before them and its key after them.
 * @param {Record<string, any>} options
 */
export function button(label, onclick, options = {}) {
  const { symbol, key, primary, ...properties } = options;
  return h(
    primary ? "button.button.primary" : "button.button",
    { type: "button", onclick, "aria-keyshortcuts": key, ...properties },
    symbol && icon(symbol),
    label,
    key && h("kbd", { ariaHidden: "true" }, key),
  );
}

export function iconButton(symbol, label, onclick, properties = {}) {
  const named = { type: "button", ariaLabel: label, title: label, onclick };
  return h("button.icon-button", { ...named, ...properties }, icon(symbol));
}

export const meter = (share) => h("span.meter", { "--share": share, ariaHidden: "true" });

export const heading = (title, lead) =>
  h("header.heading", {}, h("h1", {}, title), lead && h("p", {}, lead));

/** Stands where content would: what is the matter, and what to do next. */
export function notice(title, advice, ...actions) {
  const parts = advice.split("`").map((part, index) => index % 2 ? h("code", {}, part) : part);
  return h("div.notice", {}, h("h2", {}, title), h("p", {}, parts), actions);
}

export const waiting = (text) => h("p.waiting", { role: "status" }, text);

export function toast(text, action) {
  const element = h("div.toast", {}, h("span", {}, text), action);
  action?.addEventListener("click", () => element.remove());
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), action ? 15_000 : 2500 + 50 * text.length);
}
