// Rating in place: the stars' keyboard, and keeping the member's place while the page changes under them.

// A film's ten half stars are one tab stop. Arrows move among them, and Enter or Space rates.
function makeStarsOneStop(root) {
  for (const group of root.querySelectorAll(".stars")) {
    const stop = group.querySelector('[aria-pressed="true"]') ?? group.children[5];
    for (const half of group.children) half.tabIndex = half === stop ? 0 : -1;
  }
}

document.addEventListener("keydown", (event) => {
  const halves = [...(event.target.closest(".stars")?.children ?? [])];
  const at = halves.indexOf(event.target);
  const moves = { ArrowRight: at + 1, ArrowUp: at + 1, ArrowLeft: at - 1, ArrowDown: at - 1, Home: 0, End: 9 };
  if (at < 0 || !(event.key in moves) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = halves[moves[event.key]] ?? event.target;
  for (const half of halves) half.tabIndex = half === next ? 0 : -1;
  next.focus();
});

// The toast is many tab stops away from the film that was rated.
document.addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input")) {
    document.querySelector('#toast [name="undo"]')?.click();
  }
});

// Note focus and scrolling, and give a function that restores them once the elements have been replaced.
function notePlace() {
  const focused = document.activeElement;
  const film = focused.closest("[data-item]");
  const list = film?.parentElement;
  const controls = (element) => [...element.querySelectorAll("a, button")];
  const control = film && controls(film).indexOf(focused);
  const position = film && [...list.children].indexOf(film);
  const scrolls = [...document.querySelectorAll(".shelf")].map((shelf) => [shelf.id, shelf.scrollLeft]);
  const top = list?.getBoundingClientRect().top;
  return () => {
    for (const [id, left] of scrolls) document.getElementById(id)?.scrollTo({ left });
    if (!film || focused.isConnected) return;
    const newList = document.getElementById(list.id);
    if (newList) scrollBy(0, newList.getBoundingClientRect().top - top); // Shelves may have changed places.
    const films = [...(newList?.children ?? [])];
    const same = films.find((other) => other.dataset.item === film.dataset.item);
    // On another film, focus goes to its link, where a second Enter can't rate it by accident.
    const link = (same ?? films[position] ?? films.at(-1))?.querySelector("a");
    const twin = same && controls(same)[control];
    (twin && !twin.hidden ? twin : (link ?? document.querySelector("main"))).focus({ preventScroll: true });
  };
}

let restorePlace;
let toastTimer;

function fadeToastLater(toast) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    if (toast.matches(":hover, :focus-within")) fadeToastLater(toast);
    else toast.replaceChildren();
  }, 12000);
}

document.addEventListener("htmx:beforeSwap", () => (restorePlace = notePlace()));
document.addEventListener("htmx:afterSwap", ({ target }) => {
  const marked = target.id === "toast" && target.querySelector("template");
  if (marked) {
    for (const marks of document.querySelectorAll(`[data-item="${marked.dataset.for}"] .marks`)) {
      marks.replaceWith(marked.content.cloneNode(true));
    }
  }
  if (target.id === "toast") fadeToastLater(target);
  makeStarsOneStop(document);
  restorePlace();
});

// Filters live in the address, which stays short without the empty ones.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get") return;
  for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
});

makeStarsOneStop(document);
