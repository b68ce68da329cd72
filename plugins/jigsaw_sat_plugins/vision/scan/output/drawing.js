// Drawing the guide: the board with its row and column numbers, a sheet, and the legend.
const quarterTurns = () => (memory.turns + (guide?.turns ?? 0)) % 4;
const turnedSize = ([wide, high]) => quarterTurns() % 2 ? [high, wide] : [wide, high];

// The transform that turns a picture of this size as the puzzle is turned.
function pictureTurn([wide, high]) {
  const turns = quarterTurns();
  return new DOMMatrix().translate([0, high, wide, 0][turns], [0, 0, high, wide][turns]).rotate(90 * turns);
}

const boardTurn = () => pictureTurn(guide.board.size);
const onBoard = ({ at: [x, y] }) => boardTurn().transformPoint({ x, y });
const onSheet = ({ centre: [x, y] }) => ({ x, y });
const membersOf = group => guide.pieces.filter(piece => piece.place?.[0] === group);
const cellsOf = group => guide.cells.filter(cell => cell.place[0] === group);
const isSure = piece => piece.kind === "sure";

// A row and a column among so many, as the puzzle is turned.
function turnedCell([row, column], [rows, columns]) {
  for (let turn = 0; turn < quarterTurns(); turn++) [row, column, rows, columns] = [column, rows + 1 - row, columns, rows];
  return [row, column];
}

const cellOf = ([group, ...cell]) => turnedCell(cell, guide.groups[group - 1].size);

// The box around some pieces on the board, with a margin.
function boxOf(pieces, margin) {
  const points = pieces.map(onBoard), xs = points.map(it => it.x), ys = points.map(it => it.y);
  const left = Math.min(...xs) - margin, top = Math.min(...ys) - margin;
  return [left, top, Math.max(...xs) + margin - left, Math.max(...ys) + margin - top];
}

function addOutline(parent, piece, more = {}) {
  const index = guide.pieces.indexOf(piece), shape = { points: piece.outline, ...more };
  if (!isSure(piece)) add(parent, "polygon", { ...shape, "data-halo": index, class: "halo" });
  add(parent, "polygon", { ...shape, "data-piece": index, class: piece.kind });
}

function drawBoard() {
  const board = byId("board");
  board.replaceChildren();
  board.setAttribute("transform", boardTurn());
  addPicture(board, guide.board);
  for (const { outline, solved } of guide.pieces.filter(it => it.is_moved)) {
    add(board, "polygon", { points: outline, transform: `matrix(${solved.matrix})`, class: "vacated" });
  }
  for (const piece of guide.pieces.filter(it => it.at)) {
    const transform = `matrix(${piece.matrix})`;
    if (piece.is_moved) addCutOut(add(board, "g", { transform }), piece, guide.sheets[piece.sheet]);
    addOutline(board, piece, { transform });
  }
  for (const { at: [cx, cy] } of holes()) add(board, "circle", { cx, cy, r: 28, class: "hole" });
  const names = add(board, "g", { transform: boardTurn().inverse(), "font-size": 44 });
  for (const [index, { number }] of guide.groups.length > 1 ? guide.groups.entries() : []) {
    const cells = cellsOf(index + 1).filter(it => it.piece), members = cells.map(it => it.name ? it : it.piece);
    if (!cells.some(it => it.name || isSure(it.piece))) continue;
    const [left, top, across, down] = boxOf(members, 50);
    add(names, "text", { x: left + across / 2, y: top + down + 48, "text-anchor": "middle" }).textContent = `Group ${number}`;
  }
  table.size = turnedSize(guide.board.size);
}

// Where each row and each column of one group lies on the board, and which are those of the chosen piece.
let rulers = { lines: [[], []], cell: [] };

function setRulers(place) {
  const group = place?.[0] ?? (guide.is_part ? 0 : 1), sums = [new Map(), new Map()];
  for (const piece of [...membersOf(group), ...cellsOf(group).filter(it => it.name)]) {
    const { x, y } = onBoard(piece);
    cellOf(piece.place).forEach((number, axis) => {
      const [sum, count] = sums[axis].get(number) ?? [0, 0];
      sums[axis].set(number, [sum + (axis ? x : y), count + 1]);
    });
  }
  const lines = sums.map(it => [...it].map(([number, [sum, count]]) => [number, sum / count]));
  rulers = { lines, cell: place ? cellOf(place) : [] };
  drawRulers();
}

// The numbers stay along the top and the left of the view, however it is moved.
function drawRulers() {
  const { left, top, width } = table.svg.getBoundingClientRect(), layer = byId("rulers");
  layer.replaceChildren();
  if (!width) return;
  const pixel = 1 / table.svg.getScreenCTM().a, step = [1, 2, 5, 10, 20].find(it => 100 * it > 18 * pixel) ?? 50;
  const corner = table.pointAt({ clientX: left + 10, clientY: top + 8 });
  rulers.lines.forEach((lines, axis) => {
    const own = rulers.cell[axis], across = Math.min(...rulers.lines[1 - axis].map(([, at]) => at)) - 60 - 10 * pixel;
    for (const [number, at] of lines) {
      if (number !== own && (number % step || Math.abs(number - own) < step)) continue;
      const where = axis ? { x: at, y: Math.max(corner.y, across) } : { x: Math.max(corner.x, across), y: at };
      add(layer, "text", { ...where, "font-size": 12 * pixel, class: number === own ? "chosen" : "" }).textContent = number;
    }
  });
}

function drawSheet(number) {
  const view = byId("sheet");
  byId("sheets").value = shownSheet = number;
  view.replaceChildren();
  addPicture(view, guide.sheets[number]);
  for (const piece of guide.pieces) if (piece.sheet === number) addOutline(view, piece);
  for (const points of guide.sheets[number].covered) add(view, "polygon", { points, class: "covered" });
  for (const { outline } of guide.sheets[number].skipped) addMark(view, "polygon", { points: outline, class: "skipped" });
  sheet.size = guide.sheets[number].size;
  sheet.show();
}

// Draws only a piece, out of the picture of its sheet.
let cutOuts = 0;

function addCutOut(parent, piece, picture) {
  const id = `cut-${cutOuts++}`;
  add(add(parent, "clipPath", { id }), "polygon", { points: piece.outline });
  addPicture(parent, picture, { "clip-path": `url(#${id})` });
}

function drawTurned(view, piece, picture, degrees) {
  const [x, y] = piece.centre, reach = piece.reach;
  view.setAttribute("viewBox", [x - reach, y - reach, 2 * reach, 2 * reach].join(" "));
  addCutOut(add(view, "g", { transform: `rotate(${degrees} ${x} ${y})` }), piece, picture);
}

function drawLegend() {
  const has = kind => guide.pieces.some(piece => piece.kind === kind);
  const marks = [
    ["ring", "this piece", true],
    ["doubtful", "doubtful", has("doubtful")],
    ["loose", "no place", has("loose")],
    ["skipped", "skipped", guide.sheets.some(it => it.skipped.length)],
    ["hole", "hole", holes().length],
  ];
  byId("legend").replaceChildren();
  for (const [kind, words] of marks.filter(([, , isUsed]) => isUsed)) {
    const entry = byId("legend").appendChild(document.createElement("span"));
    addMark(add(entry, "svg", { viewBox: "0 0 10 10" }), "circle", { cx: 5, cy: 5, r: 4, class: kind });
    entry.append(words);
  }
  if (marks.slice(1, 3).some(([, , isUsed]) => isUsed)) byId("legend").append("unmarked: sure");
}
