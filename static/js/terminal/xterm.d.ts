import type { ITerminalAddon } from "@xterm/headless";

export { Terminal } from "@xterm/headless";
export const Unicode11Addon: new () => ITerminalAddon;
