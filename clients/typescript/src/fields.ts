// Protobuf-ES drops what a message has no field for. In plain JavaScript, a misspelt `visibility` would go unnoticed.

import { isMessage, type DescField, type DescMessage, type DescOneof } from "@bufbuild/protobuf";

/** Throws a `TypeError` that names the first field which `schema` lacks, at any depth. */
export function checkFields(schema: DescMessage, fields: unknown, path = schema.name) {
  if (fields === undefined || fields === null || isMessage(fields)) return;
  if (typeof fields !== "object")
    throw new TypeError(`${path} takes a ${schema.name}, not a ${typeof fields}`);
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined || value === null) continue;
    const member = schema.members.find((one) => one.localName === name);
    if (!member) throw new TypeError(`${path} has no field "${name}"; ${advice(schema, name)}`);
    if (member.kind === "oneof") checkChoice(member, value, `${path}.${name}`);
    else checkValue(member, value, `${path}.${name}`);
  }
}

function checkChoice(oneof: DescOneof, choice: { case?: string; value?: unknown }, path: string) {
  if (Object.values(choice).every((part) => part === undefined)) return;
  const field = oneof.fields.find((one) => one.localName === choice.case);
  if (!field) throw new TypeError(`${path} takes { case, value }, with a case from ${names(oneof.fields)}`);
  checkValue(field, choice.value, `${path}.value`);
}

function checkValue(field: DescField, value: unknown, path: string) {
  if (!field.message) return;
  if (field.fieldKind === "message") return checkFields(field.message, value, path);
  for (const [key, item] of Object.entries(value as object))
    checkFields(field.message, item, `${path}[${key}]`);
}

function advice(schema: DescMessage, name: string) {
  const oneof = schema.fields.find((one) => one.localName === name)?.oneof;
  return oneof
    ? `write { ${oneof.localName}: { case: "${name}", value } }`
    : `choose from ${names(schema.members)}`;
}

const names = (members: { localName: string }[]) => members.map((one) => one.localName).join(", ");
