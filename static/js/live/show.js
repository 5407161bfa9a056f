// What is on stage, as the broadcast tells it, and which second of it every screen should be showing.

import { lengthS, looped, SIDES, takeOf } from "../duel/duel.js";
import { Reels } from "../terminal/reels.js";
import { JitterBuffer, ServerClock } from "./clock.js";
import { Socket } from "./socket.js";

/** @import { Bracket } from "../ranking/records.js" */
/** @import { Composing, Duel, Message, Playback, Side } from "../records.js" */

// Viewers who were away for part of a run each fetch its casts, and a big room must not do so in one instant.
const FETCH_SPREAD_MS = { perViewer: 10, most: 5000 };

/** Fires "duel", "composing", "playback", "tournament" and "link" (the connection or the crowd). */
export class LiveShow extends EventTarget {
  /** @type {Duel | null} */
  duel = null;
  /** @type {Partial<Record<Side, Composing>>} Each with all of its text so far. */
  composing = {};
  /** @type {Playback | null} */
  playback = null;
  /** @type {Bracket | null} */
  bracket = null;
  /** @type {"connecting" | "online" | "offline"} */
  link = "connecting";
  crowd = { web: 0, ssh: 0 };
  clock = new ServerClock();
  reels = new Reels();

  #buffer = new JitterBuffer();
  #playedS = 0;
  #wantsPictures = true;
  #wantsEveryFrame;
  /** Whether this page has been connected and watching since before the run began. */
  #attended = false;
  #socket = new Socket(
    (message) => this.#hear(message),
    () => {
      this.#leave();
      this.#setLink("offline");
    },
  );

  /**
   * A viewer who was sent fewer frames, on a slow link or under the cap, loops those: fetching the rest would
   * spend what was saved. `everyFrame` is for the few screens that should fetch them anyway.
   */
  constructor({ everyFrame = false } = {}) {
    super();
    this.#wantsEveryFrame = everyFrame;
    // A hidden tab takes no output, and joining again is how it comes back to now.
    document.addEventListener("visibilitychange", () => this.connect(this.#wantsPictures));
  }

  /** @param {boolean} pictures false for someone who only votes */
  connect(pictures = true) {
    this.#wantsPictures = pictures;
    this.#leave();
    this.#socket.open(this.#watching ? "ws" : "ws?output=0");
  }

  /**
   * @param {"duel" | "composing" | "playback" | "tournament" | "link"} change
   * @param {() => void} listener
   */
  on(change, listener) {
    this.addEventListener(change, listener);
  }

  /** The second to draw now: behind the buffer while live, then round and round, unless the presenter holds it. */
  position() {
    const { duel, playback } = this;
    if (duel?.started_at == null || !this.clock.isSet) return 0;
    if (playback) {
      const t = playback.t + (playback.playing ? Math.max(0, this.clock.now() - playback.at) * playback.speed : 0);
      return playback.playing ? looped(t, duel) : Math.min(t, lengthS(duel));
    }
    const t = this.#elapsedS() - this.#buffer.delayS;
    if (duel.phase !== "running") return looped(t, duel);
    // When the buffer grows, the picture waits for it. It never goes backwards.
    return (this.#playedS = Math.max(this.#playedS, t));
  }

  get #watching() {
    return this.#wantsPictures && !document.hidden;
  }

  #leave() {
    if (this.duel?.started_at == null || this.duel.phase === "running") this.#attended = false;
  }

  #elapsedS() {
    return this.clock.now() - (this.duel?.started_at ?? Infinity);
  }

  /** @param {Message} message */
  #hear(message) {
    switch (message.type) {
      case "output":
        if (message.events.length) this.#buffer.hear(message.events[0][1], this.#elapsedS());
        for (const [side, t, text] of message.events) this.#openFilm(side)?.add(t, text);
        return;
      case "keyframe":
        return this.#openFilm(message.corner)?.skipTo(message.t, message.data);
      case "tick":
        this.clock.hear(message.now);
        this.crowd = { web: message.web, ssh: message.ssh };
        return this.#setLink("online");
      case "duel":
        return this.#stage(message.duel);
      case "lobby":
        return this.#stage(null);
      case "composing": {
        const kept = [...(this.composing[message.corner]?.text ?? "")].slice(0, message.offset).join("");
        this.composing[message.corner] = { ...message, text: kept + message.text };
        break;
      }
      case "playback":
        this.playback = message;
        break;
      case "tournament":
        this.bracket = message.bracket;
        break;
    }
    this.dispatchEvent(new Event(message.type));
  }

  /** @param {Side} side */
  #openFilm(side) {
    return this.duel && !this.reels.isSealed(this.duel, side) ? this.reels.films[side] : null;
  }

  /** @param {Duel | null} duel */
  #stage(duel) {
    if (takeOf(duel) !== takeOf(this.duel)) {
      this.reels.dispose();
      this.reels = new Reels();
      this.playback = null;
      this.#playedS = 0;
      this.#attended = false;
    }
    if (duel?.started_at === null) this.#attended = this.#watching;
    for (const side of SIDES) if (!isStillComposing(this.duel, duel, side)) delete this.composing[side];
    this.duel = duel;
    const spreadMs = Math.min(FETCH_SPREAD_MS.most, this.crowd.web * FETCH_SPREAD_MS.perViewer);
    setTimeout(() => this.#fetchWhatWasMissed(), Math.random() * spreadMs);
    this.dispatchEvent(new Event("duel"));
  }

  #fetchWhatWasMissed() {
    const hasOwnCopy = this.#attended && this.reels.moves && !this.#wantsEveryFrame;
    if (this.duel && this.#watching && !hasOwnCopy) this.reels.complete(this.duel);
  }

  /** @param {"online" | "offline"} link */
  #setLink(link) {
    this.link = link;
    this.dispatchEvent(new Event("link"));
  }
}

/**
 * @param {Duel | null} before
 * @param {Duel | null} after
 * @param {Side} side
 */
function isStillComposing(before, after, side) {
  if (after?.phase !== "composing" || after.id !== before?.id) return false;
  const [was, is] = [before.corners[side], after.corners[side]];
  return was.code === is.code && was.detail === is.detail;
}
