// A Node client for `cardodds GAME bot`. Import Bot, or run this file to see it play a hand of Seka.
import { spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export class Bot {
  #child;
  #waiting = []; // replies come in the order of the requests
  #failure;

  constructor(game, strategy, ...flags) {
    this.#child = spawn("cardodds", [game, "bot", strategy, ...flags], { stdio: ["pipe", "pipe", "inherit"] });
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.#waiting.shift().resolve(JSON.parse(line)));
    this.#child.on("close", (code) => this.#fail(new Error(`the bot ended with code ${code}`)));
    this.#child.on("error", (error) => this.#fail(error));
    this.#child.stdin.on("error", () => {}); // "close" tells why
  }

  #fail(error) {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }

  // The reply has a `move`, or else an `error`.
  ask(request) {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#child.stdin.write(JSON.stringify(request) + "\n");
      this.#waiting.push({ resolve, reject });
    });
  }

  close() {
    this.#child.stdin.end();
  }
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const bot = new Bot("seka", process.argv[2] ?? "odds");
  await bot.ask({ ready: true });
  const hand = { dealt: ["Ah Kh 7d", "Qs Js 8d"], moves: [], seed: 1 };
  let reply;
  while ((reply = await bot.ask(hand)).move) hand.moves.push(reply.move);
  console.log(JSON.stringify(reply.over ? { ...hand, net: reply.net } : reply));
  bot.close();
}
