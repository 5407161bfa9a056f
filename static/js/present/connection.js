// A provider's address and key. The key is write-only: the server never sends one back, and the field is emptied.

import { api } from "../api.js";
import { find } from "../dom.js";
import { attempt, toast } from "../toast.js";
import { providerPath } from "./providers.js";

/** @import { Provider, Providers } from "./providers.js" */

const KEY_HINTS = { saved: "A key is saved", environment: "Set in the environment" };

export class ConnectionForm {
  #root;
  #providers;
  #onSaved;
  /** @type {Provider | undefined} */
  #provider;

  /**
   * @param {HTMLDetailsElement} root
   * @param {Providers} providers
   * @param {(name: string) => void} onSaved
   */
  constructor(root, providers, onSaved) {
    this.#root = root;
    this.#providers = providers;
    this.#onSaved = onSaved;
    const form = find("form", HTMLFormElement, root);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      attempt(this.#save());
    });
    find(".forget", HTMLElement, root).addEventListener("click", () => attempt(this.#forget()));
    // "Free" was said of the old address. Another one must be declared so again.
    this.#input("base_url").addEventListener("input", () => (this.#input("local").checked = false));
  }

  /** @param {Provider | undefined} provider none for a new endpoint */
  show(provider) {
    this.#provider = provider;
    find(".endpoint-name", HTMLElement, this.#root).hidden = provider !== undefined;
    find(".forget", HTMLElement, this.#root).hidden = provider === undefined;
    this.#input("provider").value = provider?.name ?? "";
    this.#input("base_url").value = provider?.base_url ?? "";
    this.#input("local").checked = provider?.local ?? false;
    Object.assign(this.#input("api_key"), { value: "", placeholder: provider?.key ? KEY_HINTS[provider.key] : "None set" });
    this.#root.open = !provider || provider.problem !== null;
  }

  /** @param {string} name */
  #input(name) {
    return find(`[name="${name}"]`, HTMLInputElement, this.#root);
  }

  async #save() {
    const name = this.#input("provider").value.trim();
    const key = this.#input("api_key").value.trim();
    const change = { base_url: this.#input("base_url").value.trim(), local: this.#input("local").checked };
    await api.put(providerPath(name), key ? { ...change, api_key: key } : change);
    await this.#done(name, "Saved.");
  }

  async #forget() {
    if (!this.#provider) return;
    await api.delete(providerPath(this.#provider.name));
    await this.#done(this.#provider.name, "The saved address and key are forgotten.");
  }

  /**
   * @param {string} name
   * @param {string} message
   */
  async #done(name, message) {
    await this.#providers.load();
    toast(message);
    this.#onSaved(name);
  }
}
