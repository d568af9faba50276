// The marking screen. Keys can come faster than replies, so keys and actions wait in one queue, and each key is read
// against the screen that the marker would have seen by then.
"use strict";
const screenBox = document.querySelector("#screen");
const visited = [], skipped = new Set(), waiting = [];
const PAUSE_MS = 700, PRESENCE_MS = 30000;
let isBusy = false, deafUntil = 0, isPointerDown = false;

const isBox = element => element.matches("input, textarea, select");
const openAnswer = () => ({student: "", ...document.querySelector("#open")?.dataset});
const until = isTrue => new Promise(function look(done) { isTrue() ? done() : setTimeout(look, 20, done); });

function inTurn(action) {
  waiting.push(action);
  if (!isBusy) work();
}

async function work() {
  isBusy = true;
  screenBox.ariaBusy = "true";
  while (waiting.length) {
    // A step that only types returns nothing, and is not waited for. So no newer key comes between two older ones.
    const sending = waiting.shift()();
    if (sending) await sending.catch(() => stop(UNANSWERED));
  }
  screenBox.ariaBusy = "false";
  isBusy = false;
}

// The marker may be in the middle of a sentence that has no box, so keys do nothing until they pause.
function stop(message) {
  if (message) document.querySelector("#message").textContent = message;
  waiting.splice(0, Infinity, ...waiting.filter(step => step.holdsText));
  deafUntil = performance.now() + PAUSE_MS;
}

async function send(fields, answer = openAnswer()) {
  if (fields.do === "next" && answer.student) {
    visited.push(answer.student);
    if (answer.marked) skipped.delete(answer.student); else skipped.add(answer.student);
  }
  if (fields.do === "back" && visited.length) fields = {do: "show", student: visited.pop()};
  const body = new URLSearchParams({...answer, skipped: [...skipped].join(" "), ...fields});
  const reply = await fetch(screenBox.dataset.address, {method: "POST", body});
  if (!reply.ok) return stop(`Not saved. ${refusalIn(await parsed(reply))}`);
  const html = await reply.text();
  // The screen is never replaced under someone who is typing or clicking in it.
  await until(() => !isPointerDown && !(screenBox.contains(document.activeElement) && isBox(document.activeElement)));
  show(html, fields, answer);
}

function show(html, fields, before) {
  screenBox.innerHTML = html;
  const {student} = openAnswer(), message = document.querySelector("#message");
  if (fields.do === "item" || fields.do === "delete") document.querySelector("#rubric")?.setAttribute("open", "");
  if (student !== before.student) scrollTo(0, 0);
  screenBox.focus({preventScroll: true});
  loadLateParts(screenBox);
  // So that a reload comes back to this answer.
  const address = new URL(location);
  if (student) address.searchParams.set("student", student); else address.searchParams.delete("student");
  history.replaceState(null, "", address);
  if (!message.dataset.stops) return;
  if (fields.do === "comment" && message.textContent.startsWith("Not saved") && student === before.student) {
    document.querySelector("[name=comment]").value = fields.comment;
  }
  stop();
}

function use(element, answer) {
  if (element.dataset.do) return send({item: "", ...element.dataset}, answer);
  if (isBox(element)) {
    element.focus();
    return element.select();
  }
  element.click();
  if (element.matches("summary")) element.parentElement.querySelector("form:last-of-type [name=text]").focus();
}

// Text is saved against the answer that it was typed under, whatever is on screen by then.
function save(form) {
  const fields = {do: form.dataset.do, ...Object.fromEntries(new FormData(form))}, answer = openAnswer();
  for (const input of form.querySelectorAll("input")) input.defaultValue = input.value;
  const step = Object.assign(() => send(fields, answer), {holdsText: true});
  waiting.unshift(step);
  if (!isBusy) work();
}

function press(key, shortcut) {
  const box = document.activeElement;
  if (document.querySelector("dialog[open]")) return;
  if (isBox(box)) return type(box, key);
  const target = document.querySelector(`[data-key="${CSS.escape(shortcut)}"]`);
  if (target) return use(target);
  if (/^\p{L}$/u.test(key)) stop();
}

// A key that was pressed before its box was there.
function type(box, key) {
  if (key === "Enter") return box.form.requestSubmit();
  if (key === "Escape") return box.blur();
  const isDeleting = key === "Backspace", isSelected = box.selectionStart < box.selectionEnd;
  const start = isDeleting && !isSelected ? Math.max(box.selectionStart - 1, 0) : box.selectionStart;
  box.setRangeText(isDeleting ? "" : key, start, box.selectionEnd, "end");
}

document.addEventListener("keydown", event => {
  const isAltGraph = event.getModifierState("AltGraph"), isText = [...event.key].length === 1;
  if (((event.ctrlKey || event.metaKey || event.altKey) && !isAltGraph) || document.querySelector("dialog[open]")) return;
  if (isBox(event.target)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (!isText && !["Enter", "Escape", "Backspace"].includes(event.key)) return;
  if (performance.now() < deafUntil) {
    deafUntil = performance.now() + PAUSE_MS;
    return event.preventDefault();
  }
  const isForAControl = ["Enter", " "].includes(event.key) && event.target.matches("a, button, summary");
  if (!isBusy && (isForAControl || event.key === " ")) return;
  event.preventDefault();
  // By the key's place too, since some layouts need Shift for digits.
  const shortcut = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key;
  if (!event.repeat) inTurn(() => press(event.key, shortcut));
});

document.addEventListener("click", event => {
  const button = event.target.closest("button[data-do]"), answer = openAnswer();
  // A click is for the answer that was on screen, and a double click is one click.
  if (!button || (event.detail > 1 && button.dataset.do !== "next")) return;
  inTurn(() => answer.student === openAnswer().student ? use(button, button.dataset.do === "next" ? undefined : answer) : undefined);
});

document.addEventListener("submit", event => {
  if (!event.target.dataset.do) return;
  event.preventDefault();
  save(event.target);
  screenBox.focus({preventScroll: true});
});

// A comment or a mark is saved when its box is left, too.
document.addEventListener("focusout", ({target}) => {
  if (target.matches("#screen input[data-key]") && target.value !== target.defaultValue) save(target.form);
});

document.addEventListener("pointerdown", () => { isPointerDown = true; });
// After the click that follows has reached its button.
for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => setTimeout(() => { isPointerDown = false; }));

addEventListener("beforeunload", event => {
  const isTyping = [...screenBox.querySelectorAll("input[data-key]")].some(box => box.value !== box.defaultValue);
  if (isTyping || waiting.some(step => step.holdsText)) event.preventDefault();
});
const tell = student => navigator.sendBeacon(screenBox.dataset.presence, new URLSearchParams({student}));
setInterval(() => tell(openAnswer().student), PRESENCE_MS);
addEventListener("pagehide", () => tell(""));
