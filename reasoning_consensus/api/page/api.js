// Calls to the HTTP API.

import { askForKey, heldKey } from "./key.js";
import { forReaders } from "./problems.js";

const RETRIES = 2; // of a request that the server was too busy to start

class Problem extends Error {
  constructor(status, message, preview) {
    super(message);
    this.preview = preview;
    this.status = status;
  }
}

export const about = (uid, rest = "") => `questions/${encodeURIComponent(uid)}${rest}`;

export async function request(path, parameters = {}, body = undefined, retries = RETRIES) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, v]) => v != null && v !== ""));
  const key = heldKey();
  const headers = {
    ...(key && { Authorization: `Bearer ${key}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  const init = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) };
  const response = await fetch(`v1/${path}?${query}`, init).catch(() => {
    throw new Problem(0, "The server cannot be reached. Check that it is running, then try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (key === heldKey()) await askForKey(key ? "The server does not know that key." : null);
    return request(path, parameters, body, retries);
  }
  if (response.status === 429 && retries) {
    const seconds = Number(response.headers.get("Retry-After")) || 1;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    return request(path, parameters, body, retries - 1);
  }
  const { detail, preview } = await response.json().catch(() => ({}));
  const message = detail ? forReaders(detail) : `The server answered with status ${response.status}.`;
  throw new Problem(response.status, message, preview);
}

export const get = async (path, parameters) => (await request(path, parameters)).json();

export const post = async (path, body) => (await request(path, {}, body)).json();

export async function getAll(path, parameters) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...parameters, limit: 500, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}
