// One image in full: its picture with boxes, why it matched, its descriptions and its graph.

import { byId, drawing, element, get, modelMark, written } from "./parts.js";

/** Fill the dialog. `hit` is the image's card in the results, if it has one. */
export async function showDetails(id, hit, signal) {
  const matches = hit?.matches ?? [];
  const lit = [...new Set(matches.map(({ found }) => written(found)))].slice(0, 100);
  const image = await get(`images/${id}`, lit.map((fact) => ["lit", fact]), signal);
  const matched = ({ text, box }) =>
    matches.some((match) => match.description === text && String(match.box) === String(box));

  const boxes = new Map(image.descriptions.map((each) => [each, frame(each, image.size, matched(each))]));
  const standIn = element("div", { className: "stand-in" }, "The picture is missing or cannot be read.");
  const picture = element("img", { alt: hit?.description || image.description });
  picture.onerror = () => byId("picture").replaceChildren(standIn);
  if (image.size) picture.src = `${image.picture}?size=large`;
  byId("picture").replaceChildren(...(image.size ? [picture, ...boxes.values()] : [standIn]).filter(Boolean));

  const row = (description) => {
    const point = (on) => () => boxes.get(description)?.classList.toggle("pointed", on);
    const className = matched(description) ? "lit" : "";
    const properties = { className, onpointerenter: point(true), onpointerleave: point(false) };
    return element("li", properties, description.text, " ", modelMark(description.model));
  };
  const ordered = image.descriptions.toSorted((a, b) => matched(b) - matched(a));
  byId("descriptions").replaceChildren(...ordered.map(row));
  byId("name").textContent = image.image;
  byId("path").textContent = image.path ?? "";
  byId("reasons").replaceChildren(...reasons(hit));
  byId("drawing").replaceChildren(drawing(image.drawing));
  byId("like").disabled = !image.descriptions.length;
}

function frame({ box, text }, size, lit) {
  if (!box || !size) return null;
  const [left, top, width, height] = box.map((value, at) => `${(100 * value) / size[at % 2]}%`);
  const made = element("div", { className: lit ? "box lit" : "box" }, element("span", {}, text));
  Object.assign(made.style, { left, top, width, height });
  return made;
}

function reasons(hit) {
  const pair = (joint) => ({ query, found }) =>
    written(query) === written(found) ? written(query) : `${written(query)} ${joint} ${written(found)}`;
  const kinds = {
    Matched: hit?.matches?.map(pair("≈")),
    Absent: hit?.absent?.map(written),
    Missing: hit?.missing?.map(written),
    Close: hit?.partial?.map(pair("≈")),
    Against: hit?.conflicts?.map(pair("≠")),
  };
  return Object.entries(kinds)
    .filter(([, facts]) => facts?.length)
    .flatMap(([kind, facts]) => [
      element("dt", {}, kind),
      element("dd", { className: `chips ${kind.toLowerCase()}` }, ...facts.map((f) => element("span", {}, f))),
    ]);
}
