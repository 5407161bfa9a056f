// What /api/lab answers with. glyphlive/lab/ defines these; only the fields that the page reads are here.

export type Letter = "a" | "b";
export type Choice = "left" | "right" | "tie";
export interface League { domain: string; kind: string; weight: string }

export interface Task extends League {
  id: string; prompt: string; source: string; origin?: string; expected?: string; check?: { type: string };
}
export interface TaskPage { total: number; tasks: { task: Task; stays_home: string | null }[] }

export interface Recipe {
  id: string; label: string; cli: string; model: string; prompt: string; system: string | null;
  context: string; tools: string; active: boolean;
}
export interface Route extends League {
  recipe: string; verdict: "best" | "equivalent_cheaper" | "home_only" | "provisional"; why: string; games: number;
}
export interface Row {
  recipe: string; wins: number; losses: number; ties: number; cost_usd: number | null; ms: number | null;
}
export interface LeagueTable { league: League; tasks: number; games: number; route: Route | null; rows: Row[] }
export interface Suspended { model: string; domain: string; until: string; why: string }
export interface Unblinding { picks: number; agree: number; score: number | null }
export interface AdverseEvent {
  ts: number; model: string; domain: string; severity?: string; kind?: string; what?: string; source?: string;
}
export interface Round {
  ts: number; recipe: string; passed: string[]; failed: string[]; lost: string[]; error: string | null;
}

export interface Overview {
  notice: string | null;
  findings: [tasks: string, route: Route][];
  policy: {
    suspended: Suspended[]; home_only: string[]; unblinding: Unblinding;
    budget: { month: string; cap_usd: number; spent_usd: number };
  };
  recipes: Recipe[]; home_recipes: string[];
  tasks: number; duels: number; pending: number; decided_by: Record<string, number>;
  leagues: LeagueTable[]; register: AdverseEvent[]; spend_by_recipe: Record<string, number>;
  savings: { baseline: string; baseline_usd: number; routed_usd: number; share: number } | null;
  sentinels: Round[]; problems: string[];
}

export interface Side {
  recipe: string; ok: boolean; reply: string; ms: number; cost_usd: number; error?: string;
  check?: { pass: boolean; detail: string };
}
export interface Duel {
  id: string; task: Task; league: League; a: Side; b: Side; outcome: Letter | "tie" | "error";
  decided_by: string; why?: string;
}

export interface BlindPair {
  duel: string; league: League; prompt: string; expected: string | null; left: string; right: string;
  note: string | null;
}
export interface Named { side: Letter; name: string; cost_usd: number }
export interface Reveal {
  duel: string; choice: Choice; left: Named; right: Named; route_before: string | null; route_after: string | null;
}

export interface Plan {
  id: string; resumed: boolean; bookings: { league: League }[]; likely_usd: number; worst_usd: number;
  left_usd: number; cloud: string[]; prompts: { id: string; domain: string; prompt: string }[]; notes: string[];
  remarks: string[];
}
export interface Progress {
  running: boolean; total: number; done: number; cost_usd: number; outcomes: Record<string, number>;
  errors: string[]; stopped: string | null;
}
export interface Explanation { league: League; stays_home: string | null; recipes: Recipe[]; why: string }
export interface Scouted { challengers: { model: string; local: boolean; why: string }[]; unreachable: string[] }
export interface Report {
  added: number; skipped: Record<string, number>; formats: Record<string, number>;
  domains: Record<string, number>; problems: string[];
}

export interface Domain { name: string; folders: string[]; tags: string[]; names: string[] }
export interface Setup {
  settings: {
    notes: string | null; domains: Domain[]; unknown_as: string | null; judge: string | null;
    context_bytes: number; sentinels: boolean;
  };
  home_only: Record<string, string[]>;
}
export interface Started { notes: number; unmapped: number; added: Recipe[]; unreachable: string[] }

/** One tab. `draw` shows the overview; `enter` fetches whatever else it needs. */
export interface View { draw?(overview: Overview): void; enter?(): unknown }
