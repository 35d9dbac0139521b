// What every part of the page uses. Users' text only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);
export const written = (fact) => fact.join(", ");

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** The server draws graphs as XML, in which all labels are escaped. */
export const drawing = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;

export const modelMark = (model) =>
  model && element("span", { className: "mark", title: model }, "model-written");

export async function get(path, parameters, signal) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, { signal }).catch(
    (error) => {
      throw signal.aborted ? error : new Error("The server does not answer. Is `sgret serve` running?");
    },
  );
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : "The server refused the request.");
}
