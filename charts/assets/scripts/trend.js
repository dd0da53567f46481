// A series' trend, with others laid over it, against any baseline and by any statistic.

import {fold, get, go, menu} from "#address";
import {commitLink, dayOf, factsOf, report} from "#data";
import {factList, h, muted, section} from "#dom";
import {figure} from "#figure";
import {count, distinct, extent, join} from "#lists";
import {merge, pointsOf, slotOf, speedup} from "#timeline";

/** @import {Child} from "#dom" */
/** @import {Line, Run, Series} from "./model.d.ts" */
/** @import {Event, Plot} from "#plot" */
/** @import {Point, Track} from "#timeline" */
/** @typedef {Track & {key: string, name: string}} Choice where the key names it in the address */

/** Git allows neither a space nor a tilde in a branch. @param {Series} own @param {Track} track @returns {Choice} */
function choiceOf(own, track) {
  const {series, trend} = track;
  const name = join(" · ", series.impl, series.machine !== own.machine && series.machine, trend.branch);
  return {...track, key: join("~", String(series.id), trend.branch?.replaceAll(" ", "~")), name: name || series.machine};
}

/** @param {Series} own @param {Series[]} rivals @returns {[title: string, choices: Choice[]][]} what can be laid over its trend */
function overlaysOf(own, rivals) {
  const tracks = (/** @type {Series[]} */ list) => list.flatMap((series) => series.trends?.slice(0, 1).map((trend) => choiceOf(own, {series, trend})) ?? []);
  const others = rivals.filter((series) => series !== own);
  return [
    ["Impls", tracks(others.filter(({machine}) => machine === own.machine))],
    ["Machines", tracks(others.filter(({machine}) => machine !== own.machine))],
    ["Branches", (own.trends ?? []).slice(1).map((trend) => ({...choiceOf(own, {series: own, trend}), name: trend.branch ?? ""})).reverse()],
  ];
}

/** @param {string} title @param {Choice[]} choices @returns {Child} */
function checkboxes(title, choices) {
  const chosen = () => get("with").split(" ").filter(Boolean);
  /** @param {Choice} choice @returns {HTMLElement} */
  const checkbox = ({key, name}) => {
    const onchange = () => go({with: (chosen().includes(key) ? chosen().filter((other) => other !== key) : [...chosen(), key]).join(" "), "trend.at": "", "trend.hide": ""});
    return h("label", {}, h("input", {type: "checkbox", "data-key": key, checked: chosen().includes(key), onchange}), name);
  };
  const mostInLine = 8;
  const group = () => h("div", {class: "choices", role: "group", "aria-label": title}, h("span", {class: "muted"}, title), choices.map(checkbox));
  return choices.length > mostInLine ? fold(title, `${title} to lay over it (${choices.length})`, false, group) : choices.length > 0 && group();
}

/** A baseline on the page's own machine stands for that impl on each line's. @param {Series} own @param {Series} base @param {Track} track @param {Series[]} rivals */
function baselineTrend(own, base, {series, trend}, rivals) {
  const sameImpl = rivals.find(({machine, impl}) => machine === series.machine && impl === base.impl);
  const trends = (base.machine === own.machine ? sameImpl : base)?.trends ?? [];
  return trends.find(({branch}) => branch === trend.branch) ?? trends.at(0);
}

/** @param {Series} own @param {Map<string, number>} places of the slots @returns {Event[]} */
function eventsOf(own, places) {
  const changes = (own.changes ?? []).map((index) => report.changes[index]).sort((a, b) => Math.abs(b.size.value ?? 1) - Math.abs(a.size.value ?? 1));
  const longestNote = 30;
  return [
    ...changes.map(({run, last, size, verdict, series}) => ({
      x: places.get(slotOf(run)) ?? -1, tone: verdict.tone, text: join(" ", size.text, series === undefined && "in the suite's time", last !== undefined && "drift"),
    })),
    ...(own.notes ?? []).map(({run, text}) => ({
      x: places.get(slotOf(run)) ?? -1, tone: /** @type {const} */ ("plain"), isNote: true,
      text: text.length > longestNote ? `${text.slice(0, longestNote)}…` : text,
    })),
  ];
}

/** @param {Run} run @param {Run} [previous] @returns {Child} */
export function describeRun(run, previous) {
  const facts = factsOf(run);
  const before = new Map((previous ? factsOf(previous) : []).map(({name, text}) => [name, text]));
  const differences = facts.filter(({name, text}) => before.has(name) && before.get(name) !== text);
  return [
    h("p", {}, commitLink(run), " ", run.subject, " ", h("span", {class: "muted"}, join(" · ", run.branch, run.machine, `run at ${run.started} UTC`))),
    differences.map(({name, text}) => h("p", {class: "doubt"}, `${name} changed: ${before.get(name)} → ${text}`)),
    facts.length > 0 && h("details", {}, h("summary", {}, "Environment"), factList(facts)),
  ];
}

/** @param {Series} own @param {Point[][]} lists @param {string} slot @returns {Child} */
function describeSlot(own, lists, slot) {
  const points = lists.find((list) => list.some((point) => point.slot === slot)) ?? [];
  const at = points.findIndex((point) => point.slot === slot);
  return [
    (own.notes ?? []).filter(({run}) => slotOf(run) === slot).map(({text}) => h("p", {}, `Note: ${text}`)),
    describeRun(points[at].run, points[at - 1]?.run),
  ];
}

/** @param {Series} own @param {Series[]} rivals of its problem on any machine, with itself @returns {Promise<Child>} */
export async function trendSection(own, rivals) {
  if (!own.trends) return false;
  const {unit, better} = report.problems[own.problem];
  const overlays = overlaysOf(own, rivals);
  const base = better ? rivals.find(({id}) => String(id) === get("base")) : undefined;
  const keys = get("with").split(" ");
  let shown = [choiceOf(own, {series: own, trend: own.trends[0]}), ...overlays.flatMap(([, choices]) => choices).filter(({key}) => keys.includes(key))];
  if (base === own) shown = shown.length > 1 ? shown.slice(1) : [...overlays[0][1], ...overlays[1][1]];

  const lists = await Promise.all(shown.map(({trend}) => pointsOf(trend)));
  const axis = merge(lists);
  if (axis.length < 2 && !overlays[2][1].length && !get("base") && !get("with")) return false;
  const places = new Map(axis.map(({slot}, i) => [slot, i]));
  const statistics = distinct([own.trends[0], ...shown.map(({trend}) => trend)].flatMap((trend) => trend.statistics));
  const chosen = statistics.includes(get("statistic")) ? get("statistic") : "";

  /** @param {Choice} choice @param {number} i @returns {Promise<Line>} */
  const lineOf = async (choice, i) => {
    const statistic = chosen || choice.trend.statistics[0];
    const against = base && baselineTrend(own, base, choice, rivals);
    const levels = new Map((against ? await pointsOf(against) : []).map(({slot, figures}) => [slot, figures.get(chosen || (against?.statistics[0] ?? ""))]));
    const dots = lists[i].map(({slot, runs, figures}) => {
      const value = figures.get(statistic) ?? NaN;
      const y = base ? speedup(better, value, levels.get(slot) ?? NaN) : value;
      return {x: places.get(slot) ?? 0, y, note: runs > 1 ? `the median of ${count(runs, "run")}` : undefined};
    });
    const name = statistic === (chosen || statistics[0]) ? choice.name : `${choice.name} (${statistic})`;
    return {name, mark: "joined", dots: dots.filter(({y}) => Number.isFinite(y)).sort((a, b) => a.x - b.x)};
  };
  const lines = await Promise.all(shown.map(lineOf));
  const empty = lines.filter(({dots}) => dots.length === 0);
  const statistic = chosen || statistics[0];
  const baseName = base && choiceOf(own, {series: base, trend: {...own.trends[0], branch: undefined}}).name;
  /** @type {Plot["band"]} */
  const band = base || statistic !== "p50" ? [] : lists[0].map(({slot, figures}) => [places.get(slot) ?? 0, figures.get("min") ?? NaN, figures.get("p90") ?? NaN]);
  const [low, high] = extent(lines.flatMap(({dots}) => dots.map(({y}) => y)));
  const widest = 8; // beyond which a step in the lowest line is lost on a linear axis
  /** @type {Plot} */
  const plot = {
    id: "trend", title: base ? `Speedup over ${baseName}, by ${statistic}` : `${own.metric}, ${statistic}`, zooms: true, lines,
    x: {name: "commit", labels: axis.map(({run}) => `${dayOf(run)}\n${run.name}`)},
    y: base ? {name: `speedup over ${baseName}`, unit: "ratio"} : {name: statistic, unit},
    events: eventsOf(own, places), band: band.filter((edges) => edges.every(Number.isFinite) && edges[1] > 0),
  };
  plot.y.log = high > widest * low;
  plot.about = join(" ",
    !base && better && `${better === "higher" ? "Higher" : "Lower"} is better.`,
    Boolean(plot.band?.length) && "The band runs from the least sample to p90.",
    empty.length > 0 && `No figures for ${empty.map(({name}) => name).join(", ")}: ${base ? "no commit is shared with the baseline" : `there is no ${statistic}`}.`);

  const asked = report.runs[Number(get("run"))] && places.get(slotOf(Number(get("run"))));
  const baselines = better ? rivals.filter(({trends}) => trends) : [];
  return section("Trend",
    h("div", {class: "controls"},
      menu("statistic", "Statistic", statistics.map((name, i) => [i === 0 ? "" : name, name])),
      baselines.length > 1 && menu("base", "Baseline", [["", "none"], ...baselines.map((series) => baselineOption(own, series))]),
      overlays.map(([title, choices]) => checkboxes(title, choices))),
    empty.length === lines.length
      ? muted(plot.about)
      : figure(plot, {tall: true, startsAt: asked ?? lines[0].dots.at(-1)?.x, details: (x) => describeSlot(own, lists, axis[x].slot)}));
}

/** @param {Series} own @param {Series} series @returns {[string, string]} */
function baselineOption(own, series) {
  return [String(series.id), join(" · ", series.impl, series.machine !== own.machine && series.machine) || series.machine];
}
