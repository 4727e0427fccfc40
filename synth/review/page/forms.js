// Where the reviewer types. A form stays open, with its text, until that is saved.

import { $, element } from "./dom.js";
import { labelsOf } from "./golden.js";

function onSubmit(form, save, done) {
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit(form.querySelector(event.shiftKey ? ".plain" : ".approve, .reject"));
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await save(Object.fromEntries(new FormData(form)), event.submitter);
      done();
    } catch (error) {
      form.querySelector(".error").textContent = error.message;
    }
    form.ariaBusy = null;
  };
}

// The dialog closes as soon as a reason is given, so that the next key is a command again.
export function askReason(reject) {
  const form = $("#reject form");
  const reasons = [...$("#reasons").children];
  form.reset();
  form.note.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const at = reasons.findIndex((reason) => reason.textContent === form.note.value);
    form.note.value = reasons.at(at < 0 ? Math.min(step, 0) : (at + step) % reasons.length).textContent;
  };
  $("#reasons").onclick = ({ target }) => {
    if (!reasons.includes(target)) return;
    form.note.value = target.textContent;
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    $("#reject").close();
    reject(form.note.value.trim());
  };
  $("#reject").showModal();
}

export function askNewGolden(add) {
  const form = $("#add form");
  form.querySelector(".error").textContent = "";
  onSubmit(form, add, () => {
    form.reset();
    $("#add").close();
  });
  $("#add").showModal();
}

export const isEditing = () => Boolean($("#editor"));

// In place of the wording, so that the source stays in view.
export function openEditor(golden, save, close) {
  const [question, answer] = labelsOf(golden);
  const field = (label, name) => element("label", {}, element("h3", {}, label), element("textarea", { name, dir: "auto" }, golden[name]));
  const key = (keys) => element("kbd", {}, keys);
  const cancel = element("button.quiet", { type: "button" }, "Cancel ", key("Esc"));
  const form = element(
    "form",
    { id: "editor" },
    field(question, "question"),
    field(answer, "answer"),
    element("p.error", { role: "alert" }),
    element(
      "div.buttons",
      {},
      cancel,
      element("button.plain", {}, "Save ", key("Ctrl Shift Enter")),
      element("button.approve", {}, "Save and approve ", key("Ctrl Enter")),
    ),
  );
  cancel.onclick = close;
  onSubmit(form, (typed, button) => save({ ...typed, approve: button.matches(".approve") }), () => {});
  $(".wording").replaceWith(form);
  form.answer.focus();
  form.answer.setSelectionRange(form.answer.value.length, form.answer.value.length);
}
