// A movie night's ballot, which changes while the guest is looking at something else.
{
  const ballot = document.getElementById("ballot");
  let listsTop = null;

  ballot.addEventListener("htmx:beforeRequest", (event) => {
    if (event.target === ballot && document.hidden) event.preventDefault();
  });

  // A nomination makes the ballot taller, which must not move the films below from under a finger.
  const measure = () => document.getElementById("live").getBoundingClientRect().top;
  ballot.addEventListener("htmx:beforeSwap", () => {
    listsTop = ballot.getBoundingClientRect().bottom < innerHeight / 4 ? measure() : null;
  });
  ballot.addEventListener("htmx:afterSwap", () => listsTop === null || scrollBy(0, measure() - listsTop));
}
