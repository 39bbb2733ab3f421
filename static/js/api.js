// Calls to the site's API. A failure is an error whose message can be shown as it is.

export class Problem extends Error {
  constructor(code, message, status = 0) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

const words = document.body.dataset;

async function request(url, options) {
  try {
    const response = await fetch(url, options);
    return { ok: response.ok, status: response.status, content: await response.blob() };
  } catch {
    throw new Problem("offline", words.offline);
  }
}

async function send(url, options) {
  const { ok, status, content } = await request(url, options);
  if (ok) return content;
  if (content.type !== "application/json") throw new Problem("failed", words.failed, status);
  const { code, detail } = JSON.parse(await content.text());
  throw new Problem(code, code === "not_authenticated" ? words.signedOut : detail, status);
}

export async function call(method, path, body) {
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^| )csrftoken=(\w+)/)?.[1] ?? "" };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const content = await send(`/api/${path}`, { method, headers, body });
  return content.size ? JSON.parse(await content.text()) : null;
}

export function get(path, parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return call("GET", `${path}?${new URLSearchParams(pairs)}`);
}

export const download = (url) => send(url);
