// What the user has told of the puzzle, and where this phone had got to.
let guide = JSON.parse(byId("data").textContent);  // null on a served page, until it is fetched

// The browser's storage, which it may refuse. `keep` gives whether it worked.
function recall(key) {
  try { return JSON.parse(localStorage.getItem(key)); } catch { return null; }
}

function keep(key, value) {
  try { return localStorage.setItem(key, JSON.stringify(value)), true; } catch { return false; }
}

// A seam is [name, side, name, side]. Either piece may come first.
const isSameSeam = (one, [a, b, c, d]) => [[a, b, c, d], [c, d, a, b]].some(it => it.every((value, n) => value === one[n]));

// The names of the laid pieces, the seams that they made, those that did not fit, and the puzzle's quarter turns.
const memory = {
  laid: new Set(),
  fits: [],
  misfits: [],
  turns: 0,
  load({ laid = [], fits = [], misfits = [], turns = 0 }) {
    Object.assign(this, { laid: new Set(laid), fits, misfits, turns });
  },
  // A change is { piece, laid, seams }, or { seams, misfit }, or { turns }.
  apply({ piece, laid, seams = [], misfit, turns }) {
    if (piece) {
      this.laid[laid ? "add" : "delete"](piece);
      this.fits = [...this.fits.filter(it => !it.includes(piece)), ...(laid ? seams : [])];
    } else if (turns === undefined) {
      this.misfits = [...this.misfits.filter(it => !seams.some(own => isSameSeam(it, own))), ...(misfit ? seams : [])];
    } else this.turns = turns;
  },
  save(change) {
    const { fits, misfits, turns } = this;
    if (!keep(guide.name, { laid: [...this.laid], fits, misfits, turns })) {
      showTrouble("This browser keeps nothing for a file, so the ticks go when the page closes.");
    }
  },
};

function remember(change) {
  memory.apply(change);
  memory.save(change);
}

// `passed` names the pieces that were passed over, the earliest first.
const bookmarkKey = `bookmark ${guide?.name ?? location.pathname}`;
const bookmark = { tab: null, order: null, sheet: null, piece: null, passed: [], ...recall(bookmarkKey) };
const mark = changes => keep(bookmarkKey, Object.assign(bookmark, changes));
