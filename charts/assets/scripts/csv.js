// Saves a table as CSV.

import {h} from "#dom";

/** @param {string | number} cell @returns {string} */
function field(cell) {
  if (typeof cell === "number") return String(cell);
  const text = /^[ ']*[=+\-@\t\r\n]/.test(cell) ? `'${cell}` : cell; // or a spreadsheet would take it for a formula
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} title @param {(string | number)[][]} rows */
export function saveCSV(title, rows) {
  const text = rows.map((row) => `${row.map(field).join(",")}\n`).join("");
  const href = URL.createObjectURL(new Blob([text], {type: "text/csv"}));
  const longestName = 80;
  h("a", {href, download: `${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, longestName)}.csv`}).click();
}
