// What in a page's data must not be passed on. A miss costs more than a field that is lost.

const PASSWORD = /passw(or)?d|passphrase|pwd|密码|(^|_)(pass|pin|otp|cvv|cvc)(_code)?$/;
const CREDENTIAL =
  /token(?!s|_count|iz)|secret|credential|cookie|csrf|xsrf|jwt|bearer|session_?(id|key)|密钥|令牌|(api|access|private|app|auth|signing|license)_?keys?|(^|_)(auth|authorization|session|sid|sig|sign|signature|nonce|salt|tokens)$/;
const CREDENTIAL_VALUE =
  /\beyJ[\w-]{8,}\.[\w-]{8,}|^(Bearer|Basic) [\w+/=.~-]{12,}$|\b([spr]k|gh[pousr]|xox[abps])[-_][\w-]{16,}|\bAKIA[A-Z\d]{16}\b|-----BEGIN [A-Z ]*PRIVATE KEY/;

/** A count of tokens is no credential, but a numeric PIN is. @param {string} name @param {unknown} [value] */
export function isCredential(name, value) {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[-.\s]/g, "_")
    .toLowerCase();
  if (PASSWORD.test(words)) return true;
  if (typeof value === "string" && CREDENTIAL_VALUE.test(value)) return true;
  return typeof value !== "number" && typeof value !== "boolean" && CREDENTIAL.test(words);
}

/** An address without its user, its password and any parameter that is a credential. @param {string} address */
export function withoutCredentials(address) {
  const url = /^https?:\/\/.*[?@]/.test(address) ? URL.parse(address) : null;
  if (!url) return address;
  const secret = [...url.searchParams].filter(
    ([name, value]) =>
      isCredential(name, value) || (/^(key|ak|appid|code)$/i.test(name) && value.length > 15),
  );
  if (!secret.length && !url.username) return address;
  for (const [name] of secret) url.searchParams.delete(name);
  url.username = url.password = "";
  return url.href;
}
