// Taking pictures, and a card for each.
let sending = 0, shownCards = -1, uploads = Promise.resolve();
const ROLES = { front: "a sheet", back: "backs", lid: "the lid" };

function addFitted(parent, thing) {
  const view = add(parent, "svg", { viewBox: `0 0 ${thing.size.join(" ")}` });
  addPicture(view, thing);
  return view;
}

// A button for the camera and one for saved pictures, since Android offers only one of those at a time.
function addTakers(row, words, address, { id, multiple = false } = {}) {
  for (const isSaved of [false, true]) {
    const label = element(row, "label", { className: `button${isSaved ? " saved" : ""}` });
    element(label, "span", { textContent: isSaved ? "Saved" : words });
    const input = element(label, "input", { type: "file", accept: "image/*", multiple: isSaved && multiple });
    if (id) input.id = `${isSaved ? "choose" : "take"}-${id}`;
    if (isSaved) input.setAttribute("aria-label", `${words}, from saved pictures`);
    else input.setAttribute("capture", "environment");
    input.onchange = () => {
      const files = [...input.files].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
      input.value = "";
      for (const file of files) send(file, address);
    };
  }
}

function drawCard(view, card) {
  view.replaceChildren();
  addPicture(view, card);
  for (const { outline } of card.cells ?? []) add(view, "polygon", { points: outline, class: "cell" });
  for (const { outline } of card.pieces ?? []) addMark(view, "polygon", { points: outline, class: "found" });
  for (const { outline } of card.skipped) addMark(view, "polygon", { points: outline, class: "skipped" });
}

const enlarged = new View(byId("enlarged").querySelector("svg"));

function enlarge(card) {
  byId("enlarged").hidden = false;
  drawCard(enlarged.svg, card);
  Object.assign(enlarged, { size: card.size }).show();
}

function addCard(card) {
  const box = element(byId("cards"), "div", { className: "card" });
  const file = encodeURIComponent(card.file);
  const change = (method, query = file) =>
    ask(`pictures/${card.role}?file=${query}`, { method }).then(showCards, error => showFailure(card.title, error));
  if (card.is_left_out) {
    const row = element(box, "div", { className: "row" });
    element(row, "p", { textContent: `${card.title}: left out` });
    addButton(row, "Put it back", () => change("PUT"));
    return;
  }
  const found = [(card.count || !card.laid) && some(card.count, "piece"), card.laid && `${card.laid} laid`].filter(Boolean).join(", and ");
  const state = card.is_unread ? ": reading…" : "count" in card ? `: ${found}` : "";
  element(box, "p", { textContent: [card.title + state, card.note ?? card.advice].filter(Boolean).join("\n") });
  if (card.picture) {
    const view = addFitted(box, card);
    drawCard(view, card);
    view.onclick = () => enlarge(card);
  }
  if (card.is_given) return;  // it was named on the command line
  if (card.seems) addButton(box, `Use it as ${ROLES[card.seems]}`, () => change("PUT", `${file}&as=${card.seems}`));
  const row = element(box, "div", { className: "row" });
  addTakers(row, "Take it again", `${card.role}?instead-of=${file}`);
  addButton(row, "Leave it out", ({ target }) => {
    if (target.textContent === "Leave it out") target.textContent = "Tap again to leave it out";
    else change("DELETE");
  });
  if (card.earlier) addButton(box, "Use the earlier picture", () => change("PUT", encodeURIComponent(card.earlier)));
}

function showCards({ revision, cards }) {
  if (revision <= shownCards) return;
  shownCards = revision;
  const hasLid = cards.some(card => card.role === "lid" && !card.is_left_out);
  byId("piece-takers").hidden = !hasLid;
  byId("counting").hidden = !hasLid || IS_SIZE_GIVEN;
  byId("advice").hidden = cards.length > 0;
  // A card that is drawn anew would lose a picture that the camera is just taking for it.
  const old = new Map([...byId("cards").children].map(box => [box.key, box]));
  cards.forEach((card, place) => {
    const key = JSON.stringify(card), list = byId("cards");
    if (!old.has(key)) addCard(card);
    const box = old.get(key) ?? Object.assign(list.lastChild, { key });
    old.delete(key);
    if (list.children[place] !== box) list.insertBefore(box, list.children[place]);
  });
  for (const box of old.values()) box.remove();
}

// A failure stays until the user has seen it. A picture that may get through later can be sent again.
function showFailure(what, error, again) {
  const box = element(byId("failures"), "div", { className: "card" });
  const cause = error instanceof RangeError ? error.message : "the computer did not answer. Check the Wi-Fi";
  element(box, "p", { textContent: `${what} was not ${again ? "taken" : "changed"}: ${cause}.` });
  const row = element(box, "div", { className: "row" });
  if (again) addButton(row, "Send it again", () => (box.remove(), again()));
  addButton(row, "OK", () => box.remove());
  showTab("taking");
  byId("taking").scrollTop = 0;
}

function showStatus() {
  showWords("status", sending ? `Sending ${some(sending, "picture")}…` : isBusy ? "Reading and joining the pieces…" : "");
}

// Pictures go one at a time, so that their numbers follow their order.
function send(file, address) {
  sending++;
  showStatus();
  uploads = uploads.then(async () => {
    try {
      showFound(null);
      if (file.size > MOST_BYTES) throw new RangeError(`it is larger than ${MOST_BYTES / 1e6} MB`);
      const answer = await ask(`pictures/${address}`, { method: "POST", body: file });
      (answer.found ? showFound : showCards)(answer);
      isBusy ||= !answer.found;
      byId("taking").scrollTop = 0;
      if (answer.found) byId("found").scrollIntoView({ block: "nearest" });
    } catch (error) {
      showFailure(file.name, error, () => send(file, address));
    }
    sending--;
    showStatus();
  });
}

function showTab(name) {
  for (const tab of ["taking", "laying"]) {
    byId(tab).hidden = tab !== name;
    byId(`to-${tab}`).setAttribute("aria-current", tab === name);
  }
  showOverview(true);
}

for (const [id, words] of [["front", "Take a sheet"], ["back", "Add backs"], ["lid", "Add the lid"], ["piece", "Find one piece"]]) {
  const row = element(byId("takers"), "div", { className: "row", id: `${id}-takers`, hidden: id === "piece" });
  addTakers(row, words, id, { id, multiple: id === "front" || id === "back" });
}
byId("take-front").parentNode.classList.add("main");
byId("enlarged").querySelector("button").onclick = () => byId("enlarged").hidden = true;
for (const tab of ["taking", "laying"]) {
  byId(`to-${tab}`).onclick = () => {
    mark({ tab });
    showTab(tab);
    if (guide && tab === "laying") showTurned();  // a hidden picture has no size to fit
  };
}
byId("tabs").hidden = false;
byId("to-laying").disabled = true;
showTab("taking");
