// The referee, as both the headless browser and a presenter's page run it. The trial takes place in a
// worker, so that this side is free to notice when it stalls. glyphlive/shader/ruling.py is the other end.

/** @import { Language } from "./program.js" */
/** @import { Footage } from "./reel.js" */

/**
 * @typedef {object} Case
 * @property {Language} kind
 * @property {string} source
 * @property {{stall_s: number, filming_s: number}} allowance
 */

/**
 * @typedef {object} Findings
 * @property {"OK" | "COMPILE_ERROR" | "BLANK" | "STATIC" | "TIMEOUT"} status
 * @property {string | null} detail
 * @property {string} log
 * @property {string} renderer
 * @property {number[]} error_lines
 * @property {Footage | null} footage
 * @property {boolean} playable
 */

/**
 * What the worker posts: each step as it begins, with what has been found so far, and then how it ended.
 * @typedef {{step: "compiling" | "drawing a frame", found?: Partial<Findings>}
 *   | {step: "over", found: Partial<Findings>}
 *   | {step: "unable", reason: string}} Progress
 */

const START_S = 30;

/**
 * Resolves to the report, as JSON. It never rejects.
 * @param {Case} shaderCase
 * @returns {Promise<string>}
 */
export async function judge(shaderCase) {
  const worker = new Worker(new URL("trial.js", import.meta.url), { type: "module" });
  worker.postMessage(shaderCase);
  const report = await supervise(worker, shaderCase.allowance.stall_s);
  worker.terminate();
  return JSON.stringify(report);
}

/**
 * @param {Worker} worker
 * @param {number} stallS
 * @returns {Promise<object>}
 */
function supervise(worker, stallS) {
  /** @type {Findings} */
  const findings = {
    status: "TIMEOUT",
    detail: null,
    log: "",
    renderer: "",
    error_lines: [],
    footage: null,
    playable: false,
  };
  return new Promise((resolve) => {
    /** @param {string} reason */
    const unable = (reason) => resolve({ type: "unable", reason });
    /** @param {Partial<Findings>} found */
    const judged = (found) => resolve({ type: "judged", ...findings, ...found });

    let watchdog = setTimeout(unable, START_S * 1000, "The browser's GPU did not start.");
    worker.onerror = (event) => unable(event.message ?? "Its worker did not load.");
    worker.onmessage = (/** @type {MessageEvent<Progress>} */ { data: progress }) => {
      clearTimeout(watchdog);
      if (progress.step === "unable") return unable(progress.reason);
      if (progress.step === "over") return judged(progress.found);
      Object.assign(findings, progress.found);
      watchdog = setTimeout(judged, stallS * 1000, { detail: `It was still ${progress.step} after ${stallS} s.` });
    };
  });
}
