// Node's `ws` at its best for a send per chunk: no compression, and one Buffer shared by all the sockets.
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { serve } from "./replay.js";

const server = new WebSocketServer({ host: "127.0.0.1", port: 0, backlog: 4096, perMessageDeflate: false });
server.on("connection", (socket) => socket.on("error", () => {}));
await once(server, "listening");
await serve(server.address().port, (message) => {
  const data = Buffer.from(message);
  for (const socket of server.clients) socket.send(data, { binary: false });
});
