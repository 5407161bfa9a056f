// The form for the next duel.

import { el, fill, find } from "../dom.js";
import { SIDES } from "../duel/duel.js";
import { Picker } from "./picker.js";

/** @import { Desk, DuelRequest, Kind, RepairMode } from "../records.js" */
/** @import { Providers } from "./providers.js" */

const DEFAULT_VOTE_S = 30;

export class Setup {
  root = find("#setup");
  #kind = find("#kind", HTMLSelectElement);
  #preset = find("#preset", HTMLSelectElement);
  #prompt = find("#prompt", HTMLTextAreaElement);
  #blind = find("#blind", HTMLInputElement);
  #hold = find("#hold", HTMLInputElement);
  #voteS = find("#vote-s", HTMLInputElement);
  #repair = find("#repair-mode", HTMLSelectElement);
  #pickers;
  #menu;

  /**
   * @param {Providers} providers
   * @param {Pick<Desk, "houses" | "prompts">} menu
   */
  constructor(providers, menu) {
    this.#menu = menu;
    this.#pickers = { a: new Picker("a", providers), b: new Picker("b", providers) };
    fill(find("#pickers"), [this.#pickers.a.root, this.#pickers.b.root]);
    this.#kind.addEventListener("change", () => {
      const edited = this.#preset.value === "";
      this.#offerForKind();
      if (!edited) this.#showPrompt(null);
    });
    this.#preset.addEventListener("change", () => this.#showPrompt(this.#preset.value));
    this.#prompt.addEventListener("input", () => this.#matchPreset());
    this.#blind.addEventListener("change", () => (this.#voteS.disabled = !this.#blind.checked));
  }

  /** @param {DuelRequest | null} draft none on a first visit */
  show(draft) {
    this.#kind.value = draft?.kind ?? "terminal";
    this.#offerForKind();
    for (const side of SIDES) this.#pickers[side].show(draft?.[side] ?? {});
    this.#showPrompt(draft?.prompt ?? null);
    this.#blind.checked = draft?.blind ?? true;
    this.#hold.checked = draft?.hold ?? false;
    Object.assign(this.#voteS, { value: draft?.vote_s ?? DEFAULT_VOTE_S, disabled: !this.#blind.checked });
    this.#repair.value = draft?.repair ?? this.#repair.value;
  }

  /** @returns {DuelRequest} */
  read() {
    return {
      a: this.#pickers.a.read(),
      b: this.#pickers.b.read(),
      kind: /** @type {Kind} */ (this.#kind.value),
      prompt: this.#prompt.value,
      blind: this.#blind.checked,
      hold: this.#hold.checked,
      vote_s: (this.#voteS.validity.valid && this.#voteS.valueAsNumber) || DEFAULT_VOTE_S,
      repair: /** @type {RepairMode} */ (this.#repair.value),
    };
  }

  /** Points out the first field that would stop the duel, if any. */
  reportValidity() {
    const fields = /** @type {NodeListOf<HTMLInputElement>} */ (this.root.querySelectorAll(":is(input, textarea):invalid"));
    return [...fields].filter((field) => field.checkVisibility()).every((field) => field.reportValidity());
  }

  get #presets() {
    return this.#menu.prompts[/** @type {Kind} */ (this.#kind.value)];
  }

  #offerForKind() {
    const kind = /** @type {Kind} */ (this.#kind.value);
    for (const side of SIDES) this.#pickers[side].offerHouses(this.#menu.houses[kind]);
    const options = this.#presets.map(({ title, prompt }) => el("option", { value: prompt }, title));
    fill(this.#preset, [...options, el("option", { value: "", hidden: true }, "Your own")]);
    this.#matchPreset();
    this.#repair.value = kind === "terminal" ? "off" : "manual";
  }

  /** @param {string | null} prompt none for the kind's default */
  #showPrompt(prompt) {
    this.#prompt.value = prompt ?? this.#presets[0].prompt;
    this.#matchPreset();
  }

  #matchPreset() {
    this.#preset.value = this.#presets.find(({ prompt }) => prompt === this.#prompt.value)?.prompt ?? "";
  }
}
