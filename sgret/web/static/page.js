// The page follows its address: every control changes the address, and `render` does the rest.

import { showDetails } from "./details.js";
import { Grid } from "./grid.js";
import { byId, drawing, element, written } from "./parts.js";

const PAUSE = 140; // Milliseconds without a key before a search.
const FILTERS = ["require", "exclude"];
const dialog = byId("details");
const ranked = new Grid(byId("ranked"), openCard);
const keywords = new Grid(byId("keywords"), openCard);
const scrolled = new IntersectionObserver(loadMore, { rootMargin: "600px" });
let [searching, showing] = [new AbortController(), new AbortController()];
let [shown, results, browsed, timer, typing] = [null, null, ranked, 0, false];

const state = () => new URLSearchParams(location.search);

/** Note how far the results were scrolled, for a reload or a way back. */
function keepPlace() {
  history.replaceState({ cards: ranked.cards.length, top: scrollY, inKeywords: browsed === keywords }, "");
  return history.state;
}

function go(changes, replace = false) {
  const next = state();
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat().filter(Boolean)) next.append(name, value);
  }
  if (String(next) !== String(state())) {
    const place = keepPlace();
    const sameResults = Object.keys(changes).join() === "image";
    history[replace ? "replaceState" : "pushState"](sameResults ? place : null, "", `./${next.size ? "?" : ""}${next}`);
  }
  typing = false;
  render();
}

async function render() {
  const asked = state();
  const image = asked.get("image");
  asked.delete("image");
  if (String(asked) !== shown) [shown, results] = [String(asked), search(asked).catch(fail)];
  showing.abort();
  const { signal } = (showing = new AbortController());
  if (!image) return dialog.close();
  await results;
  const at = browsed.cards.findIndex(({ id }) => id === Number(image));
  try {
    await showDetails(Number(image), browsed.cards[at], signal);
  } catch (error) {
    return fail(error);
  }
  byId("previous").ariaDisabled = at <= 0;
  byId("next").ariaDisabled = at < 0 || (at === browsed.cards.length - 1 && browsed.done);
  if (!dialog.open) dialog.showModal();
}

async function search(asked) {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const { cards = 0, top = 0, inKeywords } = history.state ?? {};
  const [text, like] = [asked.get("q") ?? "", asked.get("like")];
  const subject = like ? [["like", like]] : text.trim() ? [["q", text]] : null;
  const compare = asked.has("compare") && Boolean(subject);
  if (!timer && byId("query").value !== text) byId("query").value = text;
  byId("strict").checked = asked.has("strict");
  byId("strict").disabled = Boolean(like);
  byId("compare").checked = asked.has("compare");
  document.title = text ? `${text} · sgret` : "sgret";
  document.body.ariaBusy = true;

  const strict = asked.has("strict") && !like ? [["strict", true]] : [];
  const filters = [...asked].filter(([name]) => [...FILTERS, "verbatim"].includes(name));
  const [reply] = await Promise.all([
    subject
      ? ranked.start("search", [...subject, ...strict, ...filters], signal)
      : ranked.start("images", [], signal),
    compare
      ? keywords.start("search", [...subject, ...strict, ["scorer", "keyword"]], signal)
      : keywords.clear(),
  ]).catch((error) => {
    if (!signal.aborted) [ranked, keywords].forEach((grid) => grid.clear());
    if (!signal.aborted) showGraph({}, asked);
    throw error;
  });
  document.body.ariaBusy = false;
  byId("keywords").hidden = byId("ranked").firstChild.hidden = !compare;
  byId("status").className = "";
  byId("status").replaceChildren(...summary(reply, like));
  showGraph(reply, asked);
  while (ranked.cards.length < cards && !ranked.done) await Promise.all([ranked.more(), keywords.more()]);
  browsed = inKeywords ? keywords : ranked;
  scrollTo(0, top);
  watchEnd();
}

function summary({ searchable, hits, corrected, note }, like) {
  if (!hits) return [`${searchable.toLocaleString("en")} described images. Type to search them.`];
  const undo = element("button", { className: "link", onclick: () => go({ verbatim: 1 }) }, "Search as typed");
  return [
    like && "Images like ",
    like && element("button", { className: "link", onclick: () => go({ image: like }) }, "this one"),
    like && ". ",
    corrected && `Searched for “${corrected}”. `,
    note ? `${note} ` : !hits.length && "No match. ",
    (corrected || (note && !hits.length)) && undo,
  ].filter(Boolean);
}

function showGraph(reply, asked) {
  const focused = document.activeElement.dataset?.fact;
  const facts = new Set(reply.facts?.map(written));
  const chips = FILTERS.flatMap((kind) =>
    asked.getAll(kind).map((fact) => {
      const onclick = () => go({ [kind]: asked.getAll(kind).filter((other) => other !== fact) });
      const label = `${kind === "require" ? "Required" : "Excluded"}: ${fact} ✕`;
      return element("li", {}, element("button", { className: kind, onclick }, label));
    }),
  );
  byId("understood").hidden = !facts.size && !chips.length;
  byId("filters").replaceChildren(...chips);
  byId("amr").hidden = !reply.amr;
  byId("amr").lastChild.textContent = reply.amr ?? "";
  byId("graph").replaceChildren(...(facts.size ? [drawing(reply.drawing)] : []));
  for (const node of byId("graph").querySelectorAll("[data-fact]")) {
    const { fact } = node.dataset;
    if (!facts.has(fact)) continue;
    const kind = FILTERS.find((each) => asked.getAll(each).includes(fact));
    const following = FILTERS[FILTERS.indexOf(kind) + 1];
    const changed = (each) => [...asked.getAll(each).filter((f) => f !== fact), each === following && fact];
    node.onclick = () => go(Object.fromEntries(FILTERS.map((each) => [each, changed(each)])));
    node.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      node.onclick();
    };
    Object.assign(node, { role: "button", tabIndex: 0, ariaLabel: kind ? `${fact} (${kind}d)` : fact });
    if (kind) node.classList.add(kind);
    if (fact === focused) node.focus();
  }
}

function fail(error) {
  if (error.name === "AbortError") return;
  document.body.ariaBusy = false;
  shown = null;
  byId("status").className = "error";
  byId("status").textContent = error.message;
}

/** Watching anew reports at once if the end of the results is still in view. */
function watchEnd() {
  scrolled.disconnect();
  if (!ranked.done || !keywords.done) scrolled.observe(byId("more"));
}

function loadMore(entries) {
  if (entries.at(-1).isIntersecting) Promise.all([ranked.more(), keywords.more()]).then(watchEnd, fail);
}

function openCard(card, grid) {
  browsed = grid;
  go({ image: card.id });
}

async function step(by) {
  const at = browsed.cards.findIndex(({ id }) => id === Number(state().get("image")));
  if (at + by === browsed.cards.length) await browsed.more().catch(fail);
  if (at >= 0 && browsed.cards[at + by]) go({ image: browsed.cards[at + by].id }, true);
}

const fresh = { q: null, like: null, image: null, require: null, exclude: null, verbatim: null };

/** The searches made while typing one query are one step in the history. */
function ask() {
  clearTimeout(timer);
  timer = 0;
  const q = byId("query").value;
  go(q === state().get("q") ? {} : { ...fresh, q }, typing);
  typing = true;
}

byId("query").oninput = () => {
  clearTimeout(timer);
  // One or two letters are seldom a whole query.
  timer = setTimeout(ask, /^[a-z]{1,2}$/i.test(byId("query").value) ? 8 * PAUSE : PAUSE);
};
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  shown = null; // The index may have changed.
  ask();
  typing = false;
};
for (const name of ["strict", "compare"]) {
  byId(name).onchange = ({ target }) => go({ [name]: target.checked && 1 });
}
byId("like").onclick = () => go({ ...fresh, like: state().get("image") });
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = () => dialog.close();
dialog.onclick = ({ target }) => target === dialog && dialog.close();
dialog.onclose = () => {
  const image = state().get("image");
  if (!image || dialog.open) return;
  go({ image: null }, true);
  browsed.focus(Number(image));
};
document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const inBox = event.target === byId("query");
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (dialog.open && by && event.target !== byId("drawing")) step(by);
  else if (!dialog.open && !inBox && event.key === "/") byId("query").select();
  else if (inBox && event.key === "ArrowDown") ranked.focus();
  else return;
  event.preventDefault();
};
history.scrollRestoration = "manual";
window.onbeforeunload = () => void keepPlace();
window.onpopstate = () => {
  typing = false;
  render();
};
render();
