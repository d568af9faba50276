// What every page does: forms that keep what was typed, files shown over the page, and parts that come later.
"use strict";
const UNANSWERED = "Not saved: the desk does not answer. If it has been stopped, start it again and use its new address.";

async function parsed(reply) {
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

function refusalIn(page) {
  return page.querySelector("#refusal")?.textContent ?? "The desk could not do that.";
}

function loadLateParts(within) {
  for (const part of within.querySelectorAll("[data-from]")) {
    fetch(part.dataset.from).then(async reply => {
      const page = await parsed(reply);
      page.querySelector("#said")?.remove();
      if (reply.ok) part.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
      else part.textContent = refusalIn(page);
    }).catch(() => { part.textContent = "The desk does not answer."; });
  }
  const refreshed = within.querySelector("[data-refresh]");
  if (refreshed) setTimeout(async () => showMain(await parsed(await fetch(refreshed.dataset.refresh))), 1000);
}

async function showOver(address) {
  const dialog = document.querySelector("dialog") ?? document.body.appendChild(document.createElement("dialog"));
  const close = '<form method="dialog"><button>Close <kbd>Esc</kbd></button></form>';
  dialog.innerHTML = `${close}<p>Opening…</p>`;
  dialog.ariaLabel = "Opening";
  dialog.onclose = () => dialog.remove();
  if (!dialog.open) dialog.showModal();
  try {
    const page = await parsed(await fetch(address));
    page.querySelector("#said")?.remove();
    dialog.ariaLabel = page.title;
    dialog.lastChild.replaceWith(...page.querySelector("main").children);
    loadLateParts(dialog);
  } catch {
    dialog.lastChild.textContent = "The desk does not answer.";
  }
}

// What was typed in the page's other forms stays.
function showMain(page, sent) {
  const main = page.querySelector("main");
  for (const form of document.querySelectorAll("main form[id]")) {
    const again = page.getElementById(form.getAttribute("id"));
    if (form === sent || !again) continue;
    for (const input of form.querySelectorAll("input:not([type=hidden], [type=checkbox], [type=file]), select")) {
      const same = again.elements.namedItem(input.name);
      if (same && input.value !== input.defaultValue) same.value = input.value;
    }
  }
  document.querySelector("main").replaceWith(main);
  main.querySelector("[data-show]")?.scrollIntoView({block: "nearest"});
  loadLateParts(main);
}

// One form at a time, so that a second click does nothing twice. A refusal is shown beside its form.
let isPosting = false;
async function post(form, button) {
  if (isPosting) return;
  isPosting = true;
  document.querySelector("#refused")?.remove();
  const note = Object.assign(document.createElement("p"), {id: "refused", className: "notice", role: "alert", textContent: "Saving…"});
  const slow = setTimeout(() => form.after(note), 400);
  try {
    const reply = await fetch(form.getAttribute("action"), {method: "POST", body: new FormData(form, button)});
    const page = await parsed(reply);
    if (reply.ok) return showMain(page, form);
    note.textContent = refusalIn(page);
    form.after(note);
  } catch {
    note.textContent = UNANSWERED;
    form.after(note);
  } finally {
    clearTimeout(slow);
    isPosting = false;
  }
}

document.addEventListener("submit", event => {
  if (event.target.getAttribute("method") !== "post") return;
  event.preventDefault();
  post(event.target, event.submitter);
});

document.addEventListener("click", event => {
  const link = event.target.closest("a[data-over]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  showOver(link.href);
});

document.addEventListener("input", event => {
  if (event.target.id !== "find") return;
  const wanted = event.target.value.toLowerCase();
  for (const row of document.querySelectorAll("tbody tr")) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
});

loadLateParts(document);
