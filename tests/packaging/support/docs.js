import { CHECKOUT, read } from "./shell.js";

/** The fenced blocks of one language in a page of docs/. */
export function codeBlocks(page, language) {
  const blocks = read(CHECKOUT, "docs", page).matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}

/** The functions that a header declares. */
export function publicFunctions(header) {
  return [...header.matchAll(/^FRESHET_API [^(]*?(\w+)\(/gm)].map(([, name]) => name);
}
