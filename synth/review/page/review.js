// What the reviewer's commands do.

import { api, history } from "./api.js";
import { $, element, number, plural, toast } from "./dom.js";
import { isEditing, openEditor } from "./forms.js";
import { drawEmpty, drawGolden } from "./golden.js";
import { current, drawList, drawProgress, list, scrollToCurrent, updateRows } from "./list.js";

const filters = $("#filters");
const state = { golden: null, today: null, wide: false, counts: null, revision: 0, seed: 0, hasDocuments: false };

function query() {
  const chosen = Object.fromEntries(new FormData(filters));
  return { ...chosen, sample: Math.max(1, Math.floor(chosen.sample) || 1), seed: state.seed };
}

function offer(select, values) {
  const { value } = select;
  const options = [...new Set([...values, value])].filter(Boolean).map((each) => new Option(each, each));
  select.replaceChildren(select.firstChild, ...options);
  select.value = value;
}

function note({ counts, revision }) {
  Object.assign(state, { counts, revision });
  drawProgress(counts);
}

export async function load({ first = false, anew = false } = {}) {
  if (first || anew) state.seed = Math.floor(Math.random() * 1e9);
  const reply = await api("list", query());
  if (first && !reply.rows.length && filters.status.value) {
    filters.status.value = "";
    return load();
  }
  note(reply);
  document.title = `${reply.file} · Synth review`;
  $("#file").textContent = reply.file;
  $("#reviewer").textContent = reply.reviewer;
  $("#sampling").hidden = filters.order.value !== "random";
  $("#more").hidden = true;
  state.hasDocuments = Boolean(reply.documents);
  $("#quoting").hidden = !state.hasDocuments;
  $("#documents").replaceChildren(...(reply.documents ?? reply.sources).map((value) => element("option", { value })));
  offer(filters.kind, reply.kinds);
  offer(filters.source, reply.sources);
  Object.assign(list, { rows: reply.rows, selected: new Set() });
  return go(0);
}

// One past the last row is the closing screen.
export async function go(index) {
  const at = Math.max(0, Math.min(index, list.rows.length));
  const golden = list.rows[at] ? await api("golden", { id: list.rows[at].id }) : null;
  list.at = at;
  Object.assign(state, { golden, today: null });
  if (golden) Object.assign(current(), { status: golden.status, version: golden.version });
  draw();
  $("#golden").scrollTop = 0;
  scrollToCurrent();
  if (golden && state.hasDocuments) showToday(golden);
}

async function showToday(golden) {
  const today = await api("today", { id: golden.id }).catch(() => null);
  if (state.golden !== golden) return;
  state.today = today;
  if (!isEditing()) draw();
}

function draw() {
  if (state.golden) drawGolden(state.golden, state.today, state.wide);
  else drawEmpty(state.counts, list.rows.length > 0);
}

export function widen() {
  state.wide = !state.wide;
  draw();
  if (state.wide) $("#golden mark")?.scrollIntoView({ block: "center" });
}

async function act(name, request) {
  const reply = await api(name, request);
  // Left behind if someone else changed the file meanwhile, so that the next look catches up.
  note({ ...reply, revision: reply.after_revision === state.revision ? reply.revision : state.revision });
  if (name !== "undo") history.push(reply.action);
  updateRows(reply.rows, reply.removed);
  return reply;
}

export async function judge(status, reason = null) {
  const bulk = list.selected.size > 0;
  const rows = bulk ? list.rows.filter((row) => list.selected.has(row.id)) : [state.golden].filter(Boolean);
  if (!rows.length) return;
  const versions = Object.fromEntries(rows.map((row) => [row.id, row.version]));
  const reply = await act("judge", { versions, status, note: reason, bulk }).catch(async (error) => {
    if (error.outOfDate) await go(list.at);
    throw error;
  });
  const verb = { approved: "Approved", rejected: "Rejected", pending: "Reopened" }[status];
  const rest = reply.passed_over ? ` Passed over ${number(reply.passed_over)} stale or just changed.` : "";
  toast(bulk ? `${verb} ${plural(reply.rows.length, "golden")}.${rest}` : `${verb}.`, status);
  list.selected.clear();
  await go(list.at + (bulk || status === "pending" ? 0 : 1));
}

export function edit(inTurn) {
  if (!state.golden) return;
  const { id } = state.golden;
  let { version } = state.golden;
  const save = async (typed) => {
    await act("edit", { id, version, ...typed }).catch(async (error) => {
      if (!error.outOfDate) throw error;
      state.golden = await api("golden", { id });
      const { question, answer, status } = state.golden;
      version = state.golden.version;
      throw new Error(`It was changed elsewhere, and is now ${status}: “${question}” “${answer ?? ""}” Save again to replace that.`);
    });
    toast(typed.approve ? "Saved and approved." : "Saved.", typed.approve ? "approved" : "");
    await go(list.at + typed.approve);
  };
  openEditor(state.golden, (typed) => inTurn(() => save(typed)), draw);
}

async function reveal(row) {
  if (row && !list.rows.some(({ id }) => id === row.id)) list.rows.splice(list.at, 0, row);
  await go(row ? list.rows.findIndex(({ id }) => id === row.id) : list.at);
}

export async function add(typed) {
  const { rows } = await act("add", typed);
  toast("Added.", "approved");
  await reveal(rows[0]);
}

export async function undo() {
  const action = history.pop();
  if (action === undefined) return toast("Nothing to undo.");
  const { rows } = await act("undo", { action });
  toast(rows.length > 1 ? `Undone for ${plural(rows.length, "golden")}.` : "Undone.");
  return reveal(rows[0]);
}

// Another tab or command may have changed the file. The golden in view is never swapped for another version unasked.
export async function catchUp(inTurn) {
  // In turn, or this tab's own action could be taken for another's.
  if (await inTurn(async () => (await api("overview")).revision === state.revision)) return;
  const seen = state.revision;
  const [all, matching] = await Promise.all([api("list"), api("list", query())]);
  if (state.revision !== seen) return;
  note(all);
  const now = new Map(all.rows.map((row) => [row.id, row]));
  const listed = new Set(list.rows.map((row) => row.id));
  for (const row of list.rows) Object.assign(row, { status: now.get(row.id)?.status ?? row.status });
  const extra = filters.order.value === "random" ? 0 : matching.rows.filter((row) => !listed.has(row.id)).length;
  Object.assign($("#more"), { hidden: !extra, textContent: `Show ${number(extra)} new` });
  drawList();
}
