// Package gate compares two sides' benchmarks on a machine that is busy with other work.
//
// Each benchmark that the sides share is a trial. A trial is probed, to choose its
// [Method], and then takes turns: one reading of each side. The next turn goes to the open trial
// that has had the least of its share of the time, until all are settled or the budget is spent.
// Package query judges the turns as pairs. docs/method.md has the reasons.
package gate
