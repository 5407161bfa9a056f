// The shapes of glyphlive/ranking/records.py and tournaments.py.

import type { Kind } from "../records.js";

export interface Standing {
  name: string;
  rating: number;
  low: number;
  high: number;
  games: number;
  wins: number;
  losses: number;
  ties: number;
  failure_rate: number | null;
  provider_error_rate: number | null;
  answer_s: number | null;
  cost_usd: number | null;
  cost_estimated: boolean;
}

export interface Tally {
  name: string;
  first_time: number;
  repaired: number;
  failed: number;
}

export interface Leaderboard {
  kind: Kind;
  audience_only: boolean;
  standings: Standing[];
  meetings: [higher: number, lower: number, wins: number, losses: number, ties: number][];
  tallies: Tally[];
  decided_by: Partial<Record<"works" | "audience" | "measures", number>>;
}

export interface Match {
  first: string | null;
  second: string | null;
  first_wins: number;
  second_wins: number;
  ties: number;
  over: boolean;
  winner: string | null;
  by: "bye" | "seed" | "walkover" | null;
  playing: boolean;
}

export interface Entrant {
  name: string;
  seed: number;
  wins: number;
  losses: number;
  ties: number;
  withdrawn: boolean;
}

export interface Bracket {
  id: string;
  format: "knockout" | "round_robin";
  state: "running" | "paused" | "done" | "cancelled";
  rounds: Match[][];
  champion: string | null;
  kind: Kind;
  best_of: number;
  entrants: Entrant[];
  played: number;
  to_play: number;
}

export interface Report {
  bracket: Bracket;
  created_at: number;
  live: boolean;
  spent_usd: number;
  problem: string | null;
}
