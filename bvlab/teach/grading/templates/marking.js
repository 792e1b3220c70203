// Each mark is stored by itself as soon as it is made, so neither closing the page nor a second
// tab loses one.
const byId = (id) => document.getElementById(id);
const boxes = [...document.querySelectorAll("aside input[type=checkbox]")];
const everyone = [...document.querySelectorAll("article")];
const merged = new Set(data.merged);
const unsaved = new Map();
const prefix = `bvlab ${data.assignment} ${data.question} `;
let mine = [];
let place = 0;

function recall(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(prefix + key));
  } catch {
    return null;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
    byId("warning").textContent = "This browser keeps nothing. Download your marks before you close the page.";
    window.onbeforeunload = (event) => event.preventDefault();
  }
}

// Once a mark is in marks.csv, that file has the last word.
const ownMark = (code) => [recall(code)].find((mark) => mark && !merged.has(mark.entry));
const markOf = (code) => ownMark(code) ?? data.decided[code];
const met = () => boxes.flatMap((box, i) => (box.checked ? [i + 1] : []));
const worth = (lines) => +lines.reduce((sum, line) => sum + data.worth[line - 1], 0).toFixed(6);

function show() {
  const article = mine[place];
  for (const other of everyone) other.hidden = other !== article;
  const mark = article && markOf(article.id);
  const shown = (article && recall(`draft ${article.id}`)) ?? mark;
  boxes.forEach((box, i) => (box.checked = Boolean(shown?.met?.includes(i + 1))));
  byId("comment").value = shown?.comment ?? "";
  const done = mine.filter(({ id }) => markOf(id)).length;
  const dispute = data.disputes[article?.id];
  const state = mark ? `marked ${mark.points}` : dispute ? `whose mark ${dispute}: yours will settle it` : "not marked";
  byId("progress").textContent =
    (article ? `Answer ${place + 1} of ${mine.length}, ${state}. ` : "") +
    (done < mine.length ? `${mine.length - done} left.` : "All are marked. Now download your marks.");
  showPoints();
  scrollTo(0, 0);
}

function showPoints() {
  byId("points").textContent = `${worth(met())} of ${worth(boxes.map((_, i) => i + 1))}`;
}

function draft() {
  if (mine[place]) keep(`draft ${mine[place].id}`, { met: met(), comment: byId("comment").value });
  showPoints();
}

function save(all) {
  if (!mine[place]) return;
  if (all !== undefined) for (const box of boxes) box.checked = all;
  const entry = `e${Date.now().toString(36)}${Math.random().toString(36).slice(2, 8)}`;
  const settles = mine[place].id in data.disputes;
  keep(mine[place].id, { points: worth(met()), met: met(), comment: byId("comment").value, entry, settles });
  keep(`draft ${mine[place].id}`, null);
  const onwards = [...mine.keys()].map((i) => (place + 1 + i) % mine.length);
  place = onwards.find((i) => !markOf(mine[i].id)) ?? place;
  document.activeElement.blur();
  show();
}

function step(by) {
  place = Math.max(0, Math.min(mine.length - 1, place + by));
  show();
}

// By the answer's own code, so that a late submission moves nobody's share.
function chooseShare() {
  const [part, ways] = byId("share").value.split("/").map(Number);
  mine = everyone.filter(({ id }) => parseInt(id.slice(1, 9), 16) % ways === part);
  place = Math.max(0, mine.findIndex(({ id }) => !markOf(id)));
  show();
}

function download() {
  if (!recall("browser")) keep("browser", `marker ${Math.random().toString(36).slice(2, 6)}`);
  const marker = byId("marker").value.trim() || recall("browser");
  const cell = (text) => `"${String(text).replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const lines = everyone.flatMap(({ id }) => {
    const mark = ownMark(id);
    const rubric = mark && `met ${mark.met.join(" ")}`;
    return mark ? [[data.question, mark.points, mark.comment, mark.settles ? "" : marker, rubric, id, mark.entry]] : [];
  });
  const text = [["question", "points", "comment", "marker", "rubric", "answer", "entry"], ...lines]
    .map((line) => `${line.map(cell).join(",")}\r\n`)
    .join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`\ufeff${text}`], { type: "text/csv" }));
  link.download = `marks-${data.question}-${marker.replace(/\W+/g, "_")}.csv`;
  link.click();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  let actions = {
    ...Object.fromEntries(boxes.map((box, i) => [i + 1, () => box.click()])),
    0: () => save(false),
    f: () => save(true),
    c: () => byId("comment").focus(),
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    ...(target.matches("button, summary") ? {} : { enter: () => save() }),
  };
  const leave = () => target.blur();
  if (target.matches("#marker, #share")) actions = { enter: leave, escape: leave };
  if (target.matches("#comment")) actions = event.shiftKey ? {} : { enter: () => save(), escape: leave };
  const action = actions[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action(); // a key held down must not mark a class
});
for (const id of ["marker", "share"]) {
  byId(id).value = recall(id) ?? byId(id).value;
  byId(id).addEventListener("input", () => keep(id, byId(id).value));
}
byId("share").addEventListener("change", ({ target }) => chooseShare(target.blur()));
document.querySelector("aside").addEventListener("input", draft);
const buttons = { download, save: () => save(), back: () => step(-1), skip: () => step(1) };
for (const [id, action] of Object.entries(buttons)) {
  byId(id).addEventListener("click", () => action(byId(id).blur()));
}
chooseShare();
