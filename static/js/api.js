// The server's JSON API. Paths are relative ("api/duels"), so the pages work under any sub-path.

/** A refusal, in the server's own words; `status` is 0 when it could not be reached. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} code
   * @param {string} message
   */
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/**
 * `fetch`, with every failure turned into an ApiError.
 * @param {string} path
 * @param {RequestInit} [init]
 */
export async function request(path, init) {
  const response = await fetch(path, init).catch(() => {
    throw new ApiError(0, "offline", "The server cannot be reached. Check the connection and try again.");
  });
  if (response.ok) return response;
  // A proxy in front of a stopped server answers in HTML.
  const body = await response.json().catch(() => null);
  const { code = "error", message = `The server answered ${response.status}.` } = body?.error ?? {};
  throw new ApiError(response.status, code, message);
}

/**
 * @param {string} method
 * @returns {(path: string, body?: unknown) => Promise<any>} the answer's JSON, or null if it has none
 */
function calling(method) {
  return async (path, body) => {
    const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await request(path, { method, ...(body === undefined ? {} : json) });
    const text = await response.text();
    return text ? JSON.parse(text) : null;
  };
}

export const api = { get: calling("GET"), post: calling("POST"), put: calling("PUT"), delete: calling("DELETE") };
