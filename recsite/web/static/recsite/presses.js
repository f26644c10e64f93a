// A press happens once, in every form that posts. The server answers a repeat that gets past this.
{
  const DOUBLE_CLICK_MS = 500;
  const REACTION_MS = 250; // Nobody means to press what has only just appeared.
  const LEAVING_MS = 10000; // A page that is still here was stopped, or got a download.
  const SLIP_PIXELS = 6;

  // The latest press, while another in its place would be a repeat.
  let press = null;
  let clicked = null;

  const posts = (form) => form?.method === "post" || form?.hasAttribute("hx-post");

  function hold(element) {
    const button = element?.closest("button, input[type=submit]");
    if (!posts(button?.form)) return;
    button.setAttribute("aria-disabled", "true");
    press.held.add(button);
  }

  function release() {
    clearTimeout(press?.timer);
    for (const button of press?.held ?? []) button.removeAttribute("aria-disabled");
    press = null;
  }

  function releaseAfter(milliseconds) {
    clearTimeout(press.timer);
    press.until = Math.max(press.until, performance.now() + milliseconds);
    press.timer = setTimeout(() => press.requests.size || release(), press.until - performance.now());
  }

  function drop(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  // By place, since the first press may have put another film under the pointer.
  addEventListener("click", (event) => {
    clicked = event.detail ? { x: event.clientX, y: event.clientY } : null;
    const slip = press?.at && clicked && Math.hypot(press.at.x - clicked.x, press.at.y - clicked.y);
    if (press?.held.has(event.target.closest("button, input")) || (slip ?? Infinity) <= SLIP_PIXELS) drop(event);
  }, true);

  addEventListener("keydown", (event) => {
    clicked = null;
    if (event.repeat && event.key === "Enter" && event.target.matches("button")) drop(event);
  }, true);

  addEventListener("submit", (event) => {
    if (!posts(event.target)) return;
    if (press?.leaving === event.target) return drop(event);
    release();
    const leaving = event.target.hasAttribute("hx-post") ? null : event.target;
    press = { at: clicked, leaving, held: new Set(), requests: new Set(), until: 0 };
    hold(event.submitter);
    releaseAfter(leaving ? LEAVING_MS : DOUBLE_CLICK_MS);
  }, true);

  // The press lasts through its own request and the redrawing that follows.
  addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
    const own = press;
    if (!own || !(requestConfig.verb === "post" || requestConfig.triggeringEvent?.type === "changed")) return;
    own.requests.add(xhr);
    xhr.addEventListener("loadend", () => {
      own.requests.delete(xhr);
      if (own !== press) return;
      hold(own.at ? document.elementFromPoint(own.at.x, own.at.y) : document.activeElement);
      releaseAfter(REACTION_MS);
    });
  });

  addEventListener("pageshow", ({ persisted }) => persisted && release());
}
