package collect

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/benchdb/benchdb/collect/internal/host"
	"github.com/benchdb/benchdb/internal/formats"
	"github.com/benchdb/benchdb/internal/runenv"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

// namer gives what a harness measured on this machine the name that collect gives, though its output says less of the hardware.
type namer struct {
	here func() host.Host
	// known says whether a machine has runs of a source.
	known map[[2]string]bool
}

func newNamer(ctx context.Context) *namer {
	return &namer{here: sync.OnceValue(func() host.Host { return host.This(ctx) }), known: map[[2]string]bool{}}
}

// freshness is how old a result may be, and still be taken for this machine's on no other evidence. A suite can run all night.
const freshness = 24 * time.Hour

// mayBeOfHere reports whether a run is a harness's, and says nothing that is untrue of this machine.
func (n *namer) mayBeOfHere(run *schema.Run) bool {
	if !formats.IsFresh(run.Source) || !run.RecordedAt.IsZero() || run.Env["machine"] != "" {
		return false
	}
	hostName := run.Env["host_name"]
	return vocab.MachineFits(run.Machine, n.here().Machine) && (hostName == "" || hostName == n.here().Env[runenv.Host])
}

// name returns the machine for an imported run. Without a database, tx is nil.
func (n *namer) name(ctx context.Context, tx *store.Tx, run *schema.Run) (string, error) {
	if !n.mayBeOfHere(run) {
		return run.Machine, nil
	}
	isFresh := time.Since(run.StartedAt) < freshness
	if tx == nil {
		if isFresh {
			return n.here().Machine, nil
		}
		return run.Machine, nil
	}
	if stored, err := tx.MachineOf(ctx, run.UID); stored != "" || err != nil {
		return stored, err
	}
	hasHere, hereErr := n.has(ctx, tx, n.here().Machine, run.Source)
	hasOwn, ownErr := n.has(ctx, tx, run.Machine, run.Source)
	namesProcessor := !strings.HasPrefix(run.Machine, schema.UnknownMachine)
	// A history that began under the shorter name goes on under it.
	if hasHere && (isFresh || namesProcessor && !hasOwn) || isFresh && !hasOwn {
		return n.here().Machine, cmp.Or(hereErr, ownErr)
	}
	return run.Machine, cmp.Or(hereErr, ownErr)
}

func (n *namer) has(ctx context.Context, tx *store.Tx, machine, source string) (has bool, err error) {
	key := [2]string{machine, source}
	if !n.known[key] { // one that has none may get one from this very import
		n.known[key], err = tx.HasRuns(ctx, machine, source)
	}
	return n.known[key], err
}

// keepsOwnName tells whether a harness's output that names a machine is stored under that name, and not under this machine's.
func keepsOwnName(ctx context.Context, db *store.Store, here host.Host) func(machine string) bool {
	answers := map[string]bool{}
	return func(machine string) bool {
		if _, asked := answers[machine]; !asked {
			_ = db.Write(ctx, func(tx *store.Tx) error { // storing the runs reports any fault
				has, err := tx.HasRuns(ctx, machine, "")
				answers[machine] = has || !vocab.MachineFits(machine, here.Machine)
				return err
			})
		}
		return answers[machine]
	}
}
