// Marks this page in the navigation, and offers the private pages only to a browser that has opened one.

for (const link of document.querySelectorAll(".masthead nav a")) {
  if (!(link instanceof HTMLAnchorElement) || link.pathname !== location.pathname) continue;
  link.ariaCurrent = "page";
  if (link.matches(".private")) localStorage.setItem("presenter", "yes");
}
document.documentElement.classList.toggle("presenter", localStorage.getItem("presenter") !== null);
