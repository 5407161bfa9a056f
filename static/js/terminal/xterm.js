// The vendored xterm.js. xterm.d.ts gives its types, so that tsc does not check the minified files.

export { Unicode11Addon } from "../../vendor/xterm-unicode11/addon-unicode11.mjs";
export { Terminal } from "../../vendor/xterm/xterm-headless.mjs";
