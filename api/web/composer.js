// The box in which a message is written. Its draft survives a reload.

import { upload } from "./lib/api.js";
import { busy, iconButton, reason, toast } from "./lib/controls.js";
import { fill, h, icon, isComposing, randomId, redraw, set } from "./lib/dom.js";
import { named, t } from "./lib/words.js";

/** @typedef {{message: string, aiAgentId: string, maxStep: number | null, files: string[]}} Errand */
/** @typedef {{name: string, id?: string, error?: string, file?: File}} Attachment It has an id once it is uploaded. */

export class Composer {
  #text = h("textarea", { rows: 1, "aria-label": t("message"), maxlength: 100_000 });
  #agent = h("select", { "aria-label": t("agent"), title: t("agent") });
  #steps = h("input", { type: "number", min: 1, max: 100, inputmode: "numeric" });
  #chips = h("div", "chips");
  #send = h("button", { class: "send", "aria-label": t("send") }, icon("send"));
  /** @type {Attachment[]} */
  #files = [];
  /** @type {Promise<unknown>} */
  #uploads = Promise.resolve();
  /** The same until the message changes, so that sending it again starts no second run. */
  #key = randomId();
  #draft;
  #options;

  /** @param {string} name Whose draft it keeps. @param {{id: string, maxStep: number}[]} agents
   * @param {(errand: Errand, key: string) => Promise<unknown>} deliver */
  constructor(name, agents, deliver, agent = "auto") {
    this.#draft = `draft/${name}`;
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    const attach = iconButton("attach", t("attach"), () => picker.click());
    this.#options = h("div", "options", attach, picker, this.#agent, h("label", {}, t("stepLimit"), this.#steps));
    this.element = h("form", "composer", this.#chips, this.#text, h("div", "row", this.#options, this.#send));

    fill(this.#agent, ...agents.map(({ id }) => h("option", { value: id, selected: id === agent }, named("profile", id))));
    const suggest = () => set(this.#steps, { placeholder: agents[this.#agent.selectedIndex]?.maxStep });
    this.#agent.addEventListener("change", suggest);
    suggest();
    picker.addEventListener("change", () => {
      this.#attach([...(picker.files ?? [])]);
      picker.value = "";
    });
    this.#listen(deliver);
    const draft = JSON.parse(sessionStorage.getItem(this.#draft) ?? '{"text": "", "files": []}');
    this.#files = draft.files.map((/** @type {Attachment} */ file) => (file.id ? file : { name: file.name, error: t("attachAgain") }));
    this.#text.value = draft.text;
    this.#changed();
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.#chips);
  }

  /** @param {string} text */
  write(text) {
    this.#text.value = text;
    this.#changed();
    this.#text.focus();
  }

  /** @param {string} placeholder @param {boolean} startsRun Only then do the options apply. */
  invite(placeholder, startsRun) {
    this.#text.placeholder = placeholder;
    this.element.classList.toggle("brief", !startsRun);
    this.#options.hidden = !startsRun;
  }

  /** @param {(errand: Errand, key: string) => Promise<unknown>} deliver */
  #listen(deliver) {
    const { element } = this;
    element.addEventListener("input", () => this.#changed());
    element.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#text.value.trim()) busy(this.#send, () => this.#submit(deliver));
    });
    this.#text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
      if (matchMedia("(pointer: coarse)").matches) return; // a phone has no Shift for a new line
      event.preventDefault();
      element.requestSubmit();
    });
    element.addEventListener("dragover", (event) => event.preventDefault());
    element.addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#attach([...event.dataTransfer.files]);
    });
    // Cells copied from a spreadsheet come as text and as a picture, and the text is what is meant.
    element.addEventListener("paste", ({ clipboardData: pasted }) => {
      if (pasted && !pasted.getData("text/plain")) this.#attach([...pasted.files]);
    });
  }

  /** @param {(errand: Errand, key: string) => Promise<unknown>} deliver */
  async #submit(deliver) {
    for (let awaited = null; awaited !== this.#uploads; await awaited) awaited = this.#uploads;
    if (!this.#options.hidden && this.#files.some((file) => !file.id)) throw new Error(t("heldBack"));
    const message = this.#text.value;
    const files = this.#options.hidden ? [] : this.#files.map((file) => file.id ?? "");
    const maxStep = this.#steps.valueAsNumber || null;
    await deliver({ message: message.trim(), aiAgentId: this.#agent.value, maxStep, files }, this.#key);
    this.#text.value = this.#text.value.replace(message, ""); // what was typed meanwhile stays
    this.#files = this.#files.filter((file) => !files.includes(file.id ?? ""));
    this.#changed();
  }

  /** @param {File[]} files */
  #attach(files) {
    if (this.#options.hidden) return files.length && toast(t("attachLater"));
    for (const file of files) {
      const attachment = { name: file.name, file };
      this.#files.push(attachment);
      this.#upload(attachment, file);
    }
  }

  /** @param {Attachment} attachment @param {File} file */
  #upload(attachment, file) {
    attachment.error = "";
    const uploading = upload("files", file).then(
      ({ id, name }) => Object.assign(attachment, { id, name }),
      (error) => Object.assign(attachment, { error: reason(error) }),
    );
    this.#uploads = Promise.all([this.#uploads, uploading.then(() => this.#changed())]);
    this.#changed();
  }

  #changed() {
    this.#key = randomId();
    this.#send.disabled = !this.#text.value.trim();
    const files = this.#files.map(({ id, name }) => ({ id, name }));
    sessionStorage.setItem(this.#draft, JSON.stringify({ text: this.#text.value, files }));
    redraw(this.#chips, this.#files, () => this.#files.map((attachment) => this.#chip(attachment)));
    this.#fit();
  }

  /** @param {Attachment} attachment */
  #chip(attachment) {
    const { id, name, error, file } = attachment;
    const remove = iconButton("close", t("removeNamed", { name }), () => {
      this.#files = this.#files.filter((other) => other !== attachment);
      this.#changed();
    });
    if (!error) return h("span", "chip", id ? icon("document") : h("span", "spinner"), h("span", {}, name), remove);
    const again = file && iconButton("reload", t("uploadAgain", { name }), () => this.#upload(attachment, file));
    return h("span", { class: "chip refused", role: "alert" }, icon("warning"), h("span", {}, `${name}: ${error}`), again, remove);
  }

  #fit() {
    this.#text.style.height = "auto";
    if (this.#text.value) this.#text.style.height = `${this.#text.scrollHeight}px`;
  }
}
