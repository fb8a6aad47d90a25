// The game's questions. One is always fetched ahead, with its excerpts, so the next is ready at once.

import { request, send } from "../api.js";

const REMEMBERED = 1000, TRIES = 5;

export class Rounds {
  #seen = [];
  #ahead = [];

  constructor(signal) {
    this.signal = signal;
  }

  /** Resolves to `{ tracks, sounds }`: three tracks, and a Blob of each one's excerpt. */
  async next() {
    // What failed ahead of time may work now: a scan has added tracks, or a drive is back.
    const round = await this.#ahead.shift() ?? await this.#fetch();
    if (!this.#ahead.length) this.#ahead.push(this.#fetch().catch(() => null));
    return round;
  }

  /** The library never repeats a question that was answered, so it need not be told of this one. */
  settle(tracks) {
    this.#seen = this.#seen.filter((ids) => !tracks.every(({ id }) => ids.includes(id)));
  }

  putBack(round) {
    this.#ahead.unshift(round);
  }

  async excerpts(tracks) {
    const { signal } = this;
    const fetchOne = async ({ id }) => (await request(`tracks/${id}/excerpt`, { signal })).blob();
    return { tracks, sounds: await Promise.all(tracks.map(fetchOne)) };
  }

  async #fetch(tries = TRIES) {
    const skipped = this.#seen.slice(-REMEMBERED);
    const tracks = await send("POST", "questions", { skipped }, { signal: this.signal });
    this.#seen.push(tracks.map((track) => track.id));
    // The library's order must not hint at the answer.
    const shuffled = tracks.map((track) => [Math.random(), track]).sort(([a], [b]) => a - b);
    try {
      return await this.excerpts(shuffled.map(([, track]) => track));
    } catch (error) {
      if (tries === 1 || this.signal.aborted) throw error;
      return this.#fetch(tries - 1);
    }
  }
}
