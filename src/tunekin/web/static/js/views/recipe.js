// The form that asks for a playlist.

import { button, iconButton, toast } from "../controls.js";
import { fill, h, keepingFocus } from "../dom.js";
import { makeMix, mix } from "../mix.js";
import { trackPicker } from "../picker.js";
import { tagFilter } from "../tagfilter.js";
import { counted } from "../text.js";

// It outlives the view, so that a look at a track does not empty the form.
const recipe = { seeds: [], to: [], tag: [], without: [], length: 25, unit: "count" };

export function recipeForm(tags, signal) {
  const length = h("input", {
    type: "number",
    ariaLabel: "Length",
    min: 1,
    max: 1000,
    required: true,
    value: recipe.length,
    oninput: () => recipe.length = length.valueAsNumber,
  });
  const unit = h(
    "select.button",
    { ariaLabel: "Unit of length", onchange: () => recipe.unit = unit.value },
    new Option("tracks", "count"),
    new Option("minutes", "minutes"),
  );
  unit.value = recipe.unit;

  async function onsubmit(event) {
    event.preventDefault();
    await makeMix({
      seeds: recipe.seeds.map((track) => track.id),
      to: recipe.to[0]?.id,
      tags: recipe.tag,
      without: recipe.without,
      [recipe.unit]: recipe.length,
    });
    if (
      recipe.unit === "count" && mix().length < recipe.length && !document.querySelector(".toast")
    ) {
      toast(`Only ${counted(mix().length, "track")} passed; loosen the tags for more.`);
    }
  }

  const part = (name, ...fields) => h("fieldset", {}, h("legend", {}, name), fields);
  return h(
    "form.card.recipe",
    { onsubmit },
    h("h2", {}, "Make one"),
    part("Start from", chooser("seeds", "Add a seed track", 100, signal)),
    part("Travel to, for a path", chooser("to", "Choose the last track", 1, signal)),
    part("Tags", tagFilter(tags, recipe)),
    part("Length", h("div.buttons", {}, h("label.field.short", {}, length), unit)),
    button("Make playlist", null, { type: "submit", primary: true }),
  );
}

/** A picker for `recipe[field]`, and chips for the last `most` tracks picked. */
function chooser(field, label, most, signal) {
  const chips = h("div.chips");
  const without = (track) => recipe[field].filter(({ id }) => id !== track.id);
  function set(tracks) {
    recipe[field] = tracks.slice(-most);
    const chip = (track) =>
      h(
        "span.chip.chosen",
        {},
        h("span", {}, track.title),
        iconButton("close", `Remove ${track.title}`, () => set(without(track))),
      );
    keepingFocus(chips, () => fill(chips, recipe[field].map(chip)));
  }
  set(recipe[field]);
  return [trackPicker(label, (track) => set([...without(track), track]), signal), chips];
}
