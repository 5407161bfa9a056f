// The viewer's websocket, which reconnects by itself.

/** @import { Message } from "../records.js" */

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;
const SILENCE_MS = 25_000; // the server ticks every 10 s, and a dead link never says that it is

export class Socket {
  /** @type {WebSocket | null} */
  #socket = null;
  #path = "";
  #failures = 0;
  #timer = 0;
  #onMessage;
  #onLost;

  /**
   * @param {(message: Message) => void} onMessage
   * @param {() => void} onLost
   */
  constructor(onMessage, onLost) {
    this.#onMessage = onMessage;
    this.#onLost = onLost;
    addEventListener("online", () => this.#failures > 0 && this.open(this.#path));
  }

  /**
   * Replaces any connection that is open. The server starts each with all that is on stage.
   * @param {string} path
   */
  open(path) {
    this.#close();
    this.#path = path;
    this.#socket = new WebSocket(new URL(path, document.baseURI).href.replace(/^http/, "ws"));
    this.#socket.onclose = () => this.#retry();
    this.#socket.onmessage = ({ data }) => {
      this.#failures = 0;
      this.#after(SILENCE_MS, () => this.#retry());
      this.#onMessage(JSON.parse(data));
    };
    this.#after(SILENCE_MS, () => this.#retry());
  }

  #retry() {
    this.#close();
    // The jitter keeps a room that was cut off together from coming back together.
    const ceilingMs = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
    this.#after(ceilingMs * (0.5 + Math.random()), () => this.open(this.#path));
    this.#onLost();
  }

  #close() {
    const socket = this.#socket;
    if (!socket) return;
    socket.onclose = socket.onmessage = null;
    // Closing one that is still connecting would be logged as an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
    this.#socket = null;
  }

  /**
   * @param {number} delayMs
   * @param {() => void} action
   */
  #after(delayMs, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delayMs);
  }
}
