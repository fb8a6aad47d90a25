// A track's picture. It is drawn from the sound, so tracks that are alike look alike.

import { h } from "./dom.js";

export function sleeve(track) {
  const [ground, disc, turn] = track.sleeve;
  return h("span.sleeve", { "--ground": ground, "--disc": disc, "--turn": `${turn}deg` });
}
