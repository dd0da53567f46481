// Package llm times inference servers over HTTP. docs/llm.md is its manual.
//
// A [Workload] says what is asked, and a load how often: a closed loop keeps so many
// requests in flight, and an open loop sends them at a rate. A trial is one server
// under one load. Servers take turns, and each turn ramps up, is measured, and
// drains. What was measured is cut into windows of time, which are the rounds.
//
// An exchange is one request as it went, and an api is one dialect of requests and replies.
package llm
