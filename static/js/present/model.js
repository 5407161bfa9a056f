// The model half of a corner's picker. A provider is contacted only once the presenter turns to it.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { notices } from "../labels.js";
import { attempt } from "../toast.js";
import { providerPath } from "./providers.js";

/** @import { Contestant } from "../records.js" */
/** @import { Provider } from "./providers.js" */
/** @typedef {{ thinking_toggle: boolean, default_max_tokens: number }} Abilities */

export class ModelFields {
  #model;
  #budget;
  #thinking;
  #thinkingField;
  #suggestions;
  #messages;
  /** @type {Provider | undefined} */
  #provider;
  #suggested = false;

  /**
   * @param {HTMLElement} root
   * @param {string} id unique on the page
   */
  constructor(root, id) {
    this.#model = find("[name=model]", HTMLInputElement, root);
    this.#budget = find("[name=max_tokens]", HTMLInputElement, root);
    this.#thinking = find("[name=thinking]", HTMLSelectElement, root);
    this.#thinkingField = find(".thinking", HTMLElement, root);
    this.#suggestions = find("datalist", HTMLElement, root);
    this.#messages = find(".messages", HTMLElement, root);
    this.#model.setAttribute("list", (this.#suggestions.id = id));
    this.#model.addEventListener("focus", () => this.suggest());
    this.#model.addEventListener("change", () => this.#detectAbilities());
    const test = find(".test", HTMLButtonElement, root);
    test.addEventListener("click", () => this.#test(test));
  }

  /**
   * @param {Provider | undefined} provider
   * @param {Contestant} contestant
   */
  show(provider, { model = "", max_tokens, thinking }) {
    this.#provider = provider;
    this.#suggested = false;
    this.#model.value = model.slice(model.indexOf("/") + 1);
    Object.assign(this.#budget, { value: max_tokens ?? "", placeholder: "default" });
    this.#thinking.value = String(thinking ?? "");
    this.#thinkingField.hidden = thinking === undefined;
    fill(this.#suggestions, []);
    this.#say(provider?.problem, "warn");
  }

  /** @returns {Contestant} */
  read() {
    const thinking = this.#thinkingField.hidden ? "" : this.#thinking.value;
    return {
      model: `${this.#provider?.name ?? ""}/${this.#model.value.trim()}`,
      max_tokens: this.#budget.validity.valid ? this.#budget.valueAsNumber || undefined : undefined,
      thinking: thinking ? thinking === "true" : undefined,
    };
  }

  /** The list only suggests, so a provider that gives none blocks nothing. */
  async suggest() {
    const provider = this.#provider;
    if (!provider || this.#suggested) return;
    this.#suggested = true;
    this.#detectAbilities();
    /** @type {{ models: string[], problem: string | null } | undefined} */
    const listed = await attempt(api.get(`${providerPath(provider.name)}/models`));
    if (!listed || provider !== this.#provider) return;
    fill(this.#suggestions, listed.models.map((value) => el("option", { value })));
    this.#suggested = listed.problem === null;
    if (listed.problem) this.#say(listed.problem, "warn");
  }

  async #detectAbilities() {
    const [provider, model] = [this.#provider, this.#model.value.trim()];
    if (!provider || !model || provider.problem) return;
    const path = `${providerPath(provider.name)}/abilities?${new URLSearchParams({ model })}`;
    /** @type {Abilities | null} */
    const abilities = await api.get(path).catch(() => null); // a provider that is down has no toggle to offer
    if (provider !== this.#provider || model !== this.#model.value.trim()) return;
    this.#thinkingField.hidden = !abilities?.thinking_toggle;
    if (this.#thinking.value) this.#thinking.dispatchEvent(new Event("change", { bubbles: true }));
    this.#budget.placeholder = String(abilities?.default_max_tokens ?? "default");
  }

  /** @param {HTMLButtonElement} button */
  async #test(button) {
    if (!this.#model.reportValidity()) return;
    button.disabled = true;
    this.#say("Testing. A local model can take a minute to load…", "");
    /** @type {{ ok: boolean, message: string, warnings: string[] } | undefined} */
    const result = await attempt(api.post("api/contestants/test", this.read()));
    button.disabled = false;
    this.#say(result?.message, result?.ok ? "good" : "bad", result?.warnings);
  }

  /**
   * @param {string | null | undefined} message
   * @param {string} tone
   * @param {string[]} warnings
   */
  #say(message, tone, warnings = []) {
    fill(this.#messages, [...notices(message ? [message] : [], tone), ...notices(warnings)]);
  }
}
