// The review page: its state, and what each key and click asks of the server.

import { address, backdrop, card, html, rings, wallRow } from "./draw.js";

const USUAL_LABELS = ["socket", "switch", "data outlet", "thermostat"];
const $ = (id) => document.getElementById(id);

let walls = new Map();
let rows = new Map();
let labels = USUAL_LABELS;
let wall = null;
let currentId = null;
let addedLabel = USUAL_LABELS[0];
let queue = Promise.resolve();
let waiting = 0;
const typedIn = new Set();

const current = () => wall?.entries.find((entry) => entry.id === currentId);

// One after another, so that a quick second key acts on the device that the first moved on to.
function later(action) {
  $("problem").textContent = "";
  waiting += 1;
  queue = queue.then(async () => {
    try {
      await action();
    } catch (error) {
      $("problem").textContent = error.message;
    }
    waiting -= 1;
    if (!waiting) fillFields();
  });
}

// For what depends on looking at the wall, and so must not pass to one that is still on its way.
function laterOnThisWall(action) {
  const seen = wall?.name;
  later(() => {
    if (wall?.name !== seen) throw new Error("Another wall has opened meanwhile: look at it first.");
    return action();
  });
}

// Answers come late, so nothing else writes to a field, and this spares what is being typed.
function fillFields() {
  const saved = { label: current()?.label, note: current()?.note, room: wall?.room, storey: wall?.storey };
  for (const [id, value = ""] of Object.entries(saved)) {
    if (typedIn.has(id) || $(id).value === value) continue;
    $(id).value = value;
    if ($(id) === document.activeElement) $(id).select();
  }
}

async function ask(route, body) {
  const response = await fetch(route, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("That was not saved: `wallscan review` is no longer running.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function loadWalls() {
  const survey = await ask("walls");
  $("survey").textContent = survey.survey;
  walls = new Map(survey.walls.map((each) => [each.name, each]));
  rows = new Map(survey.walls.map((each) => [each.name, wallRow(each)]));
  const list = document.createDocumentFragment();
  let heading;
  for (const each of survey.walls) {
    if (heading !== (heading = `${each.storey} · ${each.room}`)) list.append(html("h3", {}, heading));
    list.append(rows.get(each.name));
  }
  $("walls").replaceChildren(list);
  offer("storeys", new Set(survey.walls.map((each) => each.storey)));
  learnLabels(survey.labels);
}

function offer(list, values) {
  $(list).replaceChildren(...[...values].map((value) => html("option", { value })));
}

function learnLabels(more) {
  labels = [...new Set([...labels, ...more])];
  offer("labels", labels);
  $("digits").replaceChildren(...labels.slice(0, 9).flatMap((label, n) => [html("kbd", {}, n + 1), ` ${label} `]));
}

function show(details) {
  const another = details.name !== wall?.name;
  if (another || details.searched !== wall.searched) {
    $("wall").setAttribute("viewBox", `0 0 ${details.size_mm.join(" ")}`);
    $("wall").replaceChildren(...backdrop(details));
  }
  wall = details;
  showInList();
  $("name").textContent = wall.name;
  $("remarks").textContent = wall.removed ? "removed: no export has it" : wall.remarks.join(" · ");
  $("sign").replaceChildren(wall.signed ? "Reopen " : "Sign off wall ", html("kbd", {}, "S"));
  $("sign").disabled = wall.removed;
  $("remove").textContent = wall.removed ? "Restore wall" : "Remove wall";
  const none = wall.removed ? "" : "Nothing was found here. Look over the wall for misses, then sign it off.";
  $("cards").replaceChildren(...(wall.entries.length ? wall.entries.map((entry) => card(wall, entry)) : [none]));
  learnLabels(wall.entries.map((entry) => entry.label));
  select((!another && current()) || wall.entries.find((entry) => entry.undecided) || wall.entries[0]);
}

function showInList() {
  const row = wallRow(wall);
  $("walls").querySelector(".current")?.classList.remove("current");
  rows.get(wall.name).replaceWith(row);
  rows.set(wall.name, row);
  walls.set(wall.name, wall);
  row.classList.add("current");
  row.scrollIntoView({ block: "nearest" });
  const standing = [...walls.values()].filter((each) => !each.removed);
  $("progress").textContent = `${standing.filter((each) => each.signed).length} of ${standing.length} walls signed off`;
}

function select(entry) {
  currentId = entry?.id;
  $("rings").replaceChildren(...rings(wall.entries, entry));
  for (const figure of $("cards").children) {
    if (figure.classList.toggle("current", figure.dataset.id === currentId)) figure.scrollIntoView({ block: "nearest" });
  }
  $("confirm").disabled = $("reject").disabled = !entry;
}

const open = async (name) => show(await ask(address("wall", { wall: name })));
const step = async (what, more) => show(await ask("step", { do: what, wall: wall.name, ...more }));

function change(more) {
  if (!current()) throw new Error("There is no device here. Click the wall to add one.");
  return step("change", { id: currentId, ...more });
}

// Walls with doubts come first.
async function openNextUnsigned() {
  const all = [...walls.values()];
  const at = all.findIndex((each) => each.name === wall?.name) + 1;
  const unsigned = [...all.slice(at), ...all.slice(0, at)].filter((each) => !each.signed && !each.removed);
  const next = unsigned.find((each) => each.doubts) ?? unsigned[0] ?? wall ?? all[0];
  if (!next) throw new Error("The survey has no walls yet. Reload the page when it has.");
  await open(next.name);
}

async function decide(more) {
  await change(more);
  select(wall.entries.find((entry) => entry.undecided) ?? current());
}

async function add(at_mm) {
  const before = new Set(wall.entries.map((entry) => entry.id));
  await step("add", { label: addedLabel, at_mm });
  select(wall.entries.find((entry) => !before.has(entry.id)));
}

async function relabel(label) {
  if (current()?.state === "added") addedLabel = label;
  await (current()?.undecided ? decide : change)({ label });
}

async function sign() {
  if (wall.signed) return step("reopen");
  try {
    await step("sign", { shown: wall.entries.map((entry) => entry.id), searched: wall.searched });
  } catch (error) {
    await open(wall.name);
    throw error;
  }
  await openNextUnsigned();
}

async function undo() {
  const details = await ask("undo", {});
  const listed = walls.get(details.name);
  if (listed?.room !== details.room || listed.storey !== details.storey) await loadWalls();
  const before = new Map(wall.entries.map((entry) => [entry.id, JSON.stringify(entry)]));
  show(details);
  select(wall.entries.find((entry) => before.get(entry.id) !== JSON.stringify(entry)) ?? current());
}

async function rename(names) {
  await step("name", { room: wall.room, storey: wall.storey, ...names });
  await loadWalls();
  showInList();
}

function turn(by) {
  const names = [...walls.keys()];
  return open(names.at((names.indexOf(wall.name) + by) % names.length));
}

function zoom() {
  $("stage").classList.toggle("zoomed");
  $("rings").querySelector(".halo")?.scrollIntoView({ block: "center", inline: "center" });
}

const beside = (by) => select(wall.entries.at((wall.entries.indexOf(current()) + by) % wall.entries.length));

const queued = (action) => () => later(action);
const buttons = {
  confirm: queued(() => decide({ kept: true })),
  reject: queued(() => decide({ kept: false })),
  undo: queued(undo),
  remove: () => laterOnThisWall(() => step(wall.removed ? "reopen" : "remove")),
  sign: () => laterOnThisWall(sign),
};
const keys = {
  y: buttons.confirm,
  n: buttons.reject,
  s: buttons.sign,
  u: buttons.undo,
  z: queued(zoom),
  arrowleft: queued(() => beside(-1)),
  arrowright: queued(() => beside(1)),
  arrowup: queued(() => turn(-1)),
  arrowdown: queued(() => turn(1)),
  // At once, or the letters that follow would be taken for commands.
  l: () => $("label").select(),
  t: () => $("note").select(),
};
for (let n = 0; n < 9; n++) keys[n + 1] = queued(() => labels[n] && relabel(labels[n]));
const fields = {
  label: relabel,
  note: (note) => change({ note }),
  room: (room) => rename({ room }),
  storey: (storey) => rename({ storey }),
};

for (const [id, action] of Object.entries(buttons)) $(id).onclick = action;
for (const [id, action] of Object.entries(fields)) {
  $(id).oninput = () => typedIn.add(id);
  // There is no `change` if the text equals what the field showed, which may have been another device's.
  $(id).onchange = $(id).onblur = ({ target: { value } }) => {
    if (typedIn.delete(id)) later(() => action(value));
  };
}

document.onkeydown = (event) => {
  if (event.target.matches("input")) {
    if (event.key === "Escape" && typedIn.delete(event.target.id)) fillFields();
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const action = event.ctrlKey || event.metaKey || event.altKey ? key === "z" && buttons.undo : keys[key];
  // A key that is held down must not sign off wall after wall.
  if (!action || (event.repeat && !key.startsWith("arrow"))) return;
  event.preventDefault();
  action();
};

// Not `click`, which goes astray if an answer redraws its target while the button is down.
function onPress(id, handle) {
  $(id).onmousedown = (event) => {
    document.activeElement.blur(); // what was typed belongs to what was chosen before
    if (event.button === 0) handle(event);
  };
}

const pick = (id) => laterOnThisWall(() => select(wall.entries.find((entry) => entry.id === id)));

onPress("walls", ({ target }) => {
  const name = target.closest("[data-wall]")?.dataset.wall;
  if (name) later(() => open(name));
});

onPress("cards", ({ target }) => target.closest("figure") && pick(target.closest("figure").dataset.id));

onPress("wall", (event) => {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform($("wall").getScreenCTM().inverse());
  if (!wall || x < 0 || y < 0 || x > wall.size_mm[0] || y > wall.size_mm[1] || event.detail > 1) return;
  if (event.shiftKey) laterOnThisWall(() => change({ at_mm: [x, y] }));
  else if (event.target.dataset.id) pick(event.target.dataset.id);
  else laterOnThisWall(() => add([x, y]));
});

later(async () => {
  await loadWalls();
  await openNextUnsigned();
});
