// Odd one out: three excerpts, and which of them is least like the other two.

import { send } from "../api.js";
import { button, heading, icon, notice } from "../controls.js";
import { fill, h, shortcuts } from "../dom.js";
import { audio as music } from "../player.js";
import { trackList } from "../tracks.js";
import { findings } from "./findings.js";
import { Rounds } from "./rounds.js";

const ANSWER_KEYS = ["Q", "W", "E"];

export default async function ear(root, { signal }) {
  const rounds = new Rounds(signal), report = findings(signal), audio = h("audio");
  const past = []; // { tracks, odd, answer }; a skipped round has neither of the last two
  let round, sounding = -1, heard = new Set(), busy = false, listening = false;

  const discs = [0, 1, 2].map((place) =>
    h(
      "button.disc",
      { type: "button", ariaLabel: `Listen to ${place + 1}`, onclick: () => listen(place) },
      h("span.label", {}, icon("play"), icon("pause")),
    )
  );
  const card = (disc, place) =>
    h(
      "div.card.contender",
      { "--colour": `var(--shade-${place})` },
      h("span.hint", {}, "Listen", h("kbd", {}, `${place + 1}`)),
      disc,
      button("Odd one", () => move(answer, place), {
        key: ANSWER_KEYS[place],
        ariaLabel: `${place + 1} is the odd one out`,
      }),
    );
  const table = h("div.contenders", {}, discs.map(card)), trouble = h("div");
  const skipButton = button("Skip", () => move(skip), { key: "S" });
  const undoButton = button("Undo", () => move(undo), { key: "U", symbol: "undo", disabled: true });
  const oddMark = (track) => track === past.at(-1).odd && h("span.chip.chosen", {}, "odd one");
  const reveal = trackList("The last round", { detail: oddMark });
  const last = h("section", { hidden: true }, h("h2", {}, "You just heard"), reveal);

  function listen(place) {
    if (!round) return;
    if (place === sounding && !audio.paused) return stop();
    music.pause();
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(round.sounds[place]);
    audio.volume = music.volume;
    [sounding, listening] = [place, true];
    heard.add(place);
    audio.play().catch(() => {}); // Refused only when another excerpt has taken over.
    showSound();
  }

  function stop() {
    audio.pause();
    listening = false;
  }

  function showSound() {
    discs.forEach((disc, place) => {
      disc.ariaPressed = place === sounding && !audio.paused;
      const share = place === sounding ? audio.currentTime / audio.duration || 0 : 0;
      disc.style.setProperty("--share", share);
    });
  }

  /** One move at a time, so that a second key press cannot answer a round that was never shown. */
  async function move(action, ...parameters) {
    if (busy) return;
    table.ariaBusy = busy = true;
    try {
      await action(...parameters);
    } finally {
      table.ariaBusy = busy = false;
    }
  }

  async function answer(place) {
    if (!round) return;
    const { tracks } = round, odd = tracks[place];
    const alike = tracks.filter((track) => track !== odd).map((track) => track.id);
    const saved = await send("POST", "answers", { alike, odd: odd.id }, { keepalive: true });
    past.push({ tracks, odd, answer: saved.id });
    rounds.settle(tracks);
    report.answered(saved.answers);
    await advance();
  }

  async function skip() {
    if (!round) return;
    past.push({ tracks: round.tracks });
    await advance();
  }

  async function undo() {
    if (!past.length) return;
    const { tracks, answer } = past.at(-1);
    if (answer) await send("DELETE", `answers/${answer}`);
    past.pop();
    report.refresh();
    if (round) rounds.putBack(round);
    await advance(rounds.excerpts(tracks));
  }

  async function advance(coming = rounds.next()) {
    audio.pause();
    [round, sounding, heard] = [null, -1, new Set()];
    try {
      round = await coming;
      fill(trouble);
    } catch (error) {
      const again = button("Try again", () => move(advance));
      fill(trouble, notice("No question to ask", error.message, again));
    }
    table.hidden = skipButton.disabled = !round;
    last.hidden = undoButton.disabled = !past.length;
    reveal.show(past.at(-1)?.tracks ?? []);
    showSound();
    if (listening && !signal.aborted) listen(0);
  }

  audio.ontimeupdate = audio.onpause = showSound;
  audio.onended = () => {
    const unheard = [0, 1, 2].find((place) => !heard.has(place));
    if (unheard !== undefined) listen(unheard);
  };
  music.addEventListener("play", stop, { signal });
  signal.addEventListener("abort", () => (stop(), URL.revokeObjectURL(audio.src)));
  const keys = { s: () => move(skip), u: () => move(undo) };
  ANSWER_KEYS.forEach((key, place) => {
    keys[place + 1] = () => listen(place);
    keys[key.toLowerCase()] = () => move(answer, place);
  });
  shortcuts(keys, signal);

  fill(
    root,
    h(
      "div.section-title",
      {},
      heading(
        "Odd one out",
        "Which is least like the other two? Go by your ear: no answer is wrong.",
      ),
      h("div.buttons", {}, undoButton, skipButton),
    ),
    table,
    trouble,
    report.element,
    last,
    audio,
  );
  await Promise.all([report.refresh(), move(advance)]);
}
