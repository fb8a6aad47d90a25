// The one player, and its bar at the foot of the page.

import { request } from "./api.js";
import { icon, iconButton, toast } from "./controls.js";
import { fill, h } from "./dom.js";
import { sleeve } from "./sleeve.js";
import { clock } from "./text.js";

export const audio = h("audio");
export const now = { track: null };
let queue = () => [];
let decoding = false, startAt = 0, dragging = false, failures = 0;

/** Plays a track from a time. `tracks()` gives the list that it goes on through. */
export function play(track, tracks = () => [], seconds = 0) {
  queue = tracks;
  if (track.id === now.track?.id && !audio.error) audio.currentTime = seconds;
  else load(track, seconds, false);
  resume();
}

/** Like `play`, but pauses or resumes the track that is already on. */
export function toggle(track = now.track, tracks = queue) {
  if (!track) return;
  queue = tracks;
  if (track.id !== now.track?.id || audio.error) play(track, tracks);
  else if (audio.paused) resume();
  else audio.pause();
}

export const isPlaying = (track) => track.id === now.track?.id && !audio.paused;

/** Calls `listener` when the track changes, starts or stops. */
export function onPlayback(listener, signal) {
  for (const type of ["play", "pause", "emptied"]) {
    audio.addEventListener(type, listener, { signal });
  }
}

// A refusal means a newer track has taken over, or is reported by the "error" event.
const resume = () => audio.play().catch(() => {});

function load(track, seconds, decode) {
  [now.track, startAt, decoding] = [track, seconds, decode];
  audio.src = `api/tracks/${track.id}/audio${decode ? "?decode=true" : ""}`;
  audio.currentTime = seconds;
  showTrack(track);
}

function neighbour(step) {
  const tracks = queue(), place = tracks.findIndex((track) => track.id === now.track.id);
  return place < 0 ? undefined : tracks[place + step];
}

const next = () => neighbour(1) && play(neighbour(1), queue);
const previous = () => play((audio.currentTime < 3 && neighbour(-1)) || now.track, queue);

async function recover() {
  const track = now.track;
  if (!decoding) {
    // The browser lacks this codec, or the file is damaged: the server decodes it instead.
    load(track, audio.currentTime || startAt, true);
    return resume();
  }
  audio.pause();
  const cause = await request(`tracks/${track.id}/audio?decode=true`, {
    headers: { Range: "bytes=0-99" },
  }).then(() => `This browser cannot play ${track.title}; try another.`, (error) => error.message);
  toast(cause);
  // One bad file is passed over. When a drive is unplugged, they all are bad.
  if (now.track === track && ++failures < 3) next();
}

const about = h("a.now-playing");
const elapsed = h("time"), length = h("time");
const playButton = iconButton("play", "Play", () => toggle());
const nextButton = iconButton("next", "Next track", next);
const seek = h("input.slider", {
  type: "range",
  ariaLabel: "Position",
  oninput: () => (dragging = true, showTime(seek.valueAsNumber)),
  onchange: () => (dragging = false, audio.currentTime = seek.valueAsNumber),
  onkeydown: (event) => {
    const step = { ArrowLeft: -5, ArrowRight: 5 }[event.key];
    if (!step) return;
    event.preventDefault();
    audio.currentTime += step;
  },
});
const volume = h("input.slider", {
  type: "range",
  ariaLabel: "Volume",
  value: 100,
  "--share": 1,
  oninput: () => {
    volume.style.setProperty("--share", volume.value / 100);
    audio.volume = (volume.value / 100) ** 2;
  },
});

function showTrack(track) {
  const { id, title, artist, album, duration } = track;
  about.href = `#/track/${id}`;
  const names = h("span.names", {}, h("strong", {}, title), h("small", {}, artist || album));
  fill(about, sleeve(track), names);
  seek.max = Math.ceil(duration);
  length.textContent = clock(duration);
  showTime(startAt);
  document.getElementById("player").hidden = false;
  if (navigator.mediaSession) {
    navigator.mediaSession.metadata = new MediaMetadata({ title, artist, album });
  }
}

function showTime(seconds) {
  seek.value = seconds;
  seek.ariaValueText = elapsed.textContent = clock(seconds);
  seek.style.setProperty("--share", seek.value / seek.max);
  nextButton.disabled = !neighbour(1);
}

export function mountPlayer(bar) {
  playButton.classList.add("main");
  fill(
    bar,
    about,
    h(
      "div.transport",
      {},
      iconButton("previous", "Previous track", previous),
      playButton,
      nextButton,
    ),
    h("div.position", {}, elapsed, seek, length),
    h("div.volume", {}, icon("volume"), volume),
    audio,
  );
  audio.addEventListener("timeupdate", () => dragging || showTime(audio.currentTime));
  audio.addEventListener("playing", () => failures = 0);
  audio.addEventListener("ended", next);
  audio.addEventListener("error", recover);
  onPlayback(() => {
    playButton.ariaLabel = playButton.title = audio.paused ? "Play" : "Pause";
    fill(playButton, icon(audio.paused ? "play" : "pause"));
  });
  navigator.mediaSession?.setActionHandler("nexttrack", next);
  navigator.mediaSession?.setActionHandler("previoustrack", previous);
}
