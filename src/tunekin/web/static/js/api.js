// The JSON interface. A failure throws an Error whose message is a sentence for the listener.

import { address } from "./text.js";

export async function request(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("Tunekin does not answer; check that `tunekin serve` is still running.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? "Something went wrong; Tunekin's terminal has the details.");
}

export async function get(path, parameters, signal) {
  return (await request(address(path, parameters), { signal })).json();
}

export async function send(method, path, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(path, { method, headers, body: JSON.stringify(body), ...options });
  if (response.status === 204) return null;
  return response.headers.get("Content-Type").includes("json") ? response.json() : response.blob();
}
