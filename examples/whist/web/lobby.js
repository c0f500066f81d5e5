import { client } from "./client.js";
import { attempt, byId, element, input } from "./dom.js";

const REFRESH_MS = 3000;

/** @param {string} code */
function watchButton(code) {
  const button = element("button", "quiet", `Watch ${code}`);
  button.onclick = attempt(() => client.call("spectate", code));
  return button;
}

/** @param {{rank: number, details: string, score: number}} row */
function rankRow({ rank, details: name, score }) {
  const cells = [String(rank), name, String(score)].map((text) => element("td", "", text));
  return element("tr", name === client.name ? "own" : "", ...cells);
}

export async function refreshLobby() {
  if (byId("lobby").hidden || document.hidden) return;
  const [tables, ranks] = await Promise.allSettled([
    client.call("tables"),
    client.call("ranks", input("around-me").checked),
  ]);
  // After a failure the old lists stay until the next refresh.
  if ("value" in tables) byId("tables").replaceChildren(...tables.value.map(watchButton));
  if ("value" in ranks) byId("ranks").replaceChildren(...ranks.value.map(rankRow));
}

client.on("message", ({ op, value }) => {
  if (op !== "queue") return;
  byId("waiting").hidden = !value.waiting;
  byId("choices").hidden = value.waiting;
  byId("invitation").hidden = !value.code;
  byId("own-code").textContent = value.code;
});

byId("find").onsubmit = attempt(() => client.call("find", input("party").value.trim()));
byId("sit").onsubmit = attempt(() => client.call("sit", input("code").value));
byId("spectate").onclick = attempt(() => client.call("spectate", input("code").value));
byId("host").onclick = attempt(() => client.call("host"));
byId("cancel").onclick = attempt(() => client.call("cancel"));
byId("around-me").onchange = refreshLobby;
setInterval(refreshLobby, REFRESH_MS);
