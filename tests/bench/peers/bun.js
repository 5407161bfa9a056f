// uWebSockets, through Bun: no pings, and no message dropped for back-pressure. It uses the native publish,
// or a loop that sends one Buffer to each socket, which costs half as much for large messages.
import { serve, settings } from "./replay.js";

const sockets = [];
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: (request, server) => void server.upgrade(request),
  websocket: {
    perMessageDeflate: settings.deflate && { compress: "shared", decompress: "shared" },
    backpressureLimit: 64 * 1024 * 1024,
    idleTimeout: 0,
    sendPings: false,
    open: (socket) => (settings.send_loop ? sockets.push(socket) : socket.subscribe("show")),
    message() {},
  },
});

function publish(message) {
  server.publish("show", message, settings.deflate);
}

function sendToEach(message) {
  const data = Buffer.from(message);
  for (const socket of sockets) socket.sendBinary(data, settings.deflate);
}

await serve(server.port, settings.send_loop ? sendToEach : publish);
