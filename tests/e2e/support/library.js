import WebSocket from "ws";
import { Client } from "../../../gateway/web/lib/index.js";
import { defer } from "./cleanup.js";
import { isBot } from "./lag.js";
import { Player } from "./player.js";
import { socketUrl } from "./web.js";

/** The JavaScript library in Node, with its socket laid open. */
export class LibraryClient extends Player {
  socket;
  receivedBytes = 0;
  interruptions = [];
  #chat = [];

  static async join(t, gateway, name, options) {
    const player = new LibraryClient(t, gateway, name, options);
    await player.sees(name);
    return player;
  }

  constructor(t, gateway, name, options) {
    super(name);
    const adopt = (socket) => {
      this.socket = socket;
      socket.on("message", (data) => (this.receivedBytes += data.byteLength));
    };
    class ExposedSocket extends WebSocket {
      constructor(...args) {
        super(...args, { ca: gateway.ca });
        adopt(this);
      }
    }
    this.client = new Client({
      url: socketUrl(gateway),
      name,
      WebSocket: ExposedSocket,
      ...options,
    });
    this.client.on("message", ({ value }) => this.#chat.push(value));
    this.client.on("reconnecting", (reason) => this.interruptions.push(reason));
    defer(t, () => {
      this.client.leave();
      this.socket.terminate();
    });
  }

  characters() {
    const entities = [...this.client.entities.values()];
    return new Map(entities.map(({ fields, confirmed }) => [fields.name, confirmed.position]));
  }

  botTicks() {
    const bots = [...this.client.entities.values()].filter(({ fields }) => isBot(fields.name));
    return bots.map((bot) => bot.confirmedTick);
  }

  heard() {
    return this.#chat;
  }
}
