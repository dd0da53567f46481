// The search, and the choice of machine, backend and metric.

import {adjust, filterKeys, get, go} from "#address";
import {h, refill} from "#dom";
import {distinct} from "#lists";

/** @import {Facet} from "./model.d.ts" */

/** @type {(keyof Facet)[]} */
const facetKeys = ["machine", "backend", "metric"];

/** @returns {boolean} */
export function isFiltered() {
  return filterKeys.some(get);
}

/**
 * @returns {(facet: Facet, text: string) => boolean} the test of the filter that the address has now
 */
export function matcher() {
  const words = get("q").toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = facetKeys.filter(get).map((key) => ({key, value: get(key)}));
  return (facet, text) =>
    chosen.every(({key, value}) => facet[key] === value) && words.every((word) => text.toLowerCase().includes(word));
}

/**
 * Fills the form once, so that typing in it is never interrupted.
 * @param {HTMLFormElement} form
 * @param {Facet[]} facets
 * @returns {() => void} what sets it from the address
 */
export function buildFilters(form, facets) {
  const search = h("input", {
    type: "search",
    name: "q",
    placeholder: "Search names",
    "aria-label": "Search names",
    // A whole search is one step for Back.
    oninput: () => (get("q") && search.value ? adjust : go)({q: search.value}),
  });
  const menus = facetKeys.map((key) => {
    const values = distinct(facets.map((facet) => facet[key] ?? "")).sort();
    const select = h(
      "select",
      {name: key, "aria-label": key, hidden: values.length < 2, onchange: () => go({[key]: select.value})},
      h("option", {value: ""}, `Every ${key}`),
      values.map((value) => value && h("option", {value}, value)),
    );
    return select;
  });
  refill(form, search, menus);
  form.addEventListener("submit", (event) => event.preventDefault());
  return () => {
    for (const field of [search, ...menus]) {
      if (field.value !== get(field.name)) field.value = get(field.name);
    }
  };
}
