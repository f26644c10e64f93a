// What every page gains from JavaScript. All of it works without.

const searchBox = document.querySelector(".site-search input");
const toast = document.getElementById("toast");

function closePopovers(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
  if (searchBox && !searchBox.form.contains(except)) {
    document.getElementById("suggestions").replaceChildren();
  }
}

document.addEventListener("click", (event) => closePopovers(event.target));
document.addEventListener("focusin", (event) => closePopovers(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.target.closest(".menu, .site-search")?.querySelector("summary, input").focus();
    closePopovers(null);
    toast.replaceChildren();
  }
});

searchBox?.form.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...searchBox.form.querySelectorAll("input, a")];
  stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
});

// htmx shows nothing when a request fails, which would look like success.
function showFailure(text) {
  const notice = Object.assign(document.createElement("p"), { textContent: text, className: "failure" });
  toast.replaceChildren(notice);
  return notice;
}

async function showUntilReached(notice) {
  while (notice.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    if (await fetch("/healthz").then((answer) => answer.ok, () => false)) notice.remove();
  }
}

document.addEventListener("htmx:afterOnLoad", ({ detail }) => detail.successful && toast.querySelector(".failure")?.remove());
document.addEventListener("htmx:sendError", () => showUntilReached(showFailure(toast.dataset.unreachable)));
document.addEventListener("htmx:responseError", () => showFailure(toast.dataset.failed));

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const answer = new URL(detail.xhr.responseURL);
  const asked = new URL(detail.pathInfo.finalRequestPath, location);
  if (answer.pathname !== asked.pathname && answer.searchParams.has("next")) {
    // The sign-in has ended, and its page doesn't belong inside this one.
    detail.shouldSwap = false;
    answer.searchParams.set("next", location.pathname + location.search);
    location.assign(answer);
  } else if (detail.xhr.status === 400) {
    Object.assign(detail, { shouldSwap: true, isError: false }); // It explains what was wrong.
  }
});

// Browsers offer the clipboard only over HTTPS or on this machine.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = toast.dataset.copied;
  });
}

// The same goes for service workers. Ours shows a page when the site can't be reached.
navigator.serviceWorker?.register("/service-worker.js").catch(() => {});
