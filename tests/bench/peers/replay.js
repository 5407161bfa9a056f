// What the peers share: they replay a recorded duel in our own message format, so they pay for no PTY.
// A peer prints its port. Each line on stdin plays the duel once, and is answered with its second zero.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

export const settings = JSON.parse(process.argv[2]);
const { duel, events } = JSON.parse(readFileSync(settings.recording, "utf8"));
const encode = (batch) => JSON.stringify({ type: "output", duel, events: batch });

// One turn of the event loop for each chunk, as when a server reads them from a PTY.
async function eachChunk(publish, elapsedMs) {
  for (const event of events) {
    for (let waitMs; (waitMs = event[1] * 1000 - elapsedMs()) > 0; ) await sleep(waitMs);
    publish(encode([event]));
    await nextTurn();
  }
}

async function inBatches(publish, elapsedMs) {
  for (let sent = 0; sent < events.length; ) {
    await sleep(settings.batch_ms - (elapsedMs() % settings.batch_ms));
    const [first, t] = [sent, elapsedMs() / 1000];
    while (sent < events.length && events[sent][1] <= t) sent++;
    if (sent > first) publish(encode(events.slice(first, sent)));
  }
}

export async function serve(port, publish) {
  console.log(String(port));
  for await (const _ of createInterface({ input: process.stdin })) {
    const start = performance.now();
    await (settings.batch_ms ? inBatches : eachChunk)(publish, () => performance.now() - start);
    console.log(String((performance.timeOrigin + start) / 1000));
  }
  process.exit();
}
