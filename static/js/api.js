// Calls to the site's API. A failure is an error whose message can be shown as it is.

export class Problem extends Error {
  constructor(code, message, status = 0) {
    super(message);
    this.code = code;
    this.status = status;
  }

  /** Whether the server has understood and said no, so that trying again would change nothing. */
  get isRefusal() {
    const passing = ["offline", "failed", "not_authenticated", "permission_denied", "parse_error"];
    return !passing.includes(this.code) && this.status !== 429;
  }
}

const words = document.body.dataset;
// A weak signal leaves requests hanging. This is ample for one piece of a take at 20 kbit/s.
const PATIENCE_MS = 90_000;

async function request(url, options) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), PATIENCE_MS);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal });
    return { ok: response.ok, status: response.status, content: await response.blob() };
  } catch {
    throw new Problem("offline", words.offline);
  } finally {
    clearTimeout(timer);
  }
}

export async function download(url, options) {
  const { ok, status, content } = await request(url, options);
  if (ok) return content;
  if (content.type !== "application/json") throw new Problem("failed", words.failed, status);
  const { code, detail } = JSON.parse(await content.text());
  throw new Problem(code, code === "not_authenticated" ? words.signedOut : detail, status);
}

/** Send `body` as JSON or, with PUT, as a form that can hold sound. */
export async function call(method, path, body) {
  const headers = {
    "X-CSRFToken": document.cookie.match(/(?:^| )csrftoken=(\w+)/)?.[1] ?? "",
    "Rimay-Account": words.account,
  };
  if (method === "PUT") {
    const fields = Object.entries(body);
    body = new FormData();
    for (const [name, value] of fields) {
      body.set(name, value instanceof ArrayBuffer ? new Blob([value]) : value);
    }
  } else if (body) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const content = await download(`/api/${path}`, { method, headers, body });
  return content.size ? JSON.parse(await content.text()) : null;
}

export function get(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return call("GET", `${path}?${new URLSearchParams(pairs)}`);
}
