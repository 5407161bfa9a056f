import { find } from "./dom.js";

// A good token is answered with a redirect, so one that is still in the address was refused.
find("#refused").hidden = !new URLSearchParams(location.search).has("token");
history.replaceState(null, "", location.pathname);
