// Package collect times things and records them, with every raw sample.
//
//   - [Run] times kernels, commands or inference servers, as one run.
//   - [RunAB] runs two benchmark commands in turns, and compares them pair by pair.
//   - [RunGate] says whether the work in hand is slower than its base, even on a busy machine.
//     [Bisect] finds the first slow commit in the same way, and [Backfill] measures old ones.
//   - [Import] stores other harnesses' results, and [Read] only reads them.
//   - [Merge] adds the runs of another database, and [Sync] exchanges them with a git remote.
//
// Each is a command of benchdb's, and its options are that command's flags. To time
// a Go function, the root package is shorter.
//
// # Inside
//
// All timing goes through one sampler, in internal/sampler, which decides on warm-ups,
// rounds and when to stop. Packages kerneltimer and llm, and commands.go here, each
// say only how to take one reading. Package ab has pairs in place of rounds.
//
// Package gate shares a budget among benchmarks, which package harness builds and runs one at a time.
// The workshop here checks out and builds its sides.
package collect
