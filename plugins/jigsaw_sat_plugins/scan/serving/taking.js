// What a served page adds to the guide: taking pictures, and ticks that are kept on the computer.
let round = -1, sending = 0, isBusy = false, summary = "", isFlushing = false, changes = 0;
const OFFLINE = "The computer does not answer. Ticks are kept here until it does.";

// Changes that the computer has not confirmed. They outlast a closed page, where the browser allows.
const unsent = { key: `unsent ${location.pathname}`, list: [] };
try { unsent.list = JSON.parse(localStorage.getItem(unsent.key)) ?? []; } catch { /* then none were kept */ }

function keepUnsent() {
  try { localStorage.setItem(unsent.key, JSON.stringify(unsent.list)); } catch { /* they stay in the page */ }
}

memory.save = change => {
  changes++;
  unsent.list.push(change);
  keepUnsent();
  flush().catch(() => showTrouble(OFFLINE));
};

async function ask(address, options) {
  const response = await fetch(address, options), answer = await response.json();
  if (!response.ok) throw new RangeError(answer.error);
  return answer;
}

async function flush() {
  if (isFlushing) return;
  isFlushing = true;
  try {
    for (; unsent.list.length; unsent.list.shift(), keepUnsent()) {
      const body = JSON.stringify(unsent.list[0]);
      await ask("ticks", { method: "POST", body, headers: { "Content-Type": "application/json" }, keepalive: true });
    }
  } finally {
    isFlushing = false;
  }
}

function element(parent, name, properties) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

function addFitted(parent, thing) {
  const view = add(parent, "svg", { viewBox: `0 0 ${thing.size.join(" ")}` });
  addPicture(view, thing);
  return view;
}

function addCard(card) {
  const box = element(byId("cards"), "div", { className: "card" });
  const title = card.name.replace(/^(sheet|backs) /, word => word[0].toUpperCase() + word.slice(1));
  const lines = [`${title}: ${some(card.count ?? 0, "piece")}`, card.fault, card.note];
  if (card.skipped?.length) lines.push(`Move the ${some(card.skipped.length, "red one")} apart and away from the edge, and take it again.`);
  element(box, "p", { textContent: lines.filter(Boolean).join("\n") });
  if (card.picture) {
    const view = addFitted(box, card);
    for (const { outline } of card.pieces) add(view, "polygon", { points: outline, class: "found" });
    for (const { outline } of card.skipped) add(view, "polygon", { points: outline, class: "skipped" });
  }
  const row = element(box, "div", { className: "row" }), kind = card.kind ? "back" : "front";
  const file = encodeURIComponent(card.file), label = element(row, "label", { className: "button", textContent: "Take it again" });
  const input = element(label, "input", { type: "file", accept: "image/*" });
  input.setAttribute("capture", "environment");
  input.onchange = () => send(input, `${kind}?instead-of=${file}`);
  element(row, "button", { textContent: "Leave it out" }).onclick = ({ target }) => {
    if (target.textContent === "Leave it out") target.textContent = "Tap again to leave it out";
    else ask(`pictures/${kind}?file=${file}`, { method: "DELETE" }).then(showPictures, () => showTrouble(OFFLINE));
  };
}

let shownCards = "";

function showPictures({ cards, has_lid }) {
  byId("find-label").hidden = !has_lid;
  byId("lid-label").firstChild.textContent = has_lid ? "Take the lid again" : "Add the lid";
  byId("advice").hidden = cards.length > 1;
  // Drawing them anew would lose a picture that the camera is just taking for one of them.
  const wanted = cards.toReversed().map(card => [JSON.stringify(card), card]);
  if (JSON.stringify(wanted) === shownCards) return;
  const old = new Map([...byId("cards").children].map(box => [box.key, box]));
  byId("cards").replaceChildren();
  for (const [key, card] of wanted) {
    old.has(key) ? byId("cards").append(old.get(key)) : addCard(card);
    byId("cards").lastChild.key = key;
  }
  shownCards = JSON.stringify(wanted);
}

function showFound({ board, pieces, summaries, fault }) {
  const box = byId("found"), placed = pieces.filter(piece => piece.is_on_lid);
  box.replaceChildren();
  box.hidden = false;
  const words = placed.length === 1 ? `It goes in the ring\n${turnWords(placed[0].degrees)}` : summaries[0];
  element(box, "p", { textContent: placed.length ? words : `No sure place\n${fault ?? "Try it with a few other pieces"}.` });
  const view = addFitted(box, board);
  for (const { at: [cx, cy] } of placed) add(view, "circle", { cx, cy, r: 105, class: "ring" });
  view.style.touchAction = "none";
  Object.assign(new View(view, () => {}), { size: board.size }).show();
}

function showSummary() {
  const words = sending ? "Reading the picture…" : guide ? guide.summaries[memory.turns] : summary;
  byId("summary").textContent = isBusy && !sending ? "Joining the pieces…" : words;
}

async function send(input, address) {
  const [file] = input.files;
  if (!file) return;
  showTrouble("");
  sending++;
  showSummary();
  try {
    if (file.size > MOST_BYTES) throw new RangeError(`it is larger than ${MOST_BYTES / 1e6} MB`);
    const answer = await ask(`pictures/${address}`, { method: "POST", body: file });
    byId("found").hidden = true;
    (answer.board ? showFound : showPictures)(answer);
    isBusy ||= !answer.board;
  } catch (error) {
    showTrouble(error instanceof RangeError ? `${file.name} is no use: ${error.message}.`
      : "The picture did not reach the computer. Check the Wi-Fi, and take it again.");
  }
  input.value = "";
  sending--;
  showSummary();
}

function showTab(name) {
  for (const tab of ["taking", "laying"]) {
    byId(tab).hidden = tab !== name;
    byId(`to-${tab}`).setAttribute("aria-current", tab === name);
  }
}

async function catchUp() {
  await flush();
  const before = changes, state = await ask("state");
  const wasTurned = memory.turns;
  if (changes === before && !unsent.list.length) Object.assign(memory, { laid: new Set(state.laid), turns: state.turns });
  if (state.round !== round) {
    const whole = await ask("guide"), isFirst = !guide;
    [round, summary, guide] = [state.round, whole.summary, whole.guide];
    showPictures(whole);
    byId("to-laying").disabled = !guide;
    byId("growing").replaceChildren();
    if (isFirst || !guide) showTab(guide && state.laid.length ? "laying" : "taking");
    if (guide) {
      addFitted(byId("growing"), guide.board);
      showGuide(guide);
    }
  } else if (guide) {
    if (memory.turns !== wasTurned) drawBoard();
    refresh();
  }
  isBusy = state.is_busy;
  if (byId("trouble").textContent === OFFLINE) showTrouble("");
  showSummary();
}

async function keepUp() {
  await catchUp().catch(() => showTrouble(OFFLINE));
  setTimeout(keepUp, isBusy || sending ? 400 : 1500);
}

for (const kind of ["front", "back", "lid", "piece"]) byId(`take-${kind}`).onchange = event => send(event.target, kind);
for (const tab of ["taking", "laying"]) byId(`to-${tab}`).onclick = () => showTab(tab);
byId("tabs").hidden = false;
showTab("taking");
keepUp();
