// Every page works without this. It keeps lists current, says when a change has moved on, and loads long files in place.
"use strict";

const one = (selector, root = document) => root.querySelector(selector);

async function get(url) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(answer.status);
  return answer.text();
}

const page = async (url) => new DOMParser().parseFromString(await get(url), "text/html");

async function refresh() {
  const change = one("[data-stamp]");
  if (change) {
    // What a person is reading is never swapped under them.
    one("#moved").hidden = (await get(change.dataset.stampAt)) === change.dataset.stamp;
    return;
  }
  const fresh = await page(location.href);
  document.title = fresh.title;
  const focused = document.activeElement.getAttribute("href");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (next.innerHTML === part.innerHTML) continue;
    const hadFocus = part.contains(document.activeElement);
    part.replaceWith(next);
    if (hadFocus) [...next.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
  }
}

// A push or a lapsed lease changes a page and writes no record, so it is also read again now and then.
async function watch(pulse) {
  for (let seen, readAt = 0; ; ) {
    await new Promise((done) => setTimeout(done, document.hidden ? 15000 : 1500));
    try {
      const now = await get(pulse);
      if (now !== seen || Date.now() - readAt > 30000) {
        await refresh();
        [seen, readAt] = [now, Date.now()];
      }
      one("#offline").hidden = true;
    } catch {
      one("#offline").hidden = false;
    }
  }
}

if (document.body.dataset.pulse && one("[data-live], [data-stamp]")) watch(document.body.dataset.pulse);
for (const link of document.querySelectorAll(".alerts a")) link.href = location.pathname + location.search.replace(/^\?done=.*/, "");

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-load]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  try {
    const fresh = await page(link.href);
    if (one("[data-stamp]", fresh).dataset.stamp !== one("[data-stamp]").dataset.stamp) {
      one("#moved").hidden = false;
      return;
    }
    const lines = one(".lines", fresh);
    link.parentElement.replaceWith(lines);
    lines.tabIndex = -1;
    lines.focus({ preventScroll: true });
  } catch {
    location.href = link.href;
  }
});
