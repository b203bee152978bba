/** The document as it stands, without passwords and without a refresh that would leave it. */
export function copy() {
  // A clone in the page's own document would load its pictures again.
  const root = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  for (const refresh of root.querySelectorAll("meta[http-equiv=refresh i]")) refresh.remove();
  for (const field of root.querySelectorAll("input[type=password]")) field.removeAttribute("value");
  // The browser empties this attribute, and the page's own policy would then refuse its scripts.
  for (const each of root.querySelectorAll("[nonce]"))
    each.setAttribute("nonce", /** @type {HTMLElement} */ (each).nonce ?? "");
  const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
  return { html: doctype + root.outerHTML, charset: document.characterSet };
}
