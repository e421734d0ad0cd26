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

// After a decision the list is drawn again, perhaps with new items. The focus stays on its item, or
// if that has been settled goes to the next one that was shown. It never goes by position.
let shownPath = null;
let focusOrder = [];
let lastDecided = null;

function noteFocus({ target }) {
  const items = all(TRIAGE_ITEM);
  const at = items.indexOf(target.closest(TRIAGE_ITEM));
  if (at >= 0) focusOrder = [...items.slice(at), ...items.slice(0, at).reverse()].map((item) => item.dataset.id);
}

function noteDecision({ target, submitter }) {
  if (target.closest(".toast")) focusOrder.unshift(lastDecided);
  else lastDecided = submitter?.closest(TRIAGE_ITEM)?.dataset.id;
}

function arrive() {
  const samePage = shownPath === location.pathname + location.search;
  shownPath = location.pathname + location.search;
  if (!samePage) {
    focusOrder = [];
    scrollTo(0, 0);
  }
  const items = all(TRIAGE_ITEM);
  const known = focusOrder.map((id) => items.find((item) => item.dataset.id === id)).find(Boolean);
  (known ?? items[0])?.focus({ preventScroll: !samePage });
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
  const selection = "arb".includes(key) && document.querySelector("[form=bulk]:checked")?.form;
  const control = ("z/".includes(key) ? document : selection || item)?.querySelector(`[data-key="${key}"]`);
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

// The second half of a double click could land on another item's button, in a list that is new.
function ignoreRepeat(event) {
  const form = event.target.closest("button:not([type=button])")?.form;
  if (form?.method === "post" && (event.detail > 1 || form.matches(".htmx-request"))) event.preventDefault();
}

function clearRefusals() {
  all(".refusal").forEach((note) => note.remove());
  all("[aria-invalid]").forEach((field) => ["aria-invalid", "aria-describedby"].forEach((name) => field.removeAttribute(name)));
}

function showRefusalBesideField(form) {
  const toast = document.querySelector(".toast.error[data-field]");
  const named = toast && form.elements?.namedItem(toast.dataset.field);
  const field = named instanceof RadioNodeList && named[0].closest("fieldset") ? named[0] : named;
  if (!field?.checkVisibility?.() || field.matches("button, [type=checkbox]:not(fieldset *)")) return;
  const note = Object.assign(document.createElement("p"), { id: "refusal", className: "failure refusal", role: "alert" });
  note.textContent = toast.querySelector("span").textContent;
  (field.closest(".fields, .toolbar, .row, fieldset") ?? field.closest("label") ?? field).after(note);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", note.id);
  field.focus();
  toast.remove();
}

// An item's source passages open while it has the focus, so that reading them takes no key.
function showPassages({ target }) {
  if (!target.matches(TRIAGE_ITEM) || !target.matches(":focus-visible")) return;
  all(".passage").forEach((passage) => (passage.open = target.contains(passage)));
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
document.addEventListener("click", ignoreRepeat, true);
document.addEventListener("focusin", noteFocus);
document.addEventListener("focusin", showPassages);
document.addEventListener("submit", noteDecision, true);
document.addEventListener("submit", clearRefusals, true);
document.addEventListener("htmx:sendError", sayUnreachable);
document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  showLocalTimes();
  if (target === document.body) arrive();
  else if (detail.xhr.status >= 400) showRefusalBesideField(detail.requestConfig.elt);
});
showLocalTimes();
arrive();
