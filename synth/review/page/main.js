// From keys and clicks to commands.

import { $, element, toast } from "./dom.js";
import { askNewGolden, askReason, isEditing } from "./forms.js";
import { current, drawList, list, scrollToCurrent, toggle, toggleAll } from "./list.js";
import { add, catchUp, edit, go, judge, load, undo, widen } from "./review.js";

const LOOK_EVERY_MS = 2000;
const SEARCH_AFTER_MS = 120;

// Commands run one after another, so that quick keys each meet the golden that the one before brought up.
let queue = Promise.resolve();
let editorIsComing = false;

function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

const run = (work) => inTurn(work).catch((error) => toast(error.message, "problem"));

function showTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem("theme") ?? system) === system) localStorage.setItem("theme", system === "dark" ? "light" : "dark");
  else localStorage.removeItem("theme");
  showTheme();
}

function startEditing() {
  editorIsComing = true;
  run(() => edit(inTurn)).then(() => (editorIsComing = false));
}

function search() {
  document.body.classList.add("listing");
  $("#filters").search.select();
}

const COMMANDS = {
  approve: [["a"], "Approve", () => run(() => judge("approved"))],
  reject: [["r"], "Reject, with a reason", () => askReason((reason) => run(() => judge("rejected", reason)))],
  edit: [["e"], "Edit", startEditing],
  reopen: [["p"], "Set back to pending", () => run(() => judge("pending"))],
  undo: [["u", "z"], "Undo", () => run(undo)],
  next: [["j", "ArrowRight"], "Next", () => run(() => go(list.at + 1))],
  previous: [["k", "ArrowLeft"], "Previous", () => run(() => go(list.at - 1))],
  add: [["n"], "Add a golden", () => askNewGolden((typed) => inTurn(() => add(typed)))],
  select: [["x"], "Select, for a verdict on many", () => run(() => current() && toggle(current().id))],
  selectAll: [["*"], "Select all in the list, or none", () => run(toggleAll)],
  search: [["/"], "Search, then Tab for the filters", search],
  widen: [["o"], "More of the document, with --docs", () => run(widen)],
  theme: [["t"], "Light or dark", switchTheme],
  help: [["?"], "These keys", () => $("#help").showModal()],
  menu: [[], "", () => document.body.classList.toggle("listing")],
  reload: [[], "", () => run(load)],
  draw: [[], "", () => run(() => load({ anew: true }))],
};
const MAY_REPEAT = ["next", "previous"];

function leaveFilters() {
  document.body.classList.remove("listing");
  $("#golden").focus();
}

function mayLeaveEditor() {
  if (isEditing()) toast("Save or cancel your edit first.", "problem");
  return !isEditing();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  if (event.target.closest("#filters")) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.target.matches("button"))) {
      event.preventDefault();
      leaveFilters();
    }
    return;
  }
  if (event.key === "Escape") $("#editor .quiet")?.click();
  if (isEditing() || editorIsComing || event.target.matches("textarea")) return;
  // On a keyboard for another script, a letter goes by its place.
  const letter = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  const key = letter.length === 1 ? letter.toLowerCase() : letter;
  const name = Object.keys(COMMANDS).find((each) => COMMANDS[each][0].includes(key));
  if (!name) return;
  event.preventDefault();
  if (!event.repeat || MAY_REPEAT.includes(name)) COMMANDS[name][2]();
});

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  const row = target.closest(".row");
  target.closest("[data-close]")?.closest("dialog").close();
  if (!(button || row) || !mayLeaveEditor()) return;
  if (button) {
    if (detail) $("#golden").focus();
    COMMANDS[button.dataset.do][2]();
  } else if (target.matches("input")) {
    toggle(list.rows[row.dataset.index].id);
  } else {
    leaveFilters();
    run(() => go(Number(row.dataset.index)));
  }
});

let searchTimer;
const reload = () => run(() => mayLeaveEditor() && load());

function applyPendingSearch() {
  if (!searchTimer) return;
  clearTimeout(searchTimer);
  searchTimer = null;
  reload();
}

$("#filters").addEventListener("input", ({ target }) => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(applyPendingSearch, target.matches("input") ? SEARCH_AFTER_MS : 0);
});
$("#filters").addEventListener("focusout", applyPendingSearch);
$("#filters").addEventListener("submit", (event) => event.preventDefault());
// After a choice with the mouse, the next key is a command and not a letter to look for among the options.
let choseByMouse = false;
$("#filters").addEventListener("pointerdown", () => (choseByMouse = true));
$("#filters").addEventListener("keydown", () => (choseByMouse = false));
$("#filters").addEventListener("change", ({ target }) => choseByMouse && target.matches("select") && $("#golden").focus());
$("#all").addEventListener("change", toggleAll);
$("#list").addEventListener("scroll", drawList);
new ResizeObserver(scrollToCurrent).observe($("#list"));
addEventListener("beforeunload", (event) => isEditing() && event.preventDefault());

for (const [keys, meaning] of Object.values(COMMANDS).filter(([keys]) => keys.length)) {
  const names = keys.map((key) => element("kbd", {}, { ArrowRight: "→", ArrowLeft: "←" }[key] ?? key.toUpperCase()));
  $("#keys").append(element("dt", {}, names), element("dd", {}, meaning));
}
showTheme();
$("#golden").focus();
await run(() => load({ first: true }));
setInterval(() => document.hidden || catchUp(inTurn).catch(() => {}), LOOK_EVERY_MS);
