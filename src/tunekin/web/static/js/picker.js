// A search field that offers tracks to pick: an ARIA combobox.

import { get } from "./api.js";
import { icon } from "./controls.js";
import { fill, h, latest } from "./dom.js";
import { sleeve } from "./sleeve.js";

let pickers = 0;

export function trackPicker(label, onpick, signal) {
  const id = `picker-${++pickers}`;
  let found = [], active = 0, searching;
  const options = h("ul.options", { id, role: "listbox", ariaLabel: label, hidden: true });
  const input = h("input", {
    type: "text",
    role: "combobox",
    ariaLabel: label,
    ariaExpanded: "false",
    "aria-controls": id,
    placeholder: label,
    autocomplete: "off",
    maxLength: 500,
    oninput: () => searching = search(),
    onblur: () => show(false),
    onkeydown,
  });
  const search = latest(async (signal) => {
    const q = input.value.trim();
    [found, active] = [q ? await get("tracks", { q, n: 7 }, signal) : [], 0];
    show(Boolean(q) && document.activeElement === input);
  }, signal);

  function show(open) {
    options.hidden = !open;
    input.ariaExpanded = open;
    input.setAttribute("aria-activedescendant", open ? `${id}-${active}` : "");
    const none = h("li.none", {}, "No artist or title has these words.");
    fill(options, found.length ? found.map(option) : none);
  }

  function option(track, index) {
    const properties = {
      id: `${id}-${index}`,
      role: "option",
      ariaSelected: index === active,
      onmousedown: (event) => event.preventDefault(), // keeps the focus in the field
      onclick: () => pick(track),
    };
    const names = [h("strong", {}, track.title), h("small", {}, track.artist)];
    return h("li", properties, sleeve(track), h("span.names", {}, names));
  }

  function pick(track) {
    input.value = "";
    search();
    onpick(track);
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      active = (active + step + found.length) % found.length;
      show(true);
    } else if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      await searching; // A quick typist means the best match of all that they typed.
      if (found[active]) pick(found[active]);
    } else if (event.key === "Escape") show(false);
  }

  return h("div.picker", {}, h("label.field", {}, icon("search"), input), options);
}
