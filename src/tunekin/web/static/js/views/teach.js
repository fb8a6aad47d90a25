// Teach a tag: name it, give examples, then judge the suggestions.

import { activity, onActivity, onFinished, progress, running, startJob } from "../activity.js";
import { get, send } from "../api.js";
import { button, heading, icon, iconButton, meter, notice } from "../controls.js";
import { fill, h, keepingFocus, latest, shortcuts } from "../dom.js";
import { trackPicker } from "../picker.js";
import { isPlaying, play, toggle } from "../player.js";
import { address, counted } from "../text.js";
import { trackList } from "../tracks.js";

export default function teach(root, { parameters, signal }) {
  const tag = parameters.get("tag")?.trim();
  return tag ? lesson(root, tag, signal) : naming(root, signal);
}

async function naming(root, signal) {
  const lessons = await get("lessons", {}, signal);
  const input = h("input", {
    ariaLabel: "Name of the tag",
    placeholder: "late night, for running…",
    required: true,
    maxLength: 200,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = address("#/teach", { tag: input.value.trim() });
  };
  const entry = ({ tag, confirmed, rejected }) =>
    h(
      "a.card.names",
      { href: address("#/teach", { tag }) },
      h("strong", {}, tag),
      h("small", {}, `${counted(confirmed, "example")}, ${rejected} rejected`),
    );
  const steps = [
    ["Name it", "Any word that means something to you."],
    ["Give examples", "Two or three tracks that deserve it."],
    ["Say yes or no", "The suggestions improve with each one that you judge."],
  ];
  fill(
    root,
    heading("Teach a tag", "Your own word for a kind of music, learned from a few examples."),
    h(
      "form.naming",
      { onsubmit },
      h("label.field.large", {}, icon("tag"), input),
      button("Start", null, { type: "submit", primary: true }),
    ),
    h("ol.steps", {}, steps.map(([name, text]) => h("li", {}, h("strong", {}, name), text))),
    lessons.length &&
      h("section", {}, h("h2", {}, "Go on with"), h("div.tiles", {}, lessons.map(entry))),
  );
}

async function lesson(root, tag, signal) {
  const past = []; // { track, before }: the verdict that each of this visit's labels replaced
  let state, busy = false;

  const vote = (track, symbol, words, verdict, index) =>
    iconButton(symbol, `${words}: ${track.title}`, () => judge(track, verdict), {
      "data-focus": `${verdict} ${index}`,
    });
  const suggestions = trackList("Suggestions", {
    queue: () => [],
    detail: (track) => meter(track.score),
    actions: (track, index) => [
      vote(track, "check", "Yes", "confirmed", index),
      vote(track, "close", "No", "rejected", index),
    ],
  });
  const examples = trackList("Examples", {
    detail: () => null,
    actions: (track, index) => vote(track, "close", "Remove", null, index),
  });
  const first = (action) => () => suggestions.tracks[0] && action(suggestions.tracks[0]);
  const keys = {
    p: first((track) => toggle(track, () => [])),
    y: first((track) => judge(track, "confirmed")),
    n: first((track) => judge(track, "rejected")),
    u: undo,
  };
  const undoButton = button("Undo", undo, { key: "U", symbol: "undo" });
  const controls = h(
    "div.buttons.verdicts",
    {},
    button("Listen", keys.p, { key: "P" }),
    button("Yes", keys.y, { key: "Y", primary: true }),
    button("No", keys.n, { key: "N" }),
  );
  const tally = h("p.muted", { role: "status" }), empty = h("div"), training = h("section.card");

  const refresh = latest(async (signal) => {
    state = await get("lesson", { tag }, signal);
    suggestions.show(state.suggestions);
    examples.show(state.examples);
    controls.hidden = !state.suggestions.length;
    undoButton.disabled = !past.length;
    tally.textContent = `${counted(state.confirmed, "example")}, ${state.rejected} rejected`;
    const advice = state.examples.length
      ? ["Nothing left to suggest", "You have judged every track that comes close."]
      : ["Start with an example", "Search for a track that deserves this tag."];
    fill(empty, controls.hidden && notice(...advice));
    showTraining();
  }, signal);

  /** One label at a time, so that a second key press cannot judge a track that was never shown. */
  async function label(track, verdict, saved) {
    if (busy) return;
    busy = true;
    try {
      await send("PUT", "labels", { track: track.id, tag, verdict }, { keepalive: true });
      saved();
      await refresh();
    } finally {
      busy = false;
    }
  }

  async function judge(track, verdict) {
    const before = examples.tracks.some(({ id }) => id === track.id) ? "confirmed" : null;
    const goOn = verdict && isPlaying(track);
    await label(track, verdict, () => past.push({ track, before }));
    const [next] = suggestions.tracks;
    // A track's opening says little about it.
    if (goOn && next && next.id !== track.id) play(next, () => [], next.duration / 3);
  }

  function undo() {
    return past.length && label(past.at(-1).track, past.at(-1).before, () => past.pop());
  }

  function showTraining() {
    if (!state) return;
    const lacking = state.needed - state.confirmed, job = activity.jobs.tags;
    const advice = lacking > 0
      ? `Confirm ${counted(lacking, "more track")}, and every track can be scored for this tag.`
      : "This learns all your tags, and scores every track for them.";
    const learn = button("Learn the tag", () => startJob("tags"), {
      primary: true,
      disabled: lacking > 0,
      "data-focus": "learn",
    });
    const browse = state.scored &&
      h("a.button", { href: address("#/browse", { tag }) }, "See its tracks");
    keepingFocus(training, () =>
      fill(
        training,
        h("h2", {}, "Tag the whole library"),
        running("tags") ? progress(job) : [
          h("p.muted", {}, advice),
          (job?.error ?? state.outcome) && h("p", { role: "status" }, job?.error ?? state.outcome),
          h("div.buttons", {}, learn, browse),
        ],
      ));
  }

  const picker = trackPicker("Add an example", (track) => judge(track, "confirmed"), signal);
  const title = h(
    "header.heading",
    {},
    h("a.muted", { href: "#/teach" }, "Teach a tag"),
    h("h1", {}, tag),
    tally,
  );
  fill(
    root,
    h("div.section-title", {}, title, undoButton),
    h(
      "div.workbench",
      {},
      h("aside", {}, h("section.card", {}, h("h2", {}, "Examples"), picker, examples), training),
      h(
        "section.judging",
        {},
        h("div.section-title", {}, h("h2", {}, "Does it fit?"), controls),
        suggestions,
        empty,
      ),
    ),
  );
  shortcuts(keys, signal);
  onActivity(showTraining, signal);
  onFinished("tags", () => refresh(), signal);
  await refresh();
  if (controls.hidden) picker.querySelector("input").focus();
}
