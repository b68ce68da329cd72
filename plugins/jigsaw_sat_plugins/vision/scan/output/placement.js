// Where each piece lies: as the solver had it, but for what the user has laid, ruled out or is trying.
// A pose is { piece, top }, where `top` is the piece's side that lies on top.
const STEPS = [[-1, 0], [0, 1], [1, 0], [0, -1]];
const SHOWN_CANDIDATES = 5;
let offer = null;  // the seam by which a candidate is being tried in a cell
let holders = new Map();  // by name: the pieces, and the pieces of the laid parts

const isLaid = piece => piece.is_photographed || memory.laid.has(piece.name);
const poseOf = number => ({ piece: guide.pieces[number >> 2], top: number % 4 });
const neighboursOf = piece => piece.cell?.beside.flatMap(it => it?.piece ?? []) ?? [];
const holes = () => guide.cells.filter(cell => !cell.piece);

// Links a new guide's cells to one another, and keeps what the solver said of each piece.
function prepare() {
  const at = new Map(guide.cells.map(cell => [String(cell.place), cell]));
  offer = null;
  holders = new Map(guide.pieces.map(piece => [piece.name, piece]));
  for (const piece of guide.pieces) piece.solved = { ...piece, cell: null, is_moved: false };
  for (const cell of guide.cells) {
    const [group, row, column] = cell.place;
    cell.beside = STEPS.map(([down, across]) => at.get(String([group, row + down, column + across])));
    if (cell.name) holders.set(cell.name, { name: cell.name, is_photographed: true, solved: {} });
    cell.solved = cell.name ? holders.get(cell.name) : cell.pose === null ? null : poseOf(cell.pose).piece;
    if (cell.solved) Object.assign(cell.solved.solved, { cell, top: cell.pose % 4 });
  }
}

// The clockwise turn from a piece on its sheet to a pose in a cell.
const degreesIn = (cell, { piece, top }) => (cell.degrees - piece.bearing - 90 * top + 1440) % 360;

// The seams that a pose would make in a cell, with the neighbours that pass a test.
function seamsIn(cell, { piece, top }, test = () => true) {
  return cell.beside.flatMap((it, side) => {
    const other = it?.piece;
    return other && other !== piece && test(other) ? [[piece.name, (top + side) % 4, other.name, (other.top + side + 2) % 4]] : [];
  });
}

const misfitsIn = (cell, pose) => memory.misfits.length ? memory.misfits.filter(it => seamsIn(cell, pose).some(own => isSameSeam(it, own))) : [];

// The likeliest poses for a cell that are still open.
function candidatesFor(cell) {
  const isOpen = pose => !isLaid(pose.piece) && !misfitsIn(cell, pose).length && seamsIn(cell, pose).length;
  return (cell.candidates ?? []).map(poseOf).filter(isOpen).slice(0, SHOWN_CANDIDATES);
}

// The cell that a seam's first piece would lie in, if its second lies anywhere.
function cellBy([, , name, side]) {
  const other = holders.get(name);
  return other?.cell?.beside[(side - other.top + 4) % 4];
}

function takeOut(piece) {
  if (piece.cell) piece.cell.piece = null;
  Object.assign(piece, { cell: null, place: null, at: null, kind: "loose", likely: [], is_moved: true });
}

// Moves a seam's first piece to make that seam, unless a laid piece is in the way.
function makeSeam(seam) {
  const piece = holders.get(seam[0]), cell = cellBy(seam);
  if (!piece || piece.is_photographed || !cell) return;
  const top = (seam[1] - cell.beside.indexOf(holders.get(seam[2]).cell) + 4) % 4, there = cell.piece;
  if (there === piece && piece.top === top) return;
  if (there?.is_photographed || there && there !== piece && isLaid(there) && !isLaid(piece)) return;
  for (const it of [piece, there]) if (it) takeOut(it);
  const degrees = degreesIn(cell, { piece, top }), [a, b, c, d] = piece.solved.matrix, [x, y] = piece.centre;
  const moved = new DOMMatrix().translate(...cell.at).rotate(degrees).scale(Math.sqrt(a * d - b * c)).translate(-x, -y);
  const matrix = [..."abcdef"].map(key => moved[key]);
  cell.piece = Object.assign(piece, { cell, top, degrees, matrix, place: cell.place, at: cell.at, kind: "doubtful" });
}

// Works out where each piece lies now, and gives a text that changes whenever one has moved.
function arrange() {
  for (const piece of holders.values()) Object.assign(piece, piece.solved);
  for (const cell of guide.cells) cell.piece = cell.solved;
  memory.fits.forEach(makeSeam);
  if (offer) makeSeam(offer);
  const doubted = new Set(memory.misfits.map(([name]) => holders.get(name)));
  for (const it of doubted) if (it?.cell && !isLaid(it) && misfitsIn(it.cell, { piece: it, top: it.top }).length) takeOut(it);
  return String(guide.pieces.filter(it => it.is_moved).map(it => [it.name, it.place, it.top]));
}
