// What a served page adds to the guide: ticks that are kept on the computer, and guides that come from it.
const OFFLINE = "The computer does not answer. Ticks are kept here until it does.";
let round = -1, isBusy = false, isFlushing = false, tickTrouble = "";

// The page shows the computer's latest ticks, and over them the changes that it has not confirmed.
// Those outlast a closed page, where the browser allows.
// Two tabs share them, so they are read again before each use.
const unsentKey = `unsent ${location.pathname}`;
let unsent = [], isKept = true;
const loadUnsent = () => unsent = (isKept && recall(unsentKey)) || unsent;
const storeUnsent = changes => isKept = keep(unsentKey, unsent = changes);
let confirmed = { revision: -1 };

// A RangeError is the computer's refusal. Any other error says that it did not answer.
async function ask(address, options) {
  const response = await fetch(address, options), answer = await response.json();
  if (!response.ok) throw new RangeError(answer.error);
  return answer;
}

const asJson = value => ({ body: JSON.stringify(value), headers: { "Content-Type": "application/json" } });

// Ends a small request that has stalled, so that it is sent again.
function patience() {
  const control = new AbortController();
  setTimeout(() => control.abort(), 10000);
  return control.signal;
}

// Replies may overtake one another, so only a later revision replaces the ticks.
function takeTicks(state) {
  if (state.revision > confirmed.revision) {
    if (state.count !== confirmed.count) byId("box-count").value = state.count ?? "";
    confirmed = state;
  }
  const before = memory.turns;
  memory.load(confirmed);
  for (const it of loadUnsent()) memory.apply(it);
  if (memory.turns !== before) showTurned();
  else if (guide) refresh();
}

async function flush() {
  if (isFlushing) return;
  isFlushing = true;
  try {
    while (loadUnsent().length) {
      const [change] = unsent;
      const state = await ask("ticks", { method: "POST", ...asJson(change), keepalive: true, signal: patience() });
      storeUnsent(loadUnsent().filter(it => it.id !== change.id));
      takeTicks(state);
      isBusy = state.is_busy;
    }
    tickTrouble = "";
  } catch (error) {
    tickTrouble = error instanceof RangeError ? `Ticks are kept here, since ${error.message}.` : OFFLINE;
    showTrouble(tickTrouble);
  }
  isFlushing = false;
}

memory.save = change => {
  storeUnsent([...loadUnsent(), { ...change, id: Math.random() }]);
  flush();
};

async function catchUp() {
  flush();
  const state = await ask("state", { signal: patience() }), isFirst = round < 0;
  isBusy = state.is_busy;
  takeTicks(state);
  showTrouble(tickTrouble || state.trouble);
  if (state.round !== round) {
    const whole = await ask("guide");
    [round, guide] = [state.round, whole.guide];
    byId("to-laying").disabled = !guide;
    byId("summary").textContent = whole.summary;
    byId("growing").replaceChildren();
    if (isFirst || !guide) showTab(guide ? bookmark.tab ?? (state.laid.length ? "laying" : "taking") : "taking");
    if (guide) {
      addFitted(byId("growing"), guide.board).lastChild.setAttribute("transform", boardTurn());
      showGuide(guide);
      byId("growing").firstChild.setAttribute("viewBox", `0 0 ${table.size.join(" ")}`);
    }
  }
  if (state.cards > shownCards) showCards(await ask("cards"));
  showStatus();
}

async function keepUp() {
  await catchUp().catch(() => showTrouble(OFFLINE));
  setTimeout(keepUp, isBusy || sending ? 400 : 1500);
}
