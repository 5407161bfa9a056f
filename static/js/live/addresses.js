// Where the audience joins: fills every element marked `data-address="url"` or `"ssh"`.

import { api } from "../api.js";
import { attempt } from "../toast.js";

/** @returns {Promise<URL | undefined>} the address in the QR code */
export async function showAddresses() {
  /** @type {{ url: string, ssh: string } | undefined} */
  const info = await attempt(api.get("api/info"));
  if (!info) return undefined;
  const shown = { url: info.url.replace(/\/$/, ""), ssh: info.ssh };
  for (const [name, address] of Object.entries(shown)) {
    for (const element of document.querySelectorAll(`[data-address="${name}"]`)) element.textContent = address;
  }
  return new URL(info.url);
}
