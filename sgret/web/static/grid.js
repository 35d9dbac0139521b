// A grid of cards that grows a page at a time.

import { byId, element, get, modelMark } from "./parts.js";

const PAGE = 24;

export class Grid {
  cards = [];
  done = true;

  constructor(section, onOpen) {
    this.list = section.querySelector("ol");
    this.onOpen = onOpen;
    this.list.addEventListener("keydown", (event) => this.#move(event));
  }

  /** Show the first page of a search, or of all images, and return the server's reply. */
  async start(path, parameters, signal) {
    this.done = true;
    this.fetch = (offset) => get(path, [...parameters, ["k", PAGE], ["offset", offset]], signal);
    const reply = await this.fetch(0);
    this.clear();
    this.#add(reply);
    return reply;
  }

  async more() {
    if (this.done) return;
    this.done = true;
    this.#add(await this.fetch(this.offset));
  }

  clear() {
    Object.assign(this, { cards: [], offset: 0, done: true });
    this.list.replaceChildren();
  }

  focus(id) {
    const at = Math.max(this.cards.findIndex((card) => card.id === id), 0);
    this.list.children[at]?.firstChild.focus();
  }

  #add(reply) {
    const page = reply.hits ?? reply.images;
    // A deeper search looks at more images, so a page can repeat one of an earlier page.
    const known = new Set(this.cards.map((card) => card.id));
    for (const card of page.filter(({ id }) => !known.has(id))) {
      this.cards.push(card);
      this.list.append(element("li", {}, this.#card(card)));
    }
    this.offset += page.length;
    this.done = page.length < PAGE;
  }

  #card(card) {
    const text = card.description || "No description";
    const standIn = element("div", { className: "stand-in" }, text, element("small", {}, "No picture"));
    const picture = card.picture && element("img", { loading: "lazy", alt: text, src: card.picture });
    if (picture) picture.onerror = () => picture.replaceWith(standIn);
    const [against] = card.conflicts ?? [];
    const [missing] = (card.missing ?? []).toSorted((a, b) => b.length - a.length);
    const flaw = against ? `But: ${against.found.join(" → ")}` : missing && `Lacks: ${missing.join(" → ")}`;
    return element(
      "button",
      { className: "card", onclick: () => this.onOpen(card, this) },
      picture || standIn,
      picture && element("span", { className: "text", ariaHidden: true }, text),
      element(
        "span",
        { className: "facts" },
        element("span", { className: "name", title: card.image }, card.image.split("/").at(-1)),
        modelMark(card.model),
        "score" in card && element("b", {}, card.score.toFixed(2)),
      ),
      flaw && element("span", { className: against ? "flaw against" : "flaw" }, flaw),
    );
  }

  #move(event) {
    const across = getComputedStyle(this.list).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    const items = [...this.list.children];
    const at = items.indexOf(event.target.closest("li")) + step;
    (at < 0 ? byId("query") : items[at]?.firstChild)?.focus();
    event.preventDefault();
  }
}
