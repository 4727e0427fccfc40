"use strict";
// Outside text only ever becomes a text node.
const { rows, texts } = JSON.parse(document.getElementById("data").textContent);
const [form, list, more, shown] = ["filters", "rows", "more", "shown"].map((id) => document.getElementById(id));
const PAGE = 100;
const WORST_FIRST = ["failed", "errored", "passed", "not_applicable"];
let matching = [];

function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const outside = (selector, ...children) => Object.assign(make(selector, ...children), { dir: "auto" });
const text = (...children) => outside("div.text", ...children);
const named = (verdict) => (verdict === "not_applicable" ? "n/a" : verdict);
const pill = (verdict, label = named(verdict)) => make(`span.pill.${verdict}`, label);
const figure = (score) => (score == null ? "–" : score.toFixed(2));
const section = (title, ...children) => (children.flat().some(Boolean) ? [make("h3", title), ...children.flat()] : []);
const folded = (value) => value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const isWrong = (each) => WORST_FIRST.indexOf(each.verdict) < 2;
const answerOf = (row) => row.output ?? row.turns?.findLast(([role]) => role === "assistant")?.[1];

function drawRow(row) {
  const why = row.error ?? row.metrics.find(isWrong)?.reason ?? answerOf(row) ?? "";
  const scores = row.metrics.map(({ name, verdict, score }) =>
    Object.assign(pill(verdict, verdict === "errored" ? "error" : figure(score)), { title: `${name}: ${named(verdict)}` }),
  );
  const lines = [outside("div.line", (row.input || row.id).slice(0, 300)), outside("div.line.dim", why.slice(0, 300))];
  const node = make("details.row", make("summary", pill(row.verdict), make("div", lines), make("div.scores", scores)));
  node.addEventListener("toggle", () => node.append(drawBody(row)), { once: true });
  return node;
}

function drawBody(row) {
  const evidence = row.evidence.map(([quote, place]) => [texts[quote], place]);
  const retrieved = row.retrieved == null ? "" : ` · ${Math.round(100 * row.retrieved)}% retrieved`;
  const chunks = row.chunks?.map((chunk) => make("blockquote", text(marked(texts[chunk], evidence))));
  const labels = [row.id, row.document, row.evolutions.join(" → "), row.flaky && "flaky", row.flipped && "flipped"];
  const turns = row.turns?.map(([role, said]) => make("blockquote", make("cite", role), text(said)));
  return make(
    "div.body",
    make("p.dim.labels", labels.filter(Boolean).map((label) => outside("span", label))),
    make(
      "div",
      section("Input", row.input && text(row.input)),
      section("Conversation", turns),
      section("Output", row.output != null && (row.output.trim() ? text(row.output) : make("div.dim", "Blank"))),
      section("Expected", row.expected && text(row.expected)),
      section("Tools called", row.tools?.map((call) => make("blockquote", text(call)))),
      section(`Evidence${retrieved}`, evidence.map(([quote, place]) => outside("blockquote", quote, outside("cite", place)))),
      section("Retrieved", chunks?.length === 0 ? make("div.dim", "Nothing") : chunks),
    ),
    make(
      "div",
      section("Error", row.error && make("div.result.errored", text(row.error))),
      section(row.blame ? `Results · ${row.blame} at fault` : "Results", row.metrics.map(drawResult)),
      section("Attempts", row.attempts?.map(([verdict, said]) => make("div.finding", pill(verdict), text(said)))),
    ),
  );
}

function drawResult(result) {
  const needs = result.threshold == null ? "" : `, needs ${result.threshold}`;
  const outcome = named(result.verdict) + (result.score == null ? "" : ` · ${+result.score.toFixed(4)}${needs}`);
  const findings = result.findings?.map(([place, said, label, credit]) => {
    const tone = credit == null ? "not_applicable" : credit >= 1 ? "passed" : credit > 0 ? "errored" : "failed";
    return make("div.finding", pill(tone, label.replaceAll("_", " ")), make("div", text(texts[said]), make("cite", place)));
  });
  const details = result.details?.map(([name, said]) => make("div.finding", make("span.dim", name), text(texts[said])));
  const inner = [...(findings ?? []), ...(details ?? [])];
  return make(
    `div.result.${result.verdict}`,
    make("header", outside("b", result.name, result.flaky && " (flaky)"), make("span", outcome)),
    result.reason && text(result.reason),
    result.scores && make("div.dim", `Over the repeats: ${result.scores.map(figure).join(", ")}`),
    inner.length > 0 &&
      Object.assign(make("details", make("summary.dim", findings ? "Findings" : "Details"), inner), { open: isWrong(result) }),
  );
}

// A chunk, with the evidence that it holds word for word picked out.
function marked(chunk, evidence) {
  const spans = evidence.map(([quote]) => [chunk.indexOf(quote), quote.length]).sort(([a], [b]) => a - b);
  const parts = [];
  let end = 0;
  for (const [start, length] of spans) {
    if (start < end) continue;
    parts.push(chunk.slice(end, start), make("mark", chunk.slice(start, (end = start + length))));
  }
  return [...parts, chunk.slice(end)];
}

function searched(row) {
  const said = [...row.metrics.map((result) => result.reason), ...(row.turns ?? []).map((turn) => turn[1])];
  return (row.searched ??= folded([row.id, row.document, row.input, row.output, row.expected, row.error, ...said].join("\n")));
}

// With a metric or a category chosen, a row is judged by those results alone.
function standing(row, { metric, category }) {
  const results = row.metrics.filter((each) => (!metric || each.name === metric) && (!category || each.category === category));
  const verdict = metric || category ? WORST_FIRST.find((each) => results.some((result) => result.verdict === each)) : row.verdict;
  return { row, verdict, rank: WORST_FIRST.indexOf(verdict), lowest: Math.min(1, ...results.map((each) => each.score ?? 1)) };
}

function refresh() {
  const wanted = Object.fromEntries(new FormData(form));
  const terms = folded(wanted.search).split(/\s+/).filter(Boolean);
  const found = rows
    .filter((row) => !wanted.document || row.document === wanted.document)
    .filter((row) => !wanted.evolution || (row.evolutions.length ? row.evolutions : ["direct"]).includes(wanted.evolution))
    .filter((row) => !wanted.fault || (wanted.fault === "flipped" ? row.flipped : row.blame === wanted.fault))
    .filter((row) => terms.every((term) => searched(row).includes(term)))
    .map((row) => standing(row, wanted))
    .filter((each) => each.verdict);
  const having = (verdict) => found.filter((each) => !verdict || each.verdict === verdict);
  for (const chip of form.elements.verdict) chip.nextElementSibling.textContent = having(chip.value).length.toLocaleString("en");
  matching = having(wanted.verdict);
  if (!wanted.order) matching.sort((a, b) => a.rank - b.rank || a.lowest - b.lowest);
  shown.value = `${matching.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
  list.replaceChildren();
  drawMore();
  if (!matching.length) list.append(make("p.dim", rows.length ? "No row matches." : "The run has no rows."));
}

function drawMore() {
  const drawn = list.childElementCount;
  list.append(...matching.slice(drawn, drawn + PAGE).map(({ row }) => drawRow(row)));
  more.hidden = list.childElementCount >= matching.length;
}

form.addEventListener("input", refresh);
form.addEventListener("reset", () => setTimeout(refresh));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", drawMore);
document.addEventListener("click", ({ target: { dataset } }) => {
  if (!dataset?.axis) return;
  form.elements[dataset.axis].value = dataset.value;
  refresh();
  list.scrollIntoView({ behavior: "smooth" });
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === form.elements.search) return;
  event.preventDefault();
  form.elements.search.focus();
});
document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
refresh();
