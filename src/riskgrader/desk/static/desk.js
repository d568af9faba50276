"use strict";
const screen = document.querySelector("#screen");
const visited = [], skipped = new Set();
let queue = Promise.resolve(), refusals = 0, pending = null, isPointerDown = false;

// Keys can come faster than replies, so each action waits its turn and acts on the answer that is then on screen.
function inTurn(action) {
  const before = refusals;
  queue = queue.then(() => before === refusals && action()).catch(() => {
    refusals += 1;
    document.querySelector("#message").textContent = "Not saved: the desk does not answer. Start it again, and use its new address.";
  });
}

async function send(fields) {
  const open = document.querySelector("#open")?.dataset ?? {};
  if (fields.do === "next" && open.student) {
    visited.push(open.student);
    if (open.marked) skipped.delete(open.student); else skipped.add(open.student);
  }
  if (fields.do === "back") {
    if (!visited.length) return;
    fields = {do: "show", student: visited.pop()};
  }
  const body = new URLSearchParams({student: open.student ?? "", stamp: open.stamp ?? "", skipped: [...skipped].join(" "), ...fields});
  const reply = await fetch(screen.dataset.address, {method: "POST", body});
  if (!reply.ok) throw new Error(reply.statusText);
  const html = await reply.text(), isEditing = fields.do === "item";
  screen.innerHTML = html;
  if (isEditing) document.querySelector("#rubric")?.setAttribute("open", "");
  screen.focus({preventScroll: true});
  if (fields.do === "next" || fields.do === "show") scrollTo(0, 0);
  // Keys that were typed ahead must not carry the marker past a refusal.
  if (document.querySelector("#message").textContent.startsWith("Not saved")) refusals += 1;
}

function use(element) {
  if (element.dataset.do) return send({do: element.dataset.do, item: element.dataset.item ?? ""});
  if (element.matches("input")) return element.select(), element.focus();
  element.click();
  if (element.matches("summary")) element.parentElement.querySelector("form:last-of-type [name=text]").focus();
}

async function loadFigures(within) {
  const figures = within.querySelector("#figures");
  if (!figures) return;
  const reply = await fetch(figures.dataset.from);
  if (reply.ok) figures.innerHTML = await reply.text();
  else figures.textContent = (await parsed(reply)).querySelector("#refusal")?.textContent ?? "It could not be run.";
}

async function parsed(reply) {
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

async function showOver(address) {
  const dialog = document.createElement("dialog"), page = await parsed(await fetch(address));
  dialog.ariaLabel = page.title;
  dialog.innerHTML = '<form method="dialog"><button>Close <kbd>Esc</kbd></button></form>';
  dialog.append(...page.querySelector("main").children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  loadFigures(dialog);
}

function save(form) {
  const fields = {do: form.dataset.do, ...Object.fromEntries(new FormData(form))};
  for (const input of form.querySelectorAll("input")) input.defaultValue = input.value;
  document.activeElement.blur();
  inTurn(() => send(fields));
}

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  // By the key's place too, since some layouts need Shift for digits.
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key;
  const target = () => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!target()) return;
  event.preventDefault();
  inTurn(() => target() && use(target()));
});

document.addEventListener("click", event => {
  const button = event.target.closest("button[data-do]"), link = event.target.closest("a[data-over]");
  if (button) inTurn(() => use(button));
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    showOver(link.href);
  }
});

document.addEventListener("submit", event => {
  if (!event.target.dataset.do) return;
  event.preventDefault();
  save(event.target);
});

// A comment or a mark is saved when its box is left, too.
document.addEventListener("focusout", event => {
  const input = event.target;
  if (input.matches("#screen [data-key]:is(input)") && input.value !== input.defaultValue) {
    const fields = {do: input.form.dataset.do, [input.name]: input.value};
    input.defaultValue = input.value;
    // After the click, if any, that took the focus away has reached its button.
    pending = () => inTurn(() => send(fields));
    if (!isPointerDown) flush();
  }
});
function flush() {
  pending?.();
  pending = null;
}
document.addEventListener("pointerdown", () => { isPointerDown = true; });
for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => { isPointerDown = false; flush(); });

document.querySelector("#find")?.addEventListener("input", event => {
  const wanted = event.target.value.toLowerCase();
  for (const row of document.querySelectorAll("tbody tr")) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
});
loadFigures(document);
