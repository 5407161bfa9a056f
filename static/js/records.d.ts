// What the server sends, as far as the pages read it. The Python records are the source, and explain each field.

import type { Bracket } from "./ranking/records.js";

export type Kind = "terminal" | "glsl" | "wgsl";
export type Side = "a" | "b";
export type Phase = "queued" | "composing" | "ready" | "running" | "voting" | "done" | "cancelled";
export type Choice = Side | "tie" | "both_bad";
export type RepairMode = "off" | "manual" | "auto";
export type Status =
  | "OK" | "ERROR" | "TIMEOUT" | "VIOLATION" | "NO_CODE" | "TRUNCATED" | "PROVIDER_ERROR" | "REFUSED"
  | "COMPILE_ERROR" | "BLANK" | "STATIC";

export interface Contestant {
  model?: string;
  house?: string;
  script?: string;
  name?: string;
  max_tokens?: number;
  thinking?: boolean;
}

export interface DuelRequest {
  a: Contestant;
  b: Contestant;
  kind: Kind;
  prompt: string | null;
  blind: boolean;
  hold: boolean;
  vote_s: number;
  repair: RepairMode | null;
}

export interface Measures {
  works: boolean;
  fps: number | null;
  jitter_ms: number | null;
  flicker: number | null;
  coverage: number;
  colours: number;
  motion: number;
  interest: number;
  duration_error_s: number | null;
  malformed: number | null;
  scrolls: number | null;
  restored: boolean | null;
}

export interface Attempt {
  status: Status;
  code: string | null;
  detail: string | null;
  log: string | null;
  error_lines: number[];
}

export interface Corner extends Omit<Attempt, "status"> {
  name: string;
  source: "model" | "house" | "script" | null;
  status: Status | null;
  cure: string | null;
  possible_cache: boolean;
  first_token_s: number | null;
  answer_s: number | null;
  completion_tokens: number | null;
  reasoning_tokens: number | null;
  cost_usd: number | null;
  cost_estimated: boolean;
  exit_code: number | null;
  bytes: number | null;
  sha256: string | null;
  duration_s: number | null;
  throttled: boolean;
  renderer: string | null;
  recorded: boolean;
  playable: boolean;
  repairable: boolean;
  repaired_from: Attempt | null;
  measures: Measures | null;
}

export interface Verdict {
  winner: Side | "tie" | "none" | "void";
  rung: "works" | "audience" | "measures" | null;
}

export interface Duel {
  id: string;
  kind: Kind;
  phase: Phase;
  prompt: string;
  corners: Record<Side, Corner>;
  created_at: number;
  blind: boolean;
  hold: boolean;
  vote_s: number;
  take: number;
  started_at: number | null;
  closes_at: number | null;
  votes: Record<Choice, number> | null;
  verdict: Verdict | null;
  interrupted: boolean;
  error: string | null;
  label: "demo" | "rerun" | null;
  tournament: string | null;
  pinned: boolean;
  expired: boolean;
}

export interface History {
  duels: Duel[];
  next: string | null;
}

export interface Composing {
  type: "composing";
  corner: Side;
  state: "waiting" | "thinking" | "writing" | "done";
  elapsed_s: number;
  chunks: number | null;
  offset: number;
  text: string;
}

export interface Playback {
  type: "playback";
  playing: boolean;
  t: number;
  at: number;
  speed: number;
}

export type Message =
  | Composing
  | Playback
  | { type: "duel"; duel: Duel }
  | { type: "lobby" }
  | { type: "output"; events: [Side, number, string][] }
  | { type: "keyframe"; corner: Side; t: number; data: string }
  | { type: "tick"; now: number; web: number; ssh: number }
  | { type: "tournament"; bracket: Bracket | null };

export interface Settings {
  draft: DuelRequest | null;
  bandwidth_mbit: number | null;
  page_referee: boolean;
}

export interface Desk {
  current: Duel | null;
  queue: Duel[];
  ballots: number | null;
  viewers: { web: number; ssh: number };
  spend: { month: string; spent_usd: number; cap_usd: number } | null;
  notices: { code: string; message: string }[];
  settings: Settings;
  houses: Record<Kind, string[]>;
  prompts: Record<Kind, { title: string; prompt: string }[]>;
}
