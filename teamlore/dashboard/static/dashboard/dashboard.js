// Pages are plain links and forms, which htmx sends without a reload. This adds the keyboard, the
// reader's time zone, and a few small conveniences.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const TRIAGE_ITEM = "[data-triage] > .item";
const TOAST_SECONDS = 6;

function showLocalTimes() {
  const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  for (const time of all("time[datetime]:not([title])")) {
    const moment = new Date(time.dateTime);
    const minutes = Math.round((moment - Date.now()) / 60000);
    time.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
    if (minutes === 0) time.textContent = "just now";
    else if (Math.abs(minutes) < 60) time.textContent = relative.format(minutes, "minute");
    else time.textContent = moment.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

function showChosenTeamsNamespaces() {
  for (const group of all(".consent-namespaces")) {
    const { team, reach } = group.closest("form").elements;
    group.hidden = reach.value !== "some" || team.value !== group.dataset.team;
    const lacksChoice = !group.hidden && !group.querySelector(":checked");
    group.querySelector("input").setCustomValidity(lacksChoice ? "Tick at least one namespace." : "");
  }
}

// After a decision the list is drawn again, and the item that moved up takes the focus.
let shownPath = null;
let triagePosition = 0;

function arrive() {
  const samePage = shownPath === location.pathname + location.search;
  shownPath = location.pathname + location.search;
  if (!samePage) {
    triagePosition = 0;
    scrollTo(0, 0);
  }
  const items = all(TRIAGE_ITEM);
  (items[triagePosition] ?? items.at(-1))?.focus({ preventScroll: !samePage });
  all("[data-centred]").forEach((box) => (box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2));
  all(".sidebar nav, .tabs").forEach(scrollToCurrent);
  all(".toast.success:not(:has(form))").forEach((toast) => setTimeout(() => toast.remove(), TOAST_SECONDS * 1000));
  showChosenTeamsNamespaces();
}

function scrollToCurrent(nav) {
  nav.scrollLeft = (nav.querySelector("[aria-current]")?.offsetLeft ?? 0) - nav.clientWidth / 3;
}

function closeEditor(editor) {
  const slot = editor.closest(".edit-slot");
  if (!slot) return history.back();
  slot.replaceChildren();
  slot.closest(TRIAGE_ITEM)?.focus();
}

function onKey(event) {
  const { target } = event;
  const key = event.key?.toLowerCase();
  if (key === "escape" && target.closest(".editor")) return closeEditor(target.closest(".editor"));
  if (key === "escape") return all(".menu[open]").forEach((menu) => (menu.open = false));
  if (key === "enter" && (event.metaKey || event.ctrlKey)) return target.form?.requestSubmit();
  const isTyping = target.closest("textarea, select, input:not([type=checkbox]), .editor");
  if (isTyping || event.metaKey || event.ctrlKey || event.altKey || !/^[\w/]$/.test(key)) return;
  const items = all(TRIAGE_ITEM);
  const item = target.closest(TRIAGE_ITEM);
  if (key === "j" || key === "k") return (items[items.indexOf(item) + (key === "j" ? 1 : -1)] ?? item ?? items[0])?.focus();
  // A held key must not decide on one memory after another.
  if (event.repeat || document.querySelector("form.htmx-request[method=post]")) return;
  const control = ("z/".includes(key) ? document : item)?.querySelector(`[data-key="${key}"]`);
  if (!control) return;
  event.preventDefault();
  key === "/" ? control.focus() : control.click();
}

async function copy(button) {
  const source = button.previousElementSibling;
  getSelection().selectAllChildren(source); // Without HTTPS there is no clipboard, only this.
  await navigator.clipboard?.writeText(source.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
}

function toggle(button) {
  const panel = document.getElementById(button.dataset.toggle);
  panel.hidden = !panel.hidden;
  button.setAttribute("aria-expanded", !panel.hidden);
  panel.querySelector("textarea, input:not([type=hidden])").focus();
}

function switchScheme() {
  const root = document.documentElement;
  const shown = root.dataset.scheme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.scheme = localStorage.scheme = shown === "dark" ? "light" : "dark";
}

const CLICKS = {
  "[data-copy]": copy,
  "[data-toggle]": toggle,
  "[data-theme]": switchScheme,
  "[data-dismiss]": (button) => button.closest(".toast").remove(),
  "[data-cancel]": (button) => closeEditor(button.form),
  "[data-select-all]": (box) => all("[form=bulk]").forEach((one) => (one.checked = box.checked)),
};

function onClick({ target }) {
  all(".menu[open]").forEach((menu) => (menu.open = menu.contains(target)));
  for (const [selector, act] of Object.entries(CLICKS)) {
    if (target.closest(selector)) act(target.closest(selector));
  }
}

function sayUnreachable() {
  const toast = Object.assign(document.createElement("div"), { className: "toast error", role: "alert" });
  toast.textContent = "Teamlore cannot be reached. What you typed is still here.";
  document.getElementById("toasts").replaceChildren(toast);
}

if (localStorage.scheme) document.documentElement.dataset.scheme = localStorage.scheme;
document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
document.addEventListener("change", showChosenTeamsNamespaces);
document.addEventListener("focusin", ({ target }) => {
  const item = target.closest(TRIAGE_ITEM);
  if (item) triagePosition = all(TRIAGE_ITEM).indexOf(item);
});
document.addEventListener("htmx:sendError", sayUnreachable);
document.addEventListener("htmx:afterSwap", ({ target }) => {
  showLocalTimes();
  if (target === document.body) arrive();
});
showLocalTimes();
arrive();
