/** @import { Game } from "./game.js" */
/** @typedef {Game["kinds"]["table"]} Table */
/** @typedef {Game["kinds"]["seat"]} Seat */

import { client } from "./client.js";
import { attempt, byId, element } from "./dom.js";

const SUITS = ["♣", "♦", "♠", "♥"];
const RANKS = ["8", "9", "10", "J", "Q", "K", "A"];
const SIDES = ["south", "west", "north", "east"];

/** @type {number | null} The tick at which the turn ends. */
let endsAt = null;

/** @param {number} suit */
const suitSign = (suit) => element("span", suit % 2 ? "suit red" : "suit", SUITS[suit]);

/** @param {number} card */
function face(card) {
  const suit = Math.floor(card / RANKS.length);
  return [element("span", suit % 2 ? "red" : "", RANKS[card % RANKS.length]), suitSign(suit)];
}

// Each card keeps its button, so that a redraw costs no click and no focus.
const buttons = Array.from({ length: SUITS.length * RANKS.length }, (_, card) => {
  const button = element("button", "card", ...face(card));
  button.onclick = attempt(() => client.call("play", card));
  return byId("hand").appendChild(button);
});

/** @type {(seat: Seat, table: Table, side: string) => HTMLElement} */
function place({ index, name, strength, away }, table, side) {
  const card = table.trick[(index - table.leader + 4) % 4];
  const hasTurn = index === table.turn && table.winners < 0;
  const plate = [element("bdi", "name", name), element("small", "", away ? "away" : `${strength}`)];
  return element(
    "div",
    `place ${side}`,
    element("p", hasTurn ? "plate turn" : "plate", ...plate),
    card === undefined ? element("div", "card empty") : element("div", "card", ...face(card)),
  );
}

/** @type {(table: Table, seats: Seat[], own?: Seat) => string} */
function statusOf({ winners, tricks, turn }, seats, own) {
  if (winners < 0)
    return own?.index === turn ? "Your turn" : `${seats[turn]?.name ?? "Somebody"} to play`;
  const how = tricks[winners] < 4 ? " by forfeit" : "";
  if (own) return `You ${own.index % 2 === winners ? "win" : "lose"}${how}`;
  return `${winners ? "East and West" : "North and South"} win${how}`;
}

function drawClock() {
  const ticks = endsAt === null || client.tick === null ? 0 : endsAt - client.tick;
  const text = ticks > 0 && client.schema ? `${Math.ceil(ticks / client.schema.tickRate)} s` : "";
  if (byId("clock").textContent !== text) byId("clock").textContent = text;
}

/** False if no table is in view. A player sits in the south. */
export function drawTable() {
  /** @type {Seat[]} */
  const seats = [];
  let table, own;
  for (const entity of client.entities.values()) {
    if (entity.is("table")) table = entity.fields;
    if (entity.is("seat")) seats[entity.fields.index] = entity.fields;
    if (entity.is("seat") && entity.owned) own = entity.fields;
  }
  endsAt = table && table.winners < 0 ? table.turn_ends_at : null;
  if (!table) return false;

  const south = own?.index ?? 0;
  const [ours, theirs] = [table.tricks[south % 2], table.tricks[1 - (south % 2)]];
  const [us, them] = own ? ["We", "They"] : ["N–S", "E–W"];
  const places = seats.flatMap((seat) => place(seat, table, SIDES[(seat.index - south + 4) % 4]));
  byId("trump").replaceChildren(suitSign(table.trump));
  byId("score").textContent = `${us} ${ours} : ${theirs} ${them}`;
  byId("quit").textContent = own ? "Resign" : "Leave";
  byId("felt").replaceChildren(...places);
  byId("status").textContent = statusOf(table, seats, own);
  for (const [card, button] of buttons.entries()) {
    button.hidden = !own?.hand?.includes(card);
    button.disabled = !own?.playable?.includes(card);
  }
  drawClock();
  return true;
}

byId("quit").onclick = attempt(async () => {
  if (!client.view.avatar || confirm("Give up the match for your team?")) await client.call("quit");
});
setInterval(drawClock, 250);
