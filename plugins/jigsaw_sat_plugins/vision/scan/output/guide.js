// Laying the pieces. Only the buttons Laid, Undo and Turn change the ticks and the way up.
let guide = JSON.parse(byId("data").textContent);  // null on a served page, until it is fetched
let chosen = null, shownSheet = 0;  // `chosen` is a piece, a skipped detection or a hole
const undoable = [];

// The browser's storage, which it may refuse. `keep` gives whether it worked.
function recall(key) {
  try { return JSON.parse(localStorage.getItem(key)); } catch { return null; }
}

function keep(key, value) {
  try { return localStorage.setItem(key, JSON.stringify(value)), true; } catch { return false; }
}

// What is remembered: the names of the laid pieces, and the puzzle's quarter turns.
const memory = {
  laid: new Set(),
  turns: 0,
  load() {
    const { laid, turns } = recall(guide.name) ?? { laid: [], turns: 0 };
    Object.assign(this, { laid: new Set(laid), turns });
  },
  save(change) {
    if (!keep(guide.name, { laid: [...this.laid], turns: this.turns })) {
      showTrouble("This browser keeps nothing for a file, so the ticks go when the page closes.");
    }
  },
};

// Where this phone had got to. `passed` names the pieces that were passed over, the earliest first.
const bookmarkKey = `bookmark ${guide?.name ?? location.pathname}`;
const bookmark = { tab: null, order: null, sheet: null, piece: null, passed: [], ...recall(bookmarkKey) };
const mark = changes => keep(bookmarkKey, Object.assign(bookmark, changes));

function showWords(id, words) {
  Object.assign(byId(id), { textContent: words, hidden: !words });
}

const showTrouble = words => showWords("trouble", words);
const isLaid = piece => memory.laid.has(piece.name);
const isPiece = thing => Boolean(thing?.matrix);
const unlaid = pieces => pieces.filter(piece => !isLaid(piece));
const piecesOf = sheet => guide.pieces.filter(piece => piece.sheet === sheet);
const skippedOn = sheet => sheet.skipped.filter(it => it.may_be_piece);
const likelyOf = thing => thing?.kind === "loose" && thing.likely || [];  // its places on the lid
const groupName = index => `Group ${guide.groups[index - 1].number}`;

function nearest(things, pointOf, tap, reachOf) {
  const gap = thing => Math.hypot(pointOf(thing).x - tap.x, pointOf(thing).y - tap.y);
  const thing = things.reduce((best, it) => best && gap(best) <= gap(it) ? best : it, null);
  if (thing && gap(thing) < reachOf(thing)) choose(thing);
}

const table = new View(byId("table"), (tap, finger) =>
  nearest([...guide.pieces, ...guide.holes], onBoard, tap, () => 70 + finger), drawRulers);
const sheet = new View(byId("sheet"), (tap, finger) =>
  nearest([...piecesOf(shownSheet), ...guide.sheets[shownSheet].skipped], onSheet, tap, thing => thing.reach + finger));

function turnWords(degrees) {
  if (Math.min(degrees, 360 - degrees) < 8) return "Don't turn it";
  return degrees <= 180 ? `Turn it ${degrees}° clockwise ↻` : `Turn it ${360 - degrees}° anticlockwise ↺`;
}

function placeWords(place) {
  const [row, column] = cellOf(place);
  return `${guide.groups.length > 1 ? `${groupName(place[0])}, row` : "Row"} ${row}, column ${column}`;
}

function endWords() {
  const sheets = guide.sheets.filter(it => skippedOn(it).length), count = sheets.flatMap(skippedOn).length;
  if (guide.is_whole) return "Finished!\nEvery piece is laid.";
  if (!count) return "Finished\nEvery piece in the pictures is laid.";
  return `Still to lay: ${count} skipped\nSee the red marks on ${sheets.map(it => it.name).join(", ")}. Try those by hand, or take them again.`;
}

function startWords(left) {
  const title = left < guide.pieces.length ? "Welcome back" : "Ready", first = following();
  if (!guide.is_part || !isSure(first) || !first.place || guide.groups.length < 2) {
    return `${title}\nPress Next, or tap a piece or a place. Pinch to look closer.`;
  }
  const count = unlaid(membersOf(first.place[0])).filter(isSure).length;
  return `${title}\nPress Next for ${groupName(first.place[0]).toLowerCase()}, which has ${some(count, "sure piece")} to lay.`;
}

function words(left) {
  if (!chosen) return left ? startWords(left) : endWords();
  if (chosen.reason) return `Skipped\n${chosen.reason}`;
  if (!isPiece(chosen)) return `${placeWords(chosen.place)}: a hole\nTry a loose piece here, or look in the box.`;
  const name = `Piece ${chosen.number} of ${guide.sheets[chosen.sheet].name}${isLaid(chosen) ? " ✓" : ""}`;
  if (likelyOf(chosen).length) {
    const turn = turnWords((chosen.likely[0].degrees + 90 * quarterTurns()) % 360);
    return `${name}\nNot sure: try the numbered places on the lid\nFor 1: ${turn}`;
  }
  if (chosen.kind === "loose") return `${name}\nNo place was found. Keep it for the end, and try it in the gaps.`;
  const place = chosen.place ? placeWords(chosen.place) : "Lay it where the lid is ringed";
  const doubt = chosen.kind === "doubtful" ? "\nDoubtful: check that it fits" : "";
  return `${name}\n${turnWords((chosen.degrees + 90 * quarterTurns()) % 360)}\n${place}${doubt}`;
}

// What there is to say on going from one piece to the next: what is finished, and what to fetch.
function news(last, next) {
  const said = [], own = isPiece(last) && guide.sheets[last.sheet];
  if (own && last.place && guide.groups.length > 1) {
    const left = unlaid(membersOf(last.place[0])), name = groupName(last.place[0]);
    if (!left.length) said.push(`${name} is finished.`);
    else if (isSure(last) && !left.some(isSure)) said.push(`${name}'s sure pieces are laid.`);
  }
  if (own && !unlaid(piecesOf(last.sheet)).length) {
    const skipped = skippedOn(own).length;
    said.push(`${own.name.replace(/^sheet /, "Sheet ")} is finished${skipped ? `, but for ${skipped} skipped` : ""}.`);
  }
  if (next && (!own || next.sheet !== last.sheet)) said.push(`Fetch ${guide.sheets[next.sheet].name}.`);
  return said.join(" ");
}

function refresh() {
  for (const outline of document.querySelectorAll("[data-piece], [data-halo]")) {
    const piece = guide.pieces[outline.dataset.piece ?? outline.dataset.halo];
    outline.classList.toggle("chosen", piece === chosen);
    outline.classList.toggle("laid", isLaid(piece));
  }
  for (const ring of document.querySelectorAll("section .ring, section .numbered")) ring.remove();
  if (chosen?.at) addRing(byId("board"), chosen.at, 105);
  addNumbered(byId("table"), likelyOf(chosen).map(onBoard), 70);
  if (chosen?.sheet === shownSheet) addRing(byId("sheet"), chosen.centre, 1.2 * chosen.reach);
  byId("turned").replaceChildren();
  if (isPiece(chosen)) drawTurned(byId("turned"), chosen, guide.sheets[chosen.sheet], (likelyOf(chosen)[0] ?? chosen).degrees + 90 * quarterTurns());

  const left = unlaid(guide.pieces);
  guide.sheets.forEach((it, number) => {
    const count = left.filter(piece => piece.sheet === number).length, skipped = skippedOn(it).length;
    byId("sheets").options[number].text = `${it.name}: ${count} left${skipped ? `, ${skipped} skipped` : ""}`;
  });
  byId("summary").textContent = guide.summaries[quarterTurns()];
  byId("words").textContent = words(left.length);
  byId("count").textContent = `${guide.pieces.length - left.length} of ${guide.pieces.length}`;
  byId("undo").disabled = !undoable.length;
  byId("next").disabled = !left.length;
  byId("laid").disabled = !isPiece(chosen);
  byId("laid").textContent = isPiece(chosen) && isLaid(chosen) ? "Not laid" : "Laid ✓";
}

function choose(thing, said = "") {
  chosen = thing;
  showWords("news", said);
  if (thing?.centre) {
    if (thing.sheet !== shownSheet) drawSheet(thing.sheet);
    sheet.reveal(onSheet(thing), thing.reach);
  }
  if (likelyOf(thing).length) table.show(boxOf(thing.likely, 200));
  else if (thing?.at) table.reveal(onBoard(thing), 60);
  mark({ sheet: guide.sheets[shownSheet].name, piece: thing?.name ?? null });
  setRulers(thing?.place);
  refresh();
}

// The piece to lay next. Those that were passed over wait until the end, and loose ones until then.
function following() {
  const isBySheet = byId("order").value === "sheets", count = guide.sheets.length;
  const keyOf = piece => {
    const kind = ["sure", "doubtful", "loose"].indexOf(piece.kind);
    const isApart = !piece.beside.some(number => isLaid(guide.pieces[number]));
    const order = isBySheet ? [(piece.sheet - shownSheet + count) % count, kind] : [kind, isApart];
    return [bookmark.passed.indexOf(piece.name), ...order, piece.step];
  };
  const keyed = unlaid(guide.pieces).map(piece => [keyOf(piece), piece]);
  const compare = ([one], [other]) => one.map((it, n) => it - other[n]).find(Boolean) ?? 0;
  return keyed.sort(compare)[0]?.[1] ?? null;
}

// While pieces are laid, the summary and the legend make way for the pictures. Show all brings them back.
function showOverview(isShown) {
  byId("summary").hidden = byId("legend").hidden = !isShown;
}

function goOn() {
  const next = following();
  showOverview(!next);
  mark({ order: byId("order").value });
  choose(next, news(chosen, next));
}

// With part of a box, the view begins on the sure groups.
function showKnown() {
  const sure = guide.pieces.filter(isSure);
  table.show(guide.is_part && sure.length ? boxOf(sure, 120) : undefined);
}

function tick(piece, laid) {
  memory.laid[laid ? "add" : "delete"](piece.name);
  memory.save({ piece: piece.name, laid });
  mark({ passed: bookmark.passed.filter(name => name !== piece.name) });
}

byId("laid").onclick = tappedOnce(() => {
  const piece = chosen, laid = !isLaid(piece);
  undoable.push([piece.name, !laid]);
  tick(piece, laid);
  laid ? goOn() : choose(piece);
});
byId("undo").onclick = () => {
  const [name, laid] = undoable.pop(), piece = guide.pieces.find(it => it.name === name);
  if (piece) tick(piece, laid);
  choose(piece ?? null);
};
byId("next").onclick = () => {
  if (isPiece(chosen) && !isLaid(chosen)) mark({ passed: [...bookmark.passed.filter(it => it !== chosen.name), chosen.name] });
  goOn();
};
function turnPuzzle() {
  memory.turns = (memory.turns + 1) % 4;
  memory.save({ turns: memory.turns });
  showTurned();
}

byId("turn").onclick = turnPuzzle;
byId("all-table").onclick = () => {
  showOverview(true);
  table.show();
};
byId("all-sheet").onclick = () => sheet.show();
byId("order").onchange = event => mark({ order: event.target.value });
byId("sheets").onchange = event => {
  drawSheet(Number(event.target.value));
  choose(null);
};
onkeydown = event => {
  const button = byId({ ArrowRight: "next", ArrowLeft: "undo", ArrowDown: "laid" }[event.key]);
  if (event.target.tagName !== "SELECT" && !event.repeat && !byId("laying").hidden) button?.click();
};

const afterTurn = [];  // what else must be drawn again when the puzzle is turned

function showTurned() {
  for (const draw of afterTurn) draw();
  if (!guide) return;
  drawBoard();
  showKnown();
  choose(chosen);
}

// Shows a guide, which may be a newer one of the same pieces, where this phone had got to.
function showGuide(newer) {
  guide = newer;
  byId("sheets").replaceChildren(...guide.sheets.map((_, number) => new Option("", number)));
  byId("order").value = bookmark.order ?? (guide.is_part ? "growing" : "sheets");
  chosen = guide.pieces.find(piece => piece.name === bookmark.piece) ?? null;
  drawLegend();
  drawSheet(Math.max(0, guide.sheets.findIndex(it => it.name === bookmark.sheet)));
  byId("summary").textContent = guide.summaries[quarterTurns()];  // it takes room from the pictures
  showTurned();
}

byId("plain").hidden = true;
byId("app").hidden = false;
if (guide) {
  guide.board.picture = byId("finished").src;
  memory.load();
  showGuide(guide);
}
