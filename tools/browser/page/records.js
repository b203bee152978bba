// The lists of records in a JSON value, and their fields.

import { isCredential, withoutCredentials } from "./credentials.js";

/**
 * @typedef {Record<string, any>} Fields
 * @typedef {object} RecordList
 * @property {string} path
 * @property {Fields[]} records
 * @property {number} [total] How many the data says there are on all pages.
 * @property {boolean} [goesOn] It says that there is a further page.
 */

const DEEPEST_LIST = 12;
const DEEPEST_FIELD = 5;
const MOST_VISITS = 5000;
const MOST_FIELDS = 200;
const MOST_RECORDS = 50_000;
const TOTAL_KEY =
  /^(total_?(count|rows|records|items|elements|results|size|num)?|records_?filtered|count|number_?of_?items|nb_?hits)$/i;
const ONWARD_KEY = /^(has_?(more|next(_?page)?)|next(_?(page|url|cursor|page_?token))?)$/i;
const PAGING_KEY = /^(meta|pag(e|ing|ination)(_?info)?|links)$/i;
const HEADER_KEY = /^(columns?|fields|headers?|cols|keys|dimensions)(_?names)?$/i;

/** @param {unknown} value @returns {value is Fields} */
function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} value @returns {value is unknown[]} */
function isColumn(value) {
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((item) => typeof item !== "object" || !item)
  );
}

/** @param {unknown} value @returns {value is Fields[]} */
function isRecordList(value) {
  return Array.isArray(value) && value.length > 0 && value.every((item) => isRecord(item) || !item);
}

/** Null if it is no JSON. Long integers, such as ids, keep their digits. @param {string} text */
export function parseJson(text) {
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const exact = (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
  try {
    return JSON.parse(text, /[:,[]\s*\d{16}/.test(text) ? exact : undefined);
  } catch {
    return null;
  }
}

/** Empty lists are among them, since a filter may have emptied one. @param {unknown} root */
export function listsIn(root) {
  /** @type {Map<string, RecordList>} */
  const found = new Map();
  let visits = 0;
  /** @param {string} path @param {Fields[]} records @param {Fields[]} around */
  const add = (path, records, around) => {
    const total = records.length > MOST_RECORDS ? { total: records.length } : {};
    const list = { path, records: records.slice(0, MOST_RECORDS), ...total, ...pagingIn(around) };
    if (!found.has(path)) found.set(path, list);
  };
  /** @param {unknown} value @param {string} path @param {Fields[]} around The objects that hold it, innermost first. */
  const search = (value, path, around) => {
    if (
      typeof value !== "object" ||
      !value ||
      visits++ > MOST_VISITS ||
      around.length > DEEPEST_LIST
    )
      return;
    const below = (/** @type {string} */ key) => (path ? `${path}.${key}` : key);
    if (isRecordList(value)) {
      const records = value.filter(isRecord).map(withoutEdge);
      add(path, records, around);
      for (const [key, inner] of innerLists(records))
        search(inner, `${path}[].${key}`, around.map(() => ({})).concat({}));
      if (records.length === 1) search(records[0], `${path}[]`, around);
    } else if (Array.isArray(value)) {
      if (value.every(isColumn)) add(path, ofRows(value, around[0]), around);
    } else {
      const keyed = ofKeyed(value);
      const records = keyed ?? ofColumns(value);
      if (records) add(path, records, [value, ...around]);
      for (const [key, inner] of keyed ? [] : Object.entries(value)) {
        if (typeof inner === "object" && !isCredential(key))
          search(inner, below(key), [value, ...around]);
      }
    }
  };
  search(root, "", []);
  return [...found.values()];
}

/** GraphQL wraps each record of a connection. @param {Fields} record @returns {Fields} */
function withoutEdge(record) {
  const { node, cursor: _cursor, __typename, ...rest } = record;
  return isRecord(node) && !Object.keys(rest).length ? node : record;
}

/** The lists within records, joined field by field. Each item names the record that held it. @param {Fields[]} records */
function innerLists(records) {
  const sample = records.slice(0, 20).flatMap((record) => Object.entries(record));
  const listOf = (/** @type {any} */ value) => value?.edges ?? value;
  const keys = sample.filter(([key, value]) => isRecordList(listOf(value)) && !isCredential(key));
  return [...new Set(keys.map(([key]) => key))].map((key) => {
    const items = records.flatMap((record) => {
      const label = Object.keys(record).find(
        (name) => /^(string|number)$/.test(typeof record[name]) && !/^(@|__)/.test(name),
      );
      const parent = label ? { parent: { [label]: record[label] } } : {};
      const inner = listOf(record[key]);
      return isRecordList(inner)
        ? inner.filter(isRecord).map((item) => ({ ...parent, ...withoutEdge(item) }))
        : [];
    });
    return /** @type {[string, Fields[]]} */ ([key, items]);
  });
}

/** Rows without names take them from a list beside them, or from their first row. @param {unknown[][]} rows @param {Fields} [holder] */
function ofRows(rows, holder = {}) {
  const width = rows[0]?.length;
  const given = Object.entries(holder).find(
    ([key, names]) => HEADER_KEY.test(key) && names?.length === width,
  );
  const isWord = (/** @type {unknown} */ item) => typeof item === "string" && !/^[-\d]/.test(item);
  const isText = (/** @type {unknown} */ item) => typeof item === "string";
  const named = rows[0]?.every(isText) && rows[1]?.some((item) => typeof item === "number");
  const headed =
    !given && rows.length > 1 && (named || (rows[0].every(isWord) && !rows[1].every(isWord)));
  const names = headed
    ? rows[0]
    : Array.isArray(given?.[1])
      ? given[1].map((each) => each?.name ?? each?.title ?? each)
      : [];
  return rows
    .slice(Number(headed))
    .map((row) =>
      Object.fromEntries(row.map((item, at) => [names[at] ?? `column ${at + 1}`, item])),
    );
}

/** Arrays of one length, side by side or one step down, are the columns of a table. @param {Fields} holder */
function ofColumns(holder) {
  /** @type {[string, unknown[]][]} */
  const columns = [];
  let own = 0;
  for (const [key, value] of Object.entries(holder)) {
    if (isColumn(value)) own = Math.max(own, columns.push([key, value]));
    const parts = isRecordList(value) && value.length <= 30 ? value : [value];
    for (const [at, part] of parts.filter(isRecord).entries()) {
      const name = parts === value ? (part.name ?? part.label ?? `${key} ${at + 1}`) : key;
      const inner = Object.entries(part).filter(([, each]) => isColumn(each));
      for (const [field, column] of inner) {
        columns.push([
          parts === value && inner.length === 1 ? `${name}` : `${name}.${field}`,
          column,
        ]);
      }
    }
  }
  const sized = (/** @type {number} */ length) =>
    columns.filter(([, column]) => column.length === length);
  const sets = columns.slice(0, MOST_FIELDS).map(([, column]) => sized(column.length));
  const best = sets
    .sort((a, b) => b.length * b[0][1].length - a.length * a[0][1].length)
    .find((set) => set.length > 1);
  // Columns that all lie in one inner object are that object's table.
  const homes = new Set(best?.map(([name]) => name.split(".")[0]));
  if (!best || best[0][1].length < 2 || (!own && homes.size < 2)) return null;
  return best[0][1]
    .slice(0, MOST_RECORDS + 1)
    .map((_, at) => Object.fromEntries(best.map(([name, column]) => [name, column[at]])));
}

/** An object whose keys are data: ids of like records, or dates with a figure each. @param {Fields} holder */
function ofKeyed(holder) {
  const pairs = Object.entries(holder);
  if (pairs.length < 3) return null;
  if (pairs.every(([key, value]) => typeof value === "number" && /^\d/.test(key))) {
    return pairs.map(([key, value]) => ({ key, value }));
  }
  const isFlat = (/** @type {unknown} */ value) =>
    isRecord(value) && !Object.values(value).some(isRecordList);
  const shape = isFlat(pairs[0][1]) && Object.keys(pairs[0][1]).join();
  const alike =
    shape && pairs.every(([, value]) => isRecord(value) && Object.keys(value).join() === shape);
  if (!alike || Object.values(pairs[0][1]).every((value) => typeof value === "object")) return null;
  return pairs.filter(([key]) => !isCredential(key)).map(([key, value]) => ({ key, ...value }));
}

/** @param {Fields[]} around */
function pagingIn(around) {
  const holders = around
    .slice(0, 2)
    .flatMap((holder) => [
      holder,
      ...Object.keys(holder).flatMap((key) =>
        PAGING_KEY.test(key) && isRecord(holder[key]) ? holder[key] : [],
      ),
    ]);
  const pairs = holders.flatMap((holder) => Object.entries(holder));
  const counts = pairs.filter(
    ([key, value]) => TOTAL_KEY.test(key) && /^\d{1,9}$/.test(`${value}`),
  );
  const total = (counts.find(([key]) => key !== "count") ?? counts[0])?.[1];
  const flags = pairs.filter(([key]) => ONWARD_KEY.test(key));
  const onward = (flags.find(([key]) => key.startsWith("has")) ?? flags[0])?.[1];
  return {
    ...(total !== undefined && { total: Number(total) }),
    goesOn: !!onward && typeof onward !== "object",
  };
}

/**
 * Records as texts under dotted names. Fields that hold lists or credentials are named in `unread`.
 * @param {Fields[]} records
 */
export function flatten(records) {
  /** @type {Set<string>} */
  const unread = new Set();
  /** @type {Set<string>} */
  const names = new Set();
  /** @param {Fields} holder @param {string} prefix @param {Map<string, string>} into */
  const visit = (holder, prefix, into, depth = 0) => {
    // A list of settings names a credential in one field, and holds it in another.
    const label = holder.name ?? holder.key;
    const guarded = typeof label === "string" && /^[\w.-]+$/.test(label) && isCredential(label);
    for (const [key, given] of Object.entries(holder)) {
      const name = prefix + key;
      const value = isColumn(given) ? given.join(", ") : (given ?? "");
      if (/^(__typename|@context|@type)$/.test(key) || (Array.isArray(value) && !value.length))
        continue;
      if (isCredential(key, given ?? 0) || (guarded && key === "value") || isCredential("", value))
        unread.add(name);
      else if (isRecord(value) && depth < DEEPEST_FIELD) visit(value, `${name}.`, into, depth + 1);
      else if (typeof value === "object" || (names.size >= MOST_FIELDS && !names.has(name)))
        unread.add(name);
      else {
        if (given !== null) names.add(name);
        into.set(name, withoutCredentials(`${value}`));
      }
    }
    return into;
  };
  const flat = records.map((record) => visit(record, "", new Map()));
  const fields = [...names].filter((name) => !unread.has(name));
  return {
    fields,
    rows: flat.map((row) => fields.map((name) => row.get(name) ?? "")),
    unread: [...unread].slice(0, MOST_FIELDS),
  };
}
