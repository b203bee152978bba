// What a person typed while they had the browser, and whether the page now shows it.

/** @param {HTMLInputElement} field */
export function contentOfField(field) {
  const isSecret = field.type === "password" || /password/.test(field.autocomplete ?? "");
  return [field.value ?? (field.isContentEditable ? field.textContent : ""), isSecret];
}

/** @param {string[]} typed No field may show one of these. @param {string[]} secrets Nor may any text. */
export function showsAny(typed, secrets) {
  /** @param {Document | ShadowRoot} root @returns {boolean} */
  const within = (root) =>
    [...root.querySelectorAll("*")].some((element) => {
      if (element.shadowRoot && within(element.shadowRoot)) return true;
      if (!element.matches("input,textarea,[contenteditable]")) return false;
      const field = /** @type {HTMLInputElement} */ (element);
      const isTextless = ["password", "checkbox", "radio", "submit", "button"].includes(field.type);
      const shown = String(contentOfField(field)[0]);
      return !isTextless && field.checkVisibility() && typed.some((text) => (text.length > 3 ? shown.includes(text) : shown === text));
    });
  // biome-ignore lint/performance/useDomNodeTextContent: only what is rendered can be in a picture
  return within(document) || secrets.some((text) => document.body?.innerText.includes(text));
}
