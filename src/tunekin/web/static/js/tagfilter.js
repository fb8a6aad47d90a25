// Tags to want and tags to leave out, as chips.

import { iconButton } from "./controls.js";
import { fill, h, keepingFocus } from "./dom.js";
import { groupName } from "./text.js";

/** The tags as a menu's groups. */
export function tagOptions(tags, prefix = "") {
  return [...Map.groupBy(tags, (tag) => tag.group)].map(([group, members]) =>
    h(
      "optgroup",
      { label: groupName(group) },
      members.map(({ name }) => name).sort().map((name) => new Option(name, prefix + name)),
    )
  );
}

/** On a closed menu, each arrow or letter would choose a tag at once. */
function openMenu(event) {
  const choosing = /^(Arrow\w+|\w)$/.test(event.key) && !event.ctrlKey && !event.metaKey &&
    !event.altKey;
  if (!choosing || !event.target.showPicker) return;
  event.preventDefault();
  event.target.showPicker();
}

/** Edits `chosen.tag` and `chosen.without`. `add(side, name)` does so from outside. */
export function tagFilter(tags, chosen, onchange = () => {}) {
  const element = h("div.chips");

  function set(side, name) {
    for (const each of ["tag", "without"]) {
      chosen[each] = chosen[each].filter((other) => other !== name);
    }
    chosen[side]?.push(name);
    keepingFocus(element, draw);
    onchange();
  }

  const chip = (side) => (name) =>
    h(
      `span.chip.chosen.${side}`,
      {},
      side === "without" ? `not ${name}` : name,
      iconButton("close", `Remove ${name}`, () => set(null, name), { "data-focus": side }),
    );
  const menu = (side, label) =>
    h(
      "select.chip",
      {
        ariaLabel: label,
        "data-focus": side,
        onkeydown: openMenu,
        onchange: (event) => set(side, event.target.value),
      },
      new Option(`${label}…`, ""),
      tagOptions(tags),
    );
  const draw = () =>
    fill(
      element,
      menu("tag", "With tag"),
      menu("without", "Without tag"),
      chosen.tag.map(chip("tag")),
      chosen.without.map(chip("without")),
    );

  element.add = set;
  return draw();
}
