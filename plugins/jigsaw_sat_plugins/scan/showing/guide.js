// Laying the pieces. Only the buttons Laid, Undo and Turn change what is remembered.
"use strict";
let guide = JSON.parse(byId("data").textContent);  // null on a served page, until it is fetched
let chosen = null, shownSheet = 0;  // `chosen` is a piece, a skipped find or a hole
const undoable = [], passed = new Set();  // pieces that were passed over wait until the end

// What is remembered: the names of the laid pieces, and the puzzle's quarter turns.
const memory = {
  laid: new Set(),
  turns: 0,
  load() {
    try {
      const { laid, turns } = JSON.parse(localStorage.getItem(guide.name)) ?? { laid: [], turns: 0 };
      Object.assign(this, { laid: new Set(laid), turns });
    } catch { /* `save` says so, when there is something to lose */ }
  },
  save(change) {
    try {
      localStorage.setItem(guide.name, JSON.stringify({ laid: [...this.laid], turns: this.turns }));
    } catch {
      showTrouble("This browser keeps nothing for a file, so the ticks go when the page closes.");
    }
  },
};

function showTrouble(words) {
  Object.assign(byId("trouble"), { textContent: words, hidden: !words });
}

const isLaid = piece => memory.laid.has(piece.name);
const isPiece = thing => Boolean(thing?.matrix);

function boardTurn() {
  const [wide, high] = guide.board.size, turns = memory.turns;
  return new DOMMatrix().translate([0, high, wide, 0][turns], [0, 0, high, wide][turns]).rotate(90 * turns);
}

const onBoard = ({ at: [x, y] }) => boardTurn().transformPoint({ x, y });
const onSheet = ({ centre: [x, y] }) => ({ x, y });

function nearest(things, pointOf, tap, reachOf) {
  const gap = thing => Math.hypot(pointOf(thing).x - tap.x, pointOf(thing).y - tap.y);
  const thing = things.reduce((best, it) => best && gap(best) <= gap(it) ? best : it, null);
  if (thing && gap(thing) < reachOf(thing)) choose(thing);
}

const table = new View(byId("table"), (tap, finger) =>
  nearest([...guide.pieces, ...guide.holes], onBoard, tap, () => 70 + finger));
const sheet = new View(byId("sheet"), (tap, finger) => {
  const things = [...guide.pieces.filter(it => it.sheet === shownSheet), ...guide.sheets[shownSheet].skipped];
  nearest(things, onSheet, tap, thing => thing.reach + finger);
});

function addOutline(parent, piece, more = {}) {
  add(parent, "polygon", { points: piece.outline, "data-piece": guide.pieces.indexOf(piece), class: piece.kind, ...more });
}

function drawBoard() {
  const board = byId("board"), [wide, high] = guide.board.size;
  board.replaceChildren();
  board.setAttribute("transform", boardTurn());
  addPicture(board, guide.board);
  for (const piece of guide.pieces) addOutline(board, piece, { transform: `matrix(${piece.matrix})` });
  for (const { at: [cx, cy] } of guide.holes) add(board, "circle", { cx, cy, r: 28, class: "hole" });
  for (const [number, { at: [x, y] }] of guide.groups.length > 1 ? guide.groups.entries() : []) {
    const upright = `rotate(${-90 * memory.turns} ${x} ${y})`;
    add(board, "text", { x, y, "font-size": 44, "text-anchor": "middle", transform: upright })
      .textContent = `Group ${number + 1}`;
  }
  table.size = memory.turns % 2 ? [high, wide] : [wide, high];
  table.show();
}

function drawSheet(number) {
  const view = byId("sheet");
  byId("sheets").value = shownSheet = number;
  view.replaceChildren();
  addPicture(view, guide.sheets[number]);
  for (const piece of guide.pieces) if (piece.sheet === number) addOutline(view, piece);
  for (const { outline } of guide.sheets[number].skipped) add(view, "polygon", { points: outline, class: "skipped" });
  sheet.size = guide.sheets[number].size;
  sheet.show();
}

function drawTurned(view, piece, picture, degrees) {
  const [x, y] = piece.centre, reach = piece.reach;
  view.setAttribute("viewBox", [x - reach, y - reach, 2 * reach, 2 * reach].join(" "));
  add(add(view, "clipPath", { id: "cut" }), "polygon", { points: piece.outline });
  addPicture(add(view, "g", { transform: `rotate(${degrees} ${x} ${y})` }), picture, { "clip-path": "url(#cut)" });
}

function turnWords(degrees) {
  if (Math.min(degrees, 360 - degrees) < 8) return "Don't turn it";
  return degrees <= 180 ? `Turn it ${degrees}° clockwise ↻` : `Turn it ${360 - degrees}° anticlockwise ↺`;
}

function placeWords([group, row, column]) {
  let [rows, columns] = guide.groups[group - 1].size;
  for (let turn = 0; turn < memory.turns; turn++) [row, column, rows, columns] = [column, rows + 1 - row, columns, rows];
  return `${guide.groups.length > 1 ? `Group ${group}, row` : "Row"} ${row}, column ${column}`;
}

function words(left) {
  if (!chosen) {
    if (!left) return guide.is_whole ? "Finished!\nEvery piece is laid." : "Finished\nEvery piece in the pictures is laid.";
    return `${left < guide.pieces.length ? "Welcome back" : "Ready"}\nPress Next, or tap a piece or a place. Pinch to look closer.`;
  }
  if (chosen.reason) return `Skipped\n${chosen.reason}`;
  if (!isPiece(chosen)) return `${placeWords(chosen.place)}: a hole\nTry a loose piece here, or look in the box.`;
  const name = `Piece ${chosen.number} of ${guide.sheets[chosen.sheet].name}${isLaid(chosen) ? " ✓" : ""}`;
  if (chosen.kind === "loose") return `${name}\nNo place was found. Keep it for the end, and try it in the gaps.`;
  const place = chosen.place ? placeWords(chosen.place) : "Lay it where the lid is ringed";
  const doubt = chosen.kind === "doubtful" ? "\nDoubtful: check that it fits" : "";
  return `${name}\n${turnWords((chosen.degrees + 90 * memory.turns) % 360)}\n${place}${doubt}`;
}

function refresh() {
  for (const outline of document.querySelectorAll("[data-piece]")) {
    const piece = guide.pieces[outline.dataset.piece];
    outline.classList.toggle("chosen", piece === chosen);
    outline.classList.toggle("laid", isLaid(piece));
  }
  for (const ring of document.querySelectorAll("#laying .ring")) ring.remove();
  const ring = (parent, [cx, cy], r) => add(parent, "circle", { cx, cy, r, class: "ring" });
  if (chosen?.at) ring(byId("board"), chosen.at, 105);
  if (chosen?.sheet === shownSheet) ring(byId("sheet"), chosen.centre, 1.2 * chosen.reach);
  byId("turned").replaceChildren();
  if (isPiece(chosen)) drawTurned(byId("turned"), chosen, guide.sheets[chosen.sheet], chosen.degrees + 90 * memory.turns);

  const left = guide.pieces.filter(piece => !isLaid(piece));
  guide.sheets.forEach(({ name, skipped }, number) => {
    const count = left.filter(piece => piece.sheet === number).length;
    byId("sheets").options[number].text = `${name}: ${count} left${skipped.length ? `, ${skipped.length} skipped` : ""}`;
  });
  byId("summary").textContent = guide.summaries[memory.turns];
  byId("words").textContent = words(left.length);
  byId("count").textContent = `${guide.pieces.length - left.length} of ${guide.pieces.length}`;
  byId("undo").disabled = !undoable.length;
  byId("next").disabled = !left.length;
  byId("laid").disabled = !isPiece(chosen);
  byId("laid").textContent = isPiece(chosen) && isLaid(chosen) ? "Not laid" : "Laid ✓";
}

function choose(thing) {
  chosen = thing;
  if (thing?.centre) {
    if (thing.sheet !== shownSheet) drawSheet(thing.sheet);
    sheet.reveal(onSheet(thing), thing.reach);
  }
  if (thing?.at) table.reveal(onBoard(thing), 60);
  refresh();
}

// The pieces still to lay, in their order: sure ones first, and loose ones last.
function waiting() {
  const left = guide.pieces.filter(piece => !isLaid(piece) || piece === chosen);
  const kind = piece => ["sure", "doubtful", "loose"].indexOf(piece.kind);
  const isTouching = piece => piece.beside.some(number => isLaid(guide.pieces[number]));
  const later = byId("order").value === "sheets"
    ? piece => (piece.sheet - shownSheet + guide.sheets.length) % guide.sheets.length
    : piece => Number(!isTouching(piece));
  const isByKind = byId("order").value !== "sheets";
  return left.sort((a, b) =>
    isByKind * (kind(a) - kind(b)) || later(a) - later(b) || kind(a) - kind(b) || a.step - b.step);
}

function tick(piece, laid) {
  memory.laid[laid ? "add" : "delete"](piece.name);
  memory.save({ piece: piece.name, laid });
}

byId("laid").onclick = () => {
  const piece = chosen, laid = !isLaid(piece);
  undoable.push([piece.name, !laid]);
  tick(piece, laid);
  const others = waiting().filter(it => it !== piece);
  choose(laid ? others.find(it => !passed.has(it.name)) ?? others[0] ?? null : piece);
};
byId("undo").onclick = () => {
  const [name, laid] = undoable.pop(), piece = guide.pieces.find(it => it.name === name);
  if (piece) tick(piece, laid);
  choose(piece ?? null);
};
byId("next").onclick = () => {
  const pieces = waiting();
  if (isPiece(chosen)) passed.add(chosen.name);
  choose(pieces[(pieces.indexOf(chosen) + 1) % pieces.length]);
};
byId("turn").onclick = () => {
  memory.turns = (memory.turns + 1) % 4;
  memory.save({ turns: memory.turns });
  drawBoard();
  choose(chosen);
};
byId("all-table").onclick = () => table.show();
byId("all-sheet").onclick = () => sheet.show();
byId("sheets").onchange = event => {
  drawSheet(Number(event.target.value));
  choose(null);
};
onkeydown = event => {
  if (event.target.tagName !== "SELECT") byId({ ArrowRight: "next", ArrowLeft: "undo", ArrowDown: "laid" }[event.key])?.click();
};

// Shows a guide, which may be a newer one of the same pieces.
function showGuide(newer) {
  const name = chosen?.name;
  guide = newer;
  byId("sheets").replaceChildren(...guide.sheets.map((_, number) => new Option("", number)));
  drawBoard();
  drawSheet(Math.min(shownSheet, guide.sheets.length - 1));
  choose(guide.pieces.find(piece => name && piece.name === name) ?? null);
}

byId("plain").hidden = true;
byId("app").hidden = false;
if (guide) {
  guide.board.picture = byId("finished").src;
  memory.load();
  showGuide(guide);
}
