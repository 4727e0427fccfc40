// Draw one golden.

import { $, element, number } from "./dom.js";

const DOUBTFUL = 0.7;

const text = (name, ...children) => element(name, { dir: "auto" }, ...children);
const section = (name, title, ...children) => element(name, {}, element("h3", {}, title), ...children);
const command = (words) => element("code", {}, words);
const STARTS_RIGHT_TO_LEFT = /^\P{L}*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;

function marked(parts, tag) {
  const withGaps = (piece) => piece.split(/(\n\s*\n)/).map((each, at) => (at % 2 ? element("span.gap", {}, "\n") : each));
  return parts.flatMap(([piece, isMarked]) => {
    const words = piece.trimEnd();
    return isMarked ? [element(tag, {}, words), ...withGaps(piece.slice(words.length))] : withGaps(piece);
  });
}

export const labelsOf = (golden) =>
  golden.conversation ? ["Scenario", "Expected outcome"] : ["Question", "Expected output"];

// `today` is what the documents now say, and `wide` shows more of them.
export function drawGolden(golden, today, wide) {
  const [question, answer] = labelsOf(golden);
  const differences = golden.differences.length ? golden.differences : (today?.differences ?? []);
  const passages = wide && today?.passages.length ? today.passages : golden.passages;
  const reading = element(
    "div.reading",
    { dir: STARTS_RIGHT_TO_LEFT.test(golden.question) ? "rtl" : "ltr" },
    element(
      "div.wording",
      {},
      section("section", question, text("h2.question", golden.question)),
      golden.persona && section("section", "Who is asking", text("p", golden.persona)),
      golden.turns?.length && section("section.turns", "Conversation", golden.turns.map(drawTurn)),
      section("section", answer, golden.answer ? text("p.answer", golden.answer) : element("p.none", {}, "None given.")),
    ),
    differences.length && drawDifferences(golden, differences),
    drawSource(golden, passages, today, wide),
  );
  const aside = element("aside", {}, drawCritic(golden), drawLineage(golden), drawMore(golden));
  $("#golden").replaceChildren(element("article", { "data-id": golden.id }, drawHead(golden), reading, aside));
}

function drawHead(golden) {
  const { by, at, note } = golden.review;
  const when = Date.parse(at) ? new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : at;
  return element(
    "div.head",
    {},
    element(`span.badge.${golden.status}`, {}, golden.status),
    element("span.badge", {}, golden.kind),
    golden.language && element("span.badge", {}, golden.language),
    element("code", {}, golden.id),
    (by || at) && element("span.signed", {}, by && element("bdi", {}, by), by && at && ", ", when),
    golden.lapsed && element("p.note", {}, "It was approved, but not as it now reads. Approve it again if it is right."),
    note && text("p.note", note),
  );
}

function drawTurn({ role, content }) {
  return element(`div.turn.${role}`, {}, element("small", {}, role), text("p", content));
}

function drawDifferences(golden, differences) {
  let advice = ["To record this, or to find where it went, run ", command("synth check --update"), "."];
  if (golden.gone) advice = ["Its evidence is gone. Reject it, or restore the document and check again."];
  else if (golden.differences.length) advice = ["Edit the answer if it needs it. Approving accepts the new wording."];
  const side = (label, body) => element("div.side", {}, element("small", {}, label), body);
  const cards = differences.map((difference) =>
    element(
      "div.card.difference",
      {},
      element("div.place", {}, element("bdi.file", {}, difference.source)),
      side("Was", text("p", marked(difference.old, "del"))),
      side("Now", difference.new ? text("p", marked(difference.new, "ins")) : element("p.none", {}, "Not in this file.")),
    ),
  );
  return section("section.changed", "The source has changed", cards, element("p.hint", {}, advice));
}

function drawSource(golden, passages, today, wide) {
  const cards = passages.map(({ source, heading, pages, parts }) => {
    const file = source ?? (passages.length === 1 && golden.source);
    const place = [
      file && element("bdi.file", {}, file),
      pages.length && element("span", {}, `page ${pages.join(", ")}`),
      heading && element("bdi", {}, heading.replaceAll(" > ", " › ")),
    ].filter(Boolean);
    return element("div.card", {}, place.length && element("div.place", {}, place), text("p.passage", marked(parts, "mark")));
  });
  const cited = golden.passages.some(({ parts }) => parts.some(([, isMarked]) => isMarked));
  const from = golden.source ? ["From ", element("bdi", {}, golden.source), ", with no text kept."] : "No source.";
  const node = section(
    "section.source",
    golden.differences.length && !wide ? "Source, as it was" : "Source",
    cards.length ? cards : element("p.none", {}, from),
    cards.length && !cited && element("p.hint", {}, "No sentence is cited as evidence."),
  );
  if (today?.passages.length) {
    const label = wide ? "Show less " : "Show more of the document ";
    node.firstChild.append(element("button.link", { "data-do": "widen", dir: "ltr" }, label, element("kbd", {}, "O")));
  }
  return node;
}

function drawCritic({ quality, edited }) {
  if (!quality) return section("section", "Critic", element("p.none", {}, "No critic has seen it."));
  const scores = Object.entries(quality.checks).sort(([, one], [, other]) => one - other);
  if (quality.score !== null) scores.unshift(["overall score", quality.score]);
  const meters = scores.map(([name, score]) => {
    const fill = element(score < DOUBTFUL ? "span.low" : "span", {});
    fill.style.width = `${Math.max(0, Math.min(1, score)) * 100}%`;
    const label = name.replaceAll(/[-_]/g, " ");
    return element("div.check", {}, element("span", {}, label), element("b", {}, score.toFixed(2)), element("div", {}, fill));
  });
  const credit = (label, model) => model && element("p.hint", {}, label, element("bdi", {}, model));
  return section(
    "section",
    "Critic",
    meters,
    edited && element("p.hint", {}, "These are from before it was edited."),
    credit("Written by ", quality.generator),
    credit("Checked by ", quality.critic),
  );
}

function drawLineage({ lineage }) {
  if (!lineage.length) return null;
  const steps = lineage.map((wording) => element("li", {}, text("p", wording)));
  return section("section", "Earlier wordings", element("ol.lineage", {}, steps));
}

function drawMore({ more }) {
  const fields = Object.entries(more).map(([name, value]) =>
    element("details", value.length < 200 ? { open: "" } : {}, text("summary", name), text("p", value)),
  );
  return fields.length && section("section", "Other fields", fields);
}

export function drawEmpty(counts, hasRows) {
  const open = counts.pending + counts.stale;
  const total = open + counts.approved + counts.rejected;
  let words = ["No golden matches", "Change the search or the filters."];
  if (!total) words = ["No goldens yet", ["Add one with N, or run ", command("synth generate"), "."]];
  else if (hasRows && open) words = ["End of this list", `${number(open)} in the dataset still need a verdict.`];
  else if (hasRows) {
    const tally = `${number(counts.approved)} approved and ${number(counts.rejected)} rejected. Share them with `;
    words = ["All reviewed", [tally, command("synth push"), "."]];
  }
  const icon = hasRows && !open && element("img", { src: "icon.svg", alt: "", width: 56, height: 56 });
  $("#golden").replaceChildren(element("div.empty", {}, icon, element("h2", {}, words[0]), element("p", {}, words[1])));
}
