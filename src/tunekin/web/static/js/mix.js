// The playlist that is being put together. The browser keeps it, one for each library.

import { activity } from "./activity.js";
import { send } from "./api.js";
import { button, toast } from "./controls.js";

const MOST = 1000;
const events = new EventTarget();
const key = () => `playlist of ${activity.library}`;
let tracks = [];

export const mix = () => tracks;

export function onMix(listener, signal) {
  events.addEventListener("change", listener, { signal });
}

/** Reads the stored list. Tracks that are missing now stay stored until the list is changed. */
export async function restoreMix() {
  const stored = JSON.parse(localStorage.getItem(key())) ?? [];
  const ids = stored.map(([id]) => id);
  const found = ids.length ? await send("POST", "tracks/lookup", { tracks: ids }) : [];
  // A library that was scanned anew gives the same ids to other tracks.
  const lengths = new Map(stored);
  tracks = found.filter(({ id, duration }) => lengths.get(id) === duration);
  events.dispatchEvent(new Event("change"));
}

export function setMix(list) {
  tracks = list;
  localStorage.setItem(key(), JSON.stringify(list.map(({ id, duration }) => [id, duration])));
  events.dispatchEvent(new Event("change"));
}

/** Like `setMix`, with a way back to a list that may have taken work. */
export function replaceMix(list, message) {
  const before = tracks;
  setMix(list);
  if (before.length) toast(message, button("Undo", () => setMix(before)));
}

export async function makeMix(recipe) {
  replaceMix(await send("POST", "playlists", recipe), "Replaced the playlist.");
  if (!location.hash.startsWith("#/playlist")) location.hash = "#/playlist";
}

export function addToMix(track) {
  if (tracks.some(({ id }) => id === track.id)) return toast("That is already in the playlist.");
  if (tracks.length >= MOST) return toast("The playlist is full; remove a track first.");
  setMix([...tracks, track]);
  toast(`Added ${track.title} to the playlist.`);
}

addEventListener("storage", (event) => event.key === key() && restoreMix());
