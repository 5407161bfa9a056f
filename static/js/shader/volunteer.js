// Lets the presenter's page be the referee, for a server that has no Chrome or Chromium.

import { judge } from "./judge.js";

const RETRY_MS = 2000;

/**
 * Takes cases from the server, reconnecting as needed, until the returned function is called.
 * @param {(state: "connecting" | "ready" | "judging") => void} onState
 * @returns {() => void}
 */
export function volunteer(onState) {
  const url = new URL("api/referee", document.baseURI);
  url.protocol = url.protocol.replace("http", "ws");
  let stopped = false;
  let turn = Promise.resolve(); // the server relies on reports coming in the order of their cases
  let socket = connect();

  function connect() {
    const line = new WebSocket(url);
    onState("connecting");
    line.onopen = () => onState("ready");
    line.onmessage = ({ data }) => (turn = turn.then(() => hear(line, data)));
    line.onclose = () => {
      if (!stopped) onState("connecting");
      setTimeout(() => stopped || (socket = connect()), RETRY_MS);
    };
    return line;
  }

  /**
   * @param {WebSocket} line
   * @param {string} shaderCase
   */
  async function hear(line, shaderCase) {
    if (line.readyState !== WebSocket.OPEN) return;
    onState("judging");
    const report = await judge(JSON.parse(shaderCase));
    if (line.readyState !== WebSocket.OPEN) return;
    line.send(report);
    onState("ready");
  }

  return () => {
    stopped = true;
    socket.close();
  };
}
