// What the answers have taught: how well each distance predicts them, and what the listener goes by.

import { activity, onFinished, running, startJob } from "../activity.js";
import { get } from "../api.js";
import { button, meter, waiting } from "../controls.js";
import { fill, h, keepingFocus, latest } from "../dom.js";
import { capital, counted, percent } from "../text.js";

const LEARN_EVERY = 10;

export function findings(signal) {
  const element = h("div.columns.even");
  let needed = Infinity;

  const refresh = latest(async (signal) => {
    const ear = await get("ear", {}, signal);
    needed = ear.needed;
    keepingFocus(element, () => fill(element, accuracy(ear, learn), attention(ear)));
  }, signal);

  async function learn() {
    await startJob("similarity");
    await refresh();
  }

  onFinished("similarity", () => refresh(), signal);
  const answered = (count) => count >= needed && count % LEARN_EVERY === 0 ? learn() : refresh();
  return { element, refresh, answered };
}

const bar = (name, share, faint) =>
  h(
    faint ? "li.faint" : "li",
    {},
    h("span", {}, name),
    meter(share),
    h("small", {}, percent(share)),
  );

function method({ answers, gain_error: error }) {
  const margin = Math.round(200 * error); // two standard errors, in points
  return `Pairs put in the right order, in ${
    counted(answers, "answer")
  } hidden from the learner in turn. ` +
    `Guessing gets 50%, and the gap may be off by ${counted(margin, "point")}.`;
}

function accuracy({ answers, needed, accuracy: learned }, learn) {
  const title = h(
    "div.section-title",
    {},
    h("h2", {}, "Predicting your answers"),
    h("span.muted", { role: "status" }, counted(answers, "answer")),
  );
  if (answers < needed && !learned) {
    const advice = `After ${
      counted(needed - answers, "more answer")
    }, Tunekin starts to learn your ear.`;
    return h("section.card", {}, title, meter(answers / needed), h("p.muted", {}, advice));
  }
  const error = activity.jobs.similarity?.error;
  const behind = learned?.answers !== answers && answers >= needed;
  return h(
    "section.card",
    {},
    title,
    learned && [
      h(
        "ul.scores.plain",
        {},
        bar("Default", learned.default_accuracy, true),
        bar("Learned", learned.learned_accuracy),
      ),
      h("p", {}, learned.verdict),
      h(
        "p.muted",
        {},
        method(learned),
      ),
    ],
    error && h("p.muted", {}, error),
    running("similarity") ? waiting("Learning…") : behind && button("Learn now", learn),
  );
}

function attention({ accuracy, attention: learned }) {
  const aspects = Object.entries(learned?.aspects ?? {}).sort(([, a], [, b]) => b - a);
  const promise = accuracy
    ? "So far, nothing sets your ear clearly apart from the default. It can take a hundred answers or more."
    : "Rhythm, timbre, harmony, dynamics or style? Your answers will tell.";
  return h(
    "section.card",
    {},
    h("h2", {}, "What you listen for"),
    aspects.length &&
      h("ul.scores.plain", {}, aspects.map(([name, share]) => bar(capital(name), share))),
    learned?.attends ? h("p", {}, learned.attends) : h("p.muted", {}, promise),
  );
}
