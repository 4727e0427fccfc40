// The goldens that match the filters. Only those in view are in the page.

import { $, element, number, plural } from "./dom.js";

const ROW_HEIGHT = 54;

export const list = { rows: [], at: 0, selected: new Set() };

export const current = () => list.rows[list.at];

export function drawList() {
  const { scrollTop, clientHeight } = $("#list");
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 5);
  const inView = list.rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 10);
  $("#rows").style.height = `${list.rows.length * ROW_HEIGHT}px`;
  $("#rows").replaceChildren(...inView.map((row, offset) => drawRow(row, first + offset)));
  const { size } = list.selected;
  $("#shown").textContent = size ? `${number(size)} selected` : plural(list.rows.length, "golden");
  Object.assign($("#all"), { checked: size > 0, indeterminate: size > 0 && size < list.rows.length });
  $("#position").textContent = current() ? `${number(list.at + 1)} of ${number(list.rows.length)}` : "";
  $("footer .approve span").textContent = size ? `Approve ${number(size)}` : "Approve";
  $("footer .reject span").textContent = size ? `Reject ${number(size)}` : "Reject";
}

function drawRow(row, index) {
  const box = element("input", { type: "checkbox", tabindex: -1, "aria-label": "Select" });
  box.checked = list.selected.has(row.id);
  const node = element(
    "div.row",
    { role: "option", "aria-selected": index === list.at, "data-index": index },
    box,
    element("span.text", { dir: "auto" }, row.question),
    element(`span.dot.${row.status}`, { title: row.status, role: "img", "aria-label": row.status }),
  );
  Object.assign(node.style, { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
  return node;
}

export function scrollToCurrent() {
  const view = $("#list");
  const top = Math.min(list.at, list.rows.length - 1) * ROW_HEIGHT;
  $("#rows").style.height = `${list.rows.length * ROW_HEIGHT}px`;
  view.scrollTop = Math.min(top - ROW_HEIGHT, Math.max(view.scrollTop, top + 2 * ROW_HEIGHT - view.clientHeight));
  drawList();
}

export function toggle(id) {
  if (!list.selected.delete(id)) list.selected.add(id);
  drawList();
}

export function toggleAll() {
  list.selected = new Set(list.selected.size ? [] : list.rows.map((row) => row.id));
  drawList();
}

// A row stays where it is when its status changes, so that the list does not shift under the reviewer.
export function updateRows(rows, removed = []) {
  const fresh = new Map(rows.map((row) => [row.id, row]));
  list.rows = list.rows.filter((row) => !removed.includes(row.id)).map((row) => fresh.get(row.id) ?? row);
}

export function drawProgress(counts) {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const done = counts.approved + counts.rejected;
  const shares = [counts.approved, counts.rejected, counts.pending, counts.stale];
  [...$("#bar").children].forEach((part, index) => (part.style.flexGrow = shares[index]));
  Object.assign($("#bar"), { ariaValueNow: done, ariaValueMax: total });
  $("#progress").title = Object.entries(counts).map(([status, count]) => `${number(count)} ${status}`).join(", ");
  $("#done").textContent = `${number(done)} of ${number(total)} reviewed`;
}
