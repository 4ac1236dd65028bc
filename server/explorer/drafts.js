// What was last typed for each method, so that looking at another, or a reload, loses nothing. Only
// this tab keeps it.

/** @typedef {{text: string, raw: boolean}} Draft */

const PREFIX = 'byname-draft:';

/**
 * @param {string} method
 * @returns {Draft | null}
 */
export const draftOf = (method) => JSON.parse(sessionStorage.getItem(PREFIX + method) ?? 'null');

/**
 * @param {string} method
 * @param {Draft} draft
 */
export function keepDraft(method, draft) {
  try {
    sessionStorage.setItem(PREFIX + method, JSON.stringify(draft));
  } catch {
    // It is over the browser's quota, of about 5 MB. An older draft must not return in its place.
    sessionStorage.removeItem(PREFIX + method);
  }
}

export function forgetDrafts() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
  }
}
