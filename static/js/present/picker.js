// Who fills one corner: a provider's model, a house script, or pasted code.

import { el, fill, find, stamp } from "../dom.js";
import { ConnectionForm } from "./connection.js";
import { ModelFields } from "./model.js";

/** @import { Contestant, Side } from "../records.js" */
/** @import { Providers } from "./providers.js" */

// No provider's name has a slash in it.
const [HOUSE, SCRIPT, NEW_ENDPOINT] = ["/house", "/script", "/new"];

export class Picker {
  root = stamp("#picker");
  #side;
  #providers;
  #source = find("[name=source]", HTMLSelectElement, this.root);
  #house = find("[name=house]", HTMLSelectElement, this.root);
  #script = find("[name=script]", HTMLTextAreaElement, this.root);
  #name = find("[name=name]", HTMLInputElement, this.root);
  #model;
  #connection;

  /**
   * @param {Side} side
   * @param {Providers} providers
   */
  constructor(side, providers) {
    this.#side = side;
    this.#providers = providers;
    this.root.dataset.side = side;
    this.root.ariaLabel = `Contestant ${side.toUpperCase()}`;
    find(".letter", HTMLElement, this.root).textContent = side.toUpperCase();
    this.#model = new ModelFields(this.root, `models-${side}`);
    this.#connection = new ConnectionForm(find("details", HTMLDetailsElement, this.root), providers, (name) => {
      this.show(providers.named(name) ? { ...this.#model.read(), model: `${name}/${this.#typedModel()}` } : {});
      this.#model.suggest();
      this.root.dispatchEvent(new Event("change", { bubbles: true }));
    });
    this.#source.addEventListener("change", () => {
      this.#arrange({});
      this.#model.suggest();
    });
    providers.addEventListener("change", () => this.#listProviders());
    this.#listProviders();
  }

  /** @param {string[]} names */
  offerHouses(names) {
    const fallback = names[this.#side === "a" ? 0 : 1] ?? names[0];
    const chosen = names.includes(this.#house.value) ? this.#house.value : fallback;
    fill(this.#house, names.map((name) => el("option", { selected: name === chosen }, name)));
  }

  /** @param {Contestant} contestant */
  show(contestant) {
    const provider = this.#providers.named(contestant.model?.split("/")[0] ?? "");
    this.#source.value = provider?.name ?? (contestant.script === undefined ? HOUSE : SCRIPT);
    if (contestant.house) this.#house.value = contestant.house;
    this.#script.value = contestant.script ?? this.#script.value;
    this.#name.value = contestant.name ?? "";
    this.#arrange(contestant);
  }

  /** @returns {Contestant} */
  read() {
    if (this.#source.value === HOUSE) return { house: this.#house.value };
    if (this.#source.value === SCRIPT) return { script: this.#script.value, name: this.#name.value || undefined };
    return this.#model.read();
  }

  #typedModel() {
    return find("[name=model]", HTMLInputElement, this.root).value.trim();
  }

  /** @param {Contestant} contestant */
  #arrange(contestant) {
    const source = this.#source.value;
    const provider = this.#providers.named(source);
    const shown = { house: source === HOUSE, script: source === SCRIPT, model: !!provider };
    for (const [part, applies] of Object.entries(shown)) {
      // Disabled as well, so that a hidden field is never "required".
      Object.assign(find(`.for-${part}`, HTMLElement, this.root), { hidden: !applies, disabled: !applies });
    }
    find("details", HTMLElement, this.root).hidden = !provider && source !== NEW_ENDPOINT;
    this.#model.show(provider, contestant);
    this.#connection.show(provider);
  }

  #listProviders() {
    const chosen = this.#source.value;
    const options = this.#providers.all.map(({ name, label }) => el("option", { value: name }, label));
    fill(find("optgroup", HTMLElement, this.#source), [...options, el("option", { value: NEW_ENDPOINT }, "Another endpoint…")]);
    this.#source.value = chosen;
    if (this.#source.selectedIndex < 0) this.show({});
  }
}
