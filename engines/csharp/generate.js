// node generate.js >Native.g.cs
//
// Writes the C# declarations of the client's headers, so that the two cannot differ. Enums, and
// structs without pointers, become public under their C names. The rest is for src/ to wrap.

import { readFileSync } from "node:fs";

const HEADERS = [
  "protocol/include/freshet/value.h",
  "protocol/include/freshet/schema.h",
  "native-client/include/freshet/client.h",
];

const GENERATED = '[System.CodeDom.Compiler.GeneratedCode("generate.js", null)]';

// A C bool is one byte. C#'s would make a struct be copied and converted at each call.
const SCALARS = {
  void: "void",
  bool: "byte",
  char: "byte",
  double: "double",
  size_t: "UIntPtr",
  uint8_t: "byte",
  uint32_t: "uint",
  uint64_t: "ulong",
  int64_t: "long",
};

const source = HEADERS.map((path) =>
  readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"),
)
  .join("\n")
  .replace(/\\\n/g, "")
  .replace(/^#.*/gm, "");

const pascal = (name) =>
  name.toLowerCase().replace(/(?:^|_)(.)/g, (_, first) => first.toUpperCase());
const withoutComments = (text) => text.replace(/\/\*.*?\*\//gs, "");

function summary(comment) {
  if (!comment) return [];
  const text = comment.replace(/^\/\*|\*\/$|\n\s*\*/g, "").trim();
  return [`/// <summary>${text.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</summary>`];
}

/** The parts of a body that end in `end`, each with the comment above it or beside it. */
function entries(body, end) {
  const comment = String.raw`/\*(?:[^*]|\*(?!/))*\*/`;
  const part = `(${comment})?\\s*([^${end}/\\s][^${end}/]*)${end}? *(${comment})?`;
  const pattern = new RegExp(`\\s*${part}`, "gy");
  return [...body.matchAll(pattern)].map(([, above, text, beside]) => ({
    text: text.trim(),
    comment: beside ?? above,
  }));
}

/** `const char *name`, or `double x, y`. */
function declarations(text, comment) {
  const match = text.replace(/\b(const|struct) /g, "").match(/^(\w+)\s*(\**)\s*(\w+(?:, \w+)*)$/);
  if (!match) throw new Error(`cannot translate "${text}"`);
  const [, type, stars, names] = match;
  return names.split(", ").map((name) => ({ type, stars, name, comment }));
}

const members = (body) => entries(body, ";").flatMap((one) => declarations(one.text, one.comment));

const enums = new Map();
const structs = new Map();
for (const [, kind, name, body] of source.matchAll(/^typedef (enum|struct) (\w+) \{(.*?)^\}/gms)) {
  if (kind === "enum") {
    enums.set(name, entries(body, ","));
    continue;
  }
  const flat = body.replace(/union \{(.*?)\} (\w+);/gs, (_, choices, member) => {
    structs.set(name + pascal(member), { isUnion: true, members: members(choices) });
    return `${name}${pascal(member)} ${member};`;
  });
  structs.set(name, { members: members(flat) });
}

function isPublic(type) {
  const isPlain = (member) => !member.stars && isPublic(member.type);
  return structs.has(type) ? structs.get(type).members.every(isPlain) : true;
}

function typeName({ type, stars = "" }) {
  if (type in SCALARS) return SCALARS[type] + stars;
  if (enums.has(type) || structs.has(type)) {
    return (isPublic(type) ? type : type.replace("Freshet", "Raw")) + stars;
  }
  if (stars) return "IntPtr";
  throw new Error(`cannot translate the type ${type}`);
}

const block = (head, lines) => [head, "{", ...lines.map((line) => `    ${line}`), "}"];

function writeEnum([name, constants]) {
  const prefix = constants.every(({ text }) => text.startsWith("FRESHET_EVENT_")) ? 2 : 1;
  const line = (text) => `${pascal(text.split("_").slice(prefix).join("_"))},`;
  const lines = constants.flatMap(({ text, comment }) => [...summary(comment), line(text)]);
  return block(`public enum ${name}`, lines);
}

function publicMember(member) {
  const name = pascal(member.name);
  const doc = summary(member.comment);
  if (member.type !== "bool") return [...doc, `public ${typeName(member)} ${name};`];
  return [`private byte ${member.name};`, ...doc, `public bool ${name} => ${member.name} != 0;`];
}

function writeStruct([type, struct]) {
  const name = typeName({ type });
  if (isPublic(type)) {
    return [GENERATED, ...block(`public struct ${name}`, struct.members.flatMap(publicMember))];
  }
  const offset = struct.isUnion ? "[FieldOffset(0)] " : "";
  const lines = struct.members.map((one) => `${offset}public ${typeName(one)} @${one.name};`);
  const layout = struct.isUnion ? ["[StructLayout(LayoutKind.Explicit)]"] : [];
  return [GENERATED, ...layout, ...block(`internal unsafe struct ${name}`, lines)];
}

/** A ClientHandle keeps the client alive for the call. Only its own release takes the bare pointer. */
function signature(head, list) {
  const [result] = declarations(head.trim());
  const typeOf = (one) =>
    one.type === "FreshetClient" && !result.name.endsWith("_destroy")
      ? "ClientHandle"
      : typeName(one);
  const parameters =
    list === "void" ? [] : list.split(",").flatMap((one) => declarations(one.trim()));
  const text = parameters.map((one) => `${typeOf(one)} @${one.name}`).join(", ");
  return `${typeOf(result)} ${result.name}(${text});`;
}

const code = withoutComments(source);
const callbacks = [...code.matchAll(/^typedef ([^;{(]+)\(([^)]*)\);/gm)].flatMap(
  ([, head, list]) => [
    "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]",
    `internal unsafe delegate ${signature(head.replace("Freshet", "Raw"), list)}`,
  ],
);
const functions = [...code.matchAll(/^FRESHET_API ([^(]+)\(([^)]*)\);/gm)].flatMap(
  ([, head, list]) => [
    '[DllImport("freshet-client", CallingConvention = CallingConvention.Cdecl)]',
    `public static extern ${signature(head, list)}`,
  ],
);
const { version } = JSON.parse(
  readFileSync(new URL("../../gateway/web/lib/package.json", import.meta.url)),
);

const lines = [
  "// <auto-generated> from the C headers, by generate.js. </auto-generated>",
  "#pragma warning disable CS0649, CS1591 // C writes the fields, and not all have a comment there.",
  "using System;",
  "using System.Runtime.InteropServices;",
  "namespace Freshet;",
  ...[...enums].flatMap(writeEnum),
  ...[...structs].flatMap(writeStruct),
  ...callbacks,
  ...block("internal static unsafe class Native", [
    `public const string Version = "${version}";`,
    ...functions,
  ]),
];
console.log(lines.join("\n"));
