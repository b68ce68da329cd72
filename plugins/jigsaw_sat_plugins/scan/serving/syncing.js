// What a served page adds to the guide: ticks that are kept on the computer, and guides that come from it.
const OFFLINE = "The computer does not answer. Ticks are kept here until it does.";
let round = -1, isBusy = false, isFlushing = false, tickTrouble = "";

// The page shows the computer's latest ticks, and over them the changes that it has not confirmed.
// Those outlast a closed page, where the browser allows.
const unsentKey = `unsent ${location.pathname}`, unsent = recall(unsentKey) ?? [];
let confirmed = { revision: -1 };

// A RangeError is the computer's refusal. Any other error says that it did not answer.
async function ask(address, options) {
  const response = await fetch(address, options), answer = await response.json();
  if (!response.ok) throw new RangeError(answer.error);
  return answer;
}

// Replies may overtake one another, so only a later revision replaces the ticks.
function takeTicks(state) {
  if (state.revision > confirmed.revision) confirmed = state;
  const before = memory.turns;
  Object.assign(memory, { laid: new Set(confirmed.laid), turns: confirmed.turns });
  for (const { piece, laid, turns } of unsent) {
    if (piece) memory.laid[laid ? "add" : "delete"](piece);
    else memory.turns = turns;
  }
  if (guide) memory.turns === before ? refresh() : showTurned();
}

async function flush() {
  if (isFlushing) return;
  isFlushing = true;
  try {
    while (unsent.length) {
      const body = JSON.stringify(unsent[0]);
      const state = await ask("ticks", { method: "POST", body, headers: { "Content-Type": "application/json" }, keepalive: true });
      unsent.shift();
      keep(unsentKey, unsent);
      takeTicks(state);
    }
    tickTrouble = "";
  } catch (error) {
    tickTrouble = error instanceof RangeError ? `Ticks are kept here, since ${error.message}.` : OFFLINE;
    showTrouble(tickTrouble);
  }
  isFlushing = false;
}

memory.save = change => {
  unsent.push(change);
  keep(unsentKey, unsent);
  flush();
};

async function catchUp() {
  flush();
  const state = await ask("state"), isFirst = round < 0;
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
