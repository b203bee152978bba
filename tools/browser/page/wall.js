// Whether a page stands between the agent and what it came for.

import { isPassword } from "./controls.js";
import { textOf } from "./text.js";

const CHALLENGE =
  /verify (that )?you('| a)re (a )?human|are you a (human|robot)|not a robot|unusual traffic|checking your browser|complete the (security check|captcha)|press (&|and) hold|slide to verify|安全验证|人机验证|请完成.{0,6}验证|(拖动|按住).{0,6}滑块|滑动验证|向右滑动|依次点击|访问(过于频繁|异常)|异常流量/i;
const CHALLENGE_FRAME = /captcha|challenges\.cloudflare|turnstile|geetest|arkoselabs/i;
const SIGN_IN = /\b(sign|log) ?(in|on)\b|登\s?[录錄入陆]/i;
const WITHOUT_PASSWORD =
  /扫码登录|扫.{0,8}二维码.{0,6}登录|(短信|验证码)登录|获取验证码|请先?登录|登录后.{0,4}(查看|继续|可见)|(sign|log) ?in to (continue|view|see)|scan .{0,20}to (sign|log) ?in/i;
const CODE = /(verification|security|authentication|one-time) code|two-factor|验证码|captcha/i;
const LEAST_BESIDE_A_LOGIN_BOX = 150;

/** Whether the field's form is in a narrow column at the edge of a page that has more to say. @param {Element} field */
function isInSidebar(field) {
  let column = null;
  for (let at = field.closest("form") ?? field.parentElement; at; at = at.parentElement) {
    const { left, right, width } = at.getBoundingClientRect();
    if (!width) continue;
    if (right > innerWidth / 4 && left < (innerWidth * 3) / 4) break;
    column = at;
  }
  if (!column || SIGN_IN.test(document.title)) return false;
  const own = textOf(column, 5000).length;
  return textOf(document.body, own + 1000).length - own >= LEAST_BESIDE_A_LOGIN_BOX;
}

/** @param {import("./walk.js").Walk} walk @returns {"login" | "verification" | null} */
export function wall({ pieces, marks }) {
  const text = pieces
    .map((p) => (typeof p === "string" ? " " : "text" in p ? p.text : p.label))
    .join("");
  // An article may speak of these things, and a portal may have a login box in a corner.
  const sparse = text.replace(/\s+/g, "").length < 1200;
  const fixed = marks.filter((mark) => mark.fixed);
  const blocking = sparse ? marks : fixed;
  const words = sparse
    ? `${document.title} ${text}`
    : pieces.map((p) => (typeof p === "object" && "text" in p && p.fixed ? p.text : "")).join("");
  const challenged = blocking.some(({ element, kind }) => {
    const source = kind === "frame" ? (element.getAttribute("src") ?? "") : "";
    return CHALLENGE_FRAME.test(source) && !source.includes("size=invisible");
  });
  if (challenged || CHALLENGE.test(words)) return "verification";
  const passwords = blocking.filter(
    ({ element }) => isPassword(element) && !element.matches("[autocomplete=cc-csc]"),
  );
  const fields = blocking.filter(({ role }) => role === "input");
  const named = `${words} ${blocking.map((mark) => mark.label).join(" ")}`;
  const signsIn = passwords.length === 1 && (SIGN_IN.test(named) || fields.length <= 3);
  if (signsIn) return isInSidebar(passwords[0].element) ? null : "login";
  if (sparse && blocking.length < 25 && WITHOUT_PASSWORD.test(words)) return "login";
  if (fixed.length && /扫码登录|验证码登录/.test(words)) return "login";
  return fields.length <= 8 && fields.some(({ label }) => CODE.test(label)) ? "verification" : null;
}
