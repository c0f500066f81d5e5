import { client } from "./client.js";
import { attempt, byId, element, input, notify, showScreen } from "./dom.js";
import { refreshLobby } from "./lobby.js";
import { drawTable } from "./table.js";

const record = { rating: 0, last_change: 0 };

function draw() {
  if (client.state !== "playing") return;
  if (drawTable()) {
    showScreen("table");
  } else if (byId("lobby").hidden) {
    showScreen("lobby");
    refreshLobby();
  }
}

function drawRecord() {
  const { rating, last_change: change } = record;
  const trend = change ? ` ${change > 0 ? "▲" : "▼"}${Math.abs(change)}` : "";
  byId("me").replaceChildren(
    element("bdi", "name", client.name ?? ""),
    element("b", "", `${rating}${trend}`),
  );
}

for (const type of /** @type {const} */ (["world", "enter", "update", "leave"]))
  client.on(type, draw);

client.on("message", ({ op, value }) => {
  if (op !== "rating" && op !== "last_change") return;
  record[op] = value;
  drawRecord();
});
client.on("welcome", ({ name }) => {
  localStorage.setItem("whist-name", name);
  notify();
});
client.on("refused", ({ text }) => {
  showScreen("door");
  notify(text);
});
client.on("connected", () => notify());
client.on("error", ({ text }) => notify(text));
client.on("announcement", ({ text }) => notify(text));
client.on("reconnecting", () => notify("Reconnecting…"));
client.on("closed", ({ text }) => notify(`${text}. Reload the page to play again.`));

byId("login").onsubmit = attempt(() => client.login(input("name").value));
input("name").value = localStorage.getItem("whist-name") ?? "";
if (!client.returning) showScreen("door");
