// Laying the pieces. Only the buttons change what is remembered.
let chosen = null, shownSheet = 0;  // `chosen` is a piece, a skipped detection or an empty cell
let opened = null;  // the cell whose candidates are shown
let arranged = "";  // what `arrange` gave when the board was drawn
const undoable = [];  // the changes that take back the user's own

function showWords(id, words) {
  Object.assign(byId(id), { textContent: words, hidden: !words });
}

const showTrouble = words => showWords("trouble", words);
const poseNow = piece => ({ piece, top: piece.top });
const isPiece = thing => Boolean(thing?.matrix);
const unlaid = pieces => pieces.filter(piece => !isLaid(piece));
const piecesOf = sheet => guide.pieces.filter(piece => piece.sheet === sheet);
const skippedOn = sheet => sheet.skipped.filter(it => it.may_be_piece);
const likelyOf = thing => thing?.kind === "loose" && thing.likely || [];  // its places on the lid
const groupName = index => `Group ${guide.groups[index - 1].number}`;

function nearest(things, pointOf, tap, reachOf) {
  const gap = thing => Math.hypot(pointOf(thing).x - tap.x, pointOf(thing).y - tap.y);
  const thing = things.reduce((best, it) => best && gap(best) <= gap(it) ? best : it, null);
  return thing && gap(thing) < reachOf(thing) ? thing : null;
}

const table = new View(byId("table"), (tap, finger) => {
  const thing = nearest([...guide.pieces.filter(it => it.at), ...holes()], onBoard, tap, () => 70 + finger);
  if (thing && (!isPiece(thing) || thing.cell && !isLaid(thing))) open(thing.cell ?? thing);
  else if (thing) choose(thing);
}, drawRulers);
const sheet = new View(byId("sheet"), (tap, finger) => {
  const thing = nearest([...piecesOf(shownSheet), ...guide.sheets[shownSheet].skipped], onSheet, tap, it => it.reach + finger);
  if (thing) choose(thing, "", thing === chosen ? opened : null);
});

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
  if (!guide.pieces.length && !guide.is_whole) return "No loose piece\nAdd pictures of the pieces that are left.";
  if (guide.is_whole) return "Finished!\nEvery piece is laid.";
  if (!count) return "Finished\nEvery piece in the pictures is laid.";
  return `Still to lay: ${count} skipped\nSee the red marks on ${sheets.map(it => it.name).join(", ")}. Try those by hand, or take them again.`;
}

function startWords(left) {
  const title = left < guide.pieces.length ? "Welcome back" : "Ready", first = following();
  if (guide.has_laid_part) return `${title}\nPress Next to begin at the edge of the gap, or tap a hole.`;
  if (!guide.is_part || !isSure(first) || !first.place || guide.groups.length < 2) {
    return `${title}\nPress Next, or tap a piece or a place. Pinch to look closer.`;
  }
  const count = unlaid(membersOf(first.place[0])).filter(isSure).length;
  return `${title}\nPress Next for ${groupName(first.place[0]).toLowerCase()}, which has ${some(count, "sure piece")} to lay.`;
}

function words(left) {
  if (!chosen) return left ? startWords(left) : endWords();
  if (chosen.reason) return `Skipped\n${chosen.reason}`;
  if (!isPiece(chosen)) return `${placeWords(chosen.place)}: a hole\n${candidatesFor(chosen).length ? "Tap a piece below to try it here" : "Try a loose piece here"}, or look in the box.`;
  const name = `Piece ${chosen.number} of ${guide.sheets[chosen.sheet].name}${isLaid(chosen) ? " ✓" : ""}`;
  if (likelyOf(chosen).length) {
    const turn = turnWords((chosen.likely[0].degrees + 90 * quarterTurns()) % 360);
    return `${name}\nNot sure: try the numbered places on the lid\nFor 1: ${turn}`;
  }
  if (chosen.kind === "loose") return `${name}\nNo place was found. Keep it for the end, and try it in the gaps.`;
  const place = chosen.place ? placeWords(chosen.place) : "Lay it where the lid is ringed";
  const doubt = chosen.kind === "doubtful" && !isLaid(chosen) ? "\nDoubtful: check that it fits" : "";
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

// Draws the board again if any piece has moved.
function rearrange() {
  if (arranged !== (arranged = arrange())) drawBoard();
}

function drawCandidates() {
  const list = byId("candidates"), poses = opened ? candidatesFor(opened) : [];
  const ruledOut = (opened?.candidates ?? []).flatMap(it => misfitsIn(opened, poseOf(it)));
  list.replaceChildren();
  list.hidden = !poses.length && !ruledOut.length;
  for (const pose of poses) {
    const { piece, top } = pose, own = guide.sheets[piece.sheet], degrees = (degreesIn(opened, pose) + 90 * quarterTurns()) % 360;
    const button = element(list, "button", { onclick: () => open(opened, pose), title: `Piece ${piece.number} of ${own.name}. ${turnWords(degrees)}` });
    button.setAttribute("aria-current", piece === chosen && piece.top === top);
    drawTurned(add(button, "svg"), piece, own, degrees);
  }
  if (ruledOut.length) addButton(list, "Put back", () => {
    change({ seams: ruledOut, misfit: false, is_news: true }, { seams: ruledOut, misfit: true });
    open(opened, candidatesFor(opened)[0]);
  }).title = "Put back the pieces that didn't fit here";
}

function refresh() {
  rearrange();
  drawCandidates();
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
  const all = guide.pieces.length + guide.sheets.flatMap(it => it.covered).length;
  byId("count").textContent = `${all - left.length} of ${all}`;
  byId("undo").disabled = !undoable.length;
  byId("next").disabled = !left.length;
  byId("misfit").disabled = !isPiece(chosen) || isLaid(chosen) || !neighboursOf(chosen).length;
  byId("laid").disabled = !isPiece(chosen);
  byId("laid").textContent = isPiece(chosen) && isLaid(chosen) ? "Not laid" : "Laid ✓";
}

function choose(thing, said = "", cell = null) {
  [chosen, opened] = [thing, cell];
  if (!cell) offer = null;
  rearrange();
  drawCandidates();  // they take room from the pictures
  showWords("news", said);
  if (thing?.centre) {
    if (thing.sheet !== shownSheet) drawSheet(thing.sheet);
    sheet.reveal(onSheet(thing), thing.reach);
  }
  if (likelyOf(thing).length) table.show(boxOf(thing.likely, 200));
  else if (thing?.at) table.reveal(onBoard(thing), 60);
  mark({ sheet: guide.sheets[shownSheet].name, piece: isPiece(thing) ? thing.name : null });
  setRulers(thing?.place);
  refresh();
}

// The piece to lay next. Those that were passed over wait until the end, and loose ones until then.
function following() {
  const isBySheet = byId("order").value === "sheets", count = guide.sheets.length;
  const keyOf = piece => {
    const kind = ["sure", "doubtful", "loose"].indexOf(piece.kind);
    const isApart = !neighboursOf(piece).some(isLaid), hasNoTarget = !piece.cell || !guide.groups[piece.cell.place[0] - 1].is_laid;
    const order = isBySheet ? [(piece.sheet - shownSheet + count) % count, kind] : [kind > 1, hasNoTarget, kind, isApart];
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

// With part of a box, the view begins on the sure groups, and with laid parts on those.
function showKnown() {
  const sure = guide.pieces.filter(isSure), laid = guide.cells.filter(it => guide.groups[it.place[0] - 1].is_laid);
  table.show(laid.length ? boxOf(laid, 120) : guide.is_part && sure.length ? boxOf(sure, 120) : undefined);
}

// Remembers a change, and the one that takes it back. A served folder is solved again if it `is_news`.
function change(own, inverse) {
  undoable.push({ ...inverse, is_news: own.is_news });
  remember(own);
  offer = null;
  rearrange();
}

function tick(piece, laid) {
  const made = memory.fits.filter(it => it.includes(piece.name));
  const beside = laid && piece.cell ? seamsIn(piece.cell, poseNow(piece), isLaid) : [];
  const seams = beside.length || !piece.is_moved || !offer ? beside : [offer];
  const is_news = laid ? seams.length > 0 && !isSure(piece) : made.length > 0;
  change({ piece: piece.name, laid, seams, is_news }, { piece: piece.name, laid: !laid, seams: made });
  mark({ passed: bookmark.passed.filter(name => name !== piece.name) });
}

// Shows a cell's candidates, and tries one of them there: by default the likeliest, if it has no sure place.
function open(cell, pose, said) {
  offer = null;
  rearrange();
  const [first] = candidatesFor(cell);
  pose ??= cell.piece ? null : first && !isSure(first.piece) ? first : null;
  if (pose) [offer] = [...seamsIn(cell, pose, isLaid), ...seamsIn(cell, pose)];
  showOverview(false);
  choose(pose?.piece ?? cell.piece ?? cell, said, cell);
}

byId("laid").onclick = tappedOnce(() => {
  const piece = chosen, laid = !isLaid(piece);
  tick(piece, laid);
  laid ? goOn() : choose(piece);
});
byId("misfit").onclick = tappedOnce(() => {
  const cell = chosen.cell, laid = seamsIn(cell, poseNow(chosen), isLaid);
  const seams = laid.length ? laid : seamsIn(cell, poseNow(chosen));
  change({ seams, misfit: true, is_news: true }, { seams, misfit: false });
  const [next] = candidatesFor(cell);
  open(cell, next, next ? `Ruled out. Try this one, from ${guide.sheets[next.piece.sheet].name}.` : "Ruled out. No other piece is likely here.");
});
byId("undo").onclick = () => {
  const inverse = undoable.pop(), piece = holders.get(inverse.piece ?? inverse.seams[0][0]);
  remember(inverse);
  offer = inverse.piece ? null : inverse.seams[0];
  choose(piece?.is_photographed ? null : piece ?? null, "", offer && cellBy(offer));
};
byId("next").onclick = () => {
  if (isPiece(chosen) && !isLaid(chosen)) mark({ passed: [...bookmark.passed.filter(it => it !== chosen.name), chosen.name] });
  goOn();
};
function turnPuzzle() {
  remember({ turns: (memory.turns + 1) % 4 });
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
  arranged = arrange();
  drawBoard();
  showKnown();
  choose(chosen, "", opened);
}

// Shows a guide, which may be a newer one of the same pieces, where this phone had got to.
function showGuide(newer) {
  const tried = offer, [way] = opened?.beside.flatMap((it, side) => it?.piece && isLaid(it.piece) ? [["", 0, it.piece.name, (it.piece.top + side + 2) % 4]] : []) ?? [];
  guide = newer;
  prepare();
  arrange();
  opened = way && cellBy(way) || null;
  offer = opened && tried;
  byId("sheets").replaceChildren(...guide.sheets.map((_, number) => new Option("", number)));
  byId("order").value = bookmark.order ?? (guide.is_part || guide.has_laid_part ? "growing" : "sheets");
  chosen = guide.pieces.find(piece => piece.name === bookmark.piece) ?? opened;
  drawLegend();
  const marked = guide.sheets.findIndex(it => it.name === bookmark.sheet);
  drawSheet(marked < 0 ? guide.pieces[0]?.sheet ?? 0 : marked);
  byId("summary").textContent = guide.summaries[quarterTurns()];  // it takes room from the pictures
  showTurned();
}

byId("plain").hidden = true;
byId("app").hidden = false;
if (guide) {
  guide.board.picture = byId("finished").src;
  memory.load(recall(guide.name) ?? {});
  showGuide(guide);
}
