// The presenter's page.

import { api } from "./api.js";
import { Sources } from "./code/sources.js";
import { find } from "./dom.js";
import { everyFrame, prefersStill } from "./duel/arena.js";
import { isOver } from "./duel/duel.js";
import { bindKeys } from "./keys.js";
import { showAddresses } from "./live/addresses.js";
import { LiveScreen } from "./live/screen.js";
import { LiveShow } from "./live/show.js";
import { Controls } from "./present/controls.js";
import { DeskLink } from "./present/desk.js";
import { Providers } from "./present/providers.js";
import { RemoteDeck } from "./present/remote.js";
import { Room } from "./present/room.js";
import { Setup } from "./present/setup.js";
import { Shelf } from "./present/shelf.js";
import { showStatus } from "./present/status.js";
import { mountTournament } from "./ranking/tournament.js";
import { Transport } from "./replay/transport.js";
import { attempt } from "./toast.js";

const providers = new Providers();
const [state] = await Promise.all([api.get("api/presenter"), attempt(providers.load())]);

const desk = new DeskLink(state);
const show = new LiveShow({ everyFrame: true });
const screen = new LiveScreen(show);
const setup = new Setup(providers, desk.state);
const room = new Room(desk);
const shelf = new Shelf(desk);
const sources = new Sources();
const transport = new Transport(new RemoteDeck(show));
new Controls(show, desk, setup);

const showDesk = () => showStatus(desk, setup.read().kind);

function showSettings() {
  setup.show(desk.state.settings.draft);
  room.show();
}

for (const edit of ["input", "change"]) {
  setup.root.addEventListener(edit, () => desk.change({ draft: setup.read() }));
}
// The other page may have added the provider that its draft names.
desk.addEventListener("settings", () => attempt(providers.load()).then(showSettings));
desk.addEventListener("change", showDesk);
show.on("duel", () => {
  sources.show(show.duel);
  desk.refresh();
  if (!show.duel || isOver(show.duel)) shelf.refresh();
});

const tournament = find("#tournament", HTMLDetailsElement);
mountTournament(tournament, show);
show.on("tournament", () => (tournament.open ||= show.bracket !== null));

const help = find("#help", HTMLDialogElement);
find("#show-help").addEventListener("click", () => help.showModal());
bindKeys({ "?": () => help.showModal(), p: () => (screen.paused = !screen.paused) });

screen.paused = prefersStill;
showSettings();
showDesk();
everyFrame(() => transport.draw());
show.connect();
shelf.refresh();
const joinAt = await showAddresses();
find("#unshared").hidden = !/^(localhost|127\.[\d.]+|\[::1\])$/.test(joinAt?.hostname ?? "");
