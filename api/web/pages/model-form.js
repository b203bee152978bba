// Choosing a provider, trying its key and saving it.

import { call } from "../lib/api.js";
import { field, form, input, notice, submit } from "../lib/controls.js";
import { h, set } from "../lib/dom.js";
import { named, t } from "../lib/words.js";

const OTHER = { id: "other", baseUrl: "", model: null, keyFoundIn: null };

/** @param {string[]} variables */
export function overridden(variables) {
  return variables.length > 0 && notice("warn", t("overridden", { names: variables.join(", ") }));
}

/** @param {import("../lib/types.js").Settings} settings @param {() => void} saved */
export function modelForm({ providers, model: old, fixed, local }, saved) {
  const choices = [...providers, OTHER];
  const before = old && (choices.find(({ id }) => id === old.provider) ?? OTHER);
  let chosen = before ?? choices[0];
  const key = input({ type: "password", autocomplete: "new-password" });
  const [url, model] = [input({ inputmode: "url", required: true }), input()];
  const context = input({ type: "number", min: 4096, value: old?.contextTokens });
  const price = { type: "number", min: 0, step: "any" };
  const prices = [input({ ...price, value: old?.price?.input }), input({ ...price, value: old?.price?.output })];

  const [keyField, urlField] = [field(t("field.API_KEY"), key, t("keyHint")), field(t("field.BASE_URL"), url)];
  const localHint = h("p", "muted", t("localHint", { size: local.gigabytes }));

  const baseUrl = () => (url.value.trim() === chosen.baseUrl ? null : url.value.trim());
  function askForKey() {
    const kept = chosen === before && old?.hasKey && baseUrl() === old.baseUrl;
    const placeholder = kept ? "keyKept" : old?.hasKey ? "keyAgain" : chosen.model || chosen.id === "azure" ? "keyPaste" : "keyOptional";
    const found = !kept && baseUrl() === null && chosen.keyFoundIn;
    set(key, { placeholder: found ? t("keyInVariable", { variable: found }) : t(placeholder) });
  }
  /** @param {import("../lib/types.js").Provider} provider */
  function choose(provider) {
    const own = provider === before ? old : null;
    chosen = provider;
    key.value = ""; // it was pasted for another service
    url.value = own?.baseUrl ?? provider.baseUrl;
    model.value = own?.model ?? provider.model ?? "";
    set(url, { placeholder: "https://…/v1" });
    const isLocal = provider.id === "local";
    set(url, { required: !isLocal });
    keyField.hidden = urlField.hidden = isLocal;
    localHint.hidden = !isLocal;
    const required = !provider.baseUrl && !isLocal; // such a service has no usual model either
    set(model, { required, placeholder: !required && (provider.model ?? t("modelAsked")) });
    askForKey();
  }
  const radios = choices.map((provider) => {
    const radio = h("input", { type: "radio", name: "provider", checked: provider === chosen, onchange: () => choose(provider) });
    return h("label", "choice", radio, named("provider", provider.id));
  });
  url.addEventListener("input", askForKey);
  choose(chosen);

  const change = () => ({
    model: {
      provider: chosen === OTHER ? null : chosen.id,
      baseUrl: baseUrl(),
      apiKey: key.value || null,
      model: model.value || null,
      contextTokens: context.valueAsNumber || null,
      price: prices.some((each) => each.value) ? { input: Number(prices[0].value), output: Number(prices[1].value) } : null,
    },
  });
  const [save, test] = [submit(t("save")), submit(t("testConnection"), "")];
  const extras = h("div", "fields three", field(t("contextTokens"), context), field(t("priceIn"), prices[0]), field(t("priceOut"), prices[1]));
  return form(
    async (say, by) => {
      if (Boolean(prices[0].value) !== Boolean(prices[1].value)) throw new Error(t("bothPrices"));
      if (by !== test) return call("PATCH", "settings", change()).then(saved);
      const { findings } = await call("POST", "settings/check", change());
      const loses = fixed.some((name) => /_(PROVIDER|BASE_URL|MODEL)$/.test(name));
      say([t("connected"), ...findings, loses ? t("notInForce") : ""].join("\n"));
    },
    overridden(fixed.filter((name) => name !== "HANDIWORK_LOCATION")),
    h("fieldset", "choices", h("legend", {}, t("provider")), ...radios),
    keyField,
    localHint,
    h("div", "fields", urlField, field(t("field.MODEL"), model)),
    h("details", "more", h("summary", {}, t("advanced")), extras),
    h("div", "buttons start", save, test),
  );
}
