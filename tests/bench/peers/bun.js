// uWebSockets, through Bun: its native publish, no pings, and no message dropped for back-pressure.
import { serve, settings } from "./replay.js";

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: (request, server) => void server.upgrade(request),
  websocket: {
    perMessageDeflate: settings.deflate && { compress: "shared", decompress: "shared" },
    backpressureLimit: 64 * 1024 * 1024,
    idleTimeout: 0,
    sendPings: false,
    open: (socket) => socket.subscribe("show"),
    message() {},
  },
});
await serve(server.port, (message) => server.publish("show", message, settings.deflate));
