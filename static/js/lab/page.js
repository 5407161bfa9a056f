// /lab: the tabs, and what shows above all of them.

import { el, fill, find } from "../dom.js";
import { count } from "../format.js";
import { notices } from "../labels.js";
import { attempt } from "../toast.js";
import * as leagues from "./leagues.js";
import { spoken } from "./parts.js";
import * as pick from "./pick.js";
import * as register from "./register.js";
import * as routes from "./routes.js";
import * as run from "./run.js";
import * as setup from "./setup.js";
import * as tasks from "./tasks.js";
import { domainsOf, refresh, vault } from "./vault.js";
import "./intake.js";
import "./scout.js";

/** @type {Record<string, import("./records.js").View>} */
const VIEWS = { routes, pick, leagues, tasks, run, register, setup };
const OPTIONS = {
  kinds: ["drafting", "decision", "research", "planning", "video_script", "coding", "general"],
  weights: ["light", "middle", "heavy"],
};

const current = () => Object.keys(VIEWS).find((name) => `#${name}` === location.hash) ?? "routes";

function enter() {
  for (const name of Object.keys(VIEWS)) {
    find(`[data-view=${name}]`).hidden = name !== current();
    find(`.tabs [href$="#${name}"]`).ariaCurrent = name === current() ? "page" : null;
  }
  draw();
  attempt(Promise.resolve(VIEWS[current()].enter?.()));
  refresh();
}

function draw() {
  const { overview, failure } = vault;
  const problems = failure ? notices([failure], "bad") : notices(overview?.problems ?? []);
  fill(find("#problems"), problems);
  find("#problems").hidden = !problems.length;
  if (!overview) return;
  Object.assign(find("#demo"), { hidden: !overview.notice, textContent: overview.notice });
  Object.assign(find("#waiting"), { hidden: !overview.pending, textContent: count(overview.pending) });
  const domains = new Set([...domainsOf(overview), ...overview.policy.home_only]);
  fill(find("#domains"), [...domains].map((value) => el("option", { value })));
  VIEWS[current()].draw?.(overview);
}

for (const [name, values] of Object.entries(OPTIONS)) {
  for (const select of document.querySelectorAll(`[data-options=${name}]`)) {
    select.append(...values.map((value) => el("option", { value }, spoken(value))));
  }
}
vault.addEventListener("change", draw);
addEventListener("hashchange", enter);
// The vault is shared with the terminal and the user's editor.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
enter();
