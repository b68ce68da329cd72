// The answer to "Find one piece", and the number on the box.
let lookedUp = null, lookedAt = 0;  // the last answer, and which of its pieces is shown

function foundWords({ is_sure, likely }) {
  const lines = likely.map(({ degrees, cell, size, is_rough }) => {
    const [row, column] = cell ? turnedCell(cell, size) : [];
    const where = cell ? `${is_rough ? "About row" : "Row"} ${row}, column ${column}. ` : "";
    return where + turnWords((degrees + 90 * quarterTurns()) % 360);
  });
  if (is_sure) return `It goes in the ring\n${lines[0]}`;
  return ["Not sure. Try these", ...lines.map((line, n) => `${n + 1}: ${line}`)].join("\n");
}

function showFound(answer, index = 0) {
  [lookedUp, lookedAt] = [answer, index];
  const box = byId("found"), piece = answer?.found[index];
  box.replaceChildren();
  box.hidden = !answer;
  if (!answer) return;
  const top = element(box, "div", { className: "row" });
  element(top, "p", { textContent: [piece ? foundWords(piece) : "No place", answer.fault].filter(Boolean).join("\n") });
  if (!piece) return;
  drawTurned(add(top, "svg", { class: "turned" }), piece, answer.sheets[piece.sheet], piece.likely[0].degrees + 90 * quarterTurns());

  const svg = add(box, "svg", { class: "lid", role: "img", "aria-label": "The lid" }), { size } = answer.lid;
  const turn = pictureTurn(size), radius = Math.max(0.9 * piece.width, Math.max(...size) / 36);
  addPicture(svg, answer.lid, { transform: turn });
  const points = piece.likely.map(({ at: [x, y] }) => turn.transformPoint({ x, y }));
  piece.is_sure ? addRing(svg, [points[0].x, points[0].y], radius) : addNumbered(svg, points, radius);
  Object.assign(new View(svg), { size: turnedSize(size) }).show();

  const buttons = element(box, "div", { className: "row" }), count = answer.found.length;
  element(buttons, "button", { textContent: "Turn ↻", onclick: turnPuzzle });
  if (count > 1) addButton(buttons, `Piece ${index + 1} of ${count}: next`, () => showFound(answer, (index + 1) % count));
}

afterTurn.push(() => showFound(lookedUp, lookedAt));

byId("box-count").onchange = ({ target }) => {
  if (!target.reportValidity()) return;
  // A picture that is taken next waits for it.
  uploads = uploads.then(() => ask("count", { method: "PUT", ...asJson({ count: target.valueAsNumber || null }) }))
    .then(takeTicks, error => showFailure("The number", error));
};
keepUp();
