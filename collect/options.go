package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/benchdb/benchdb/collect/internal/host"
	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/proc"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/schema"
)

// Options say where runs are stored, and what is said of them.
type Options struct {
	// DB is the database file; by default $BENCHDB_DB, else benchdb.sqlite. It is made or upgraded as needed.
	DB string
	// Repository is any folder of the git repository that is measured. Without it, git is never asked.
	Repository string

	// These outrank what is detected, or read from a file.
	Machine, Commit, Branch string
	Tags                    schema.Labels

	// Progress, if not nil, is told that done of total steps are over, and which is next.
	// Work that has no fixed steps gives 0 of 0, and says in words what is left.
	Progress func(done, total int, next string)
	// Warn, if not nil, is told of what may spoil the results.
	Warn func(warning string)
}

func (o Options) repo() git.Repo { return git.Repo(o.Repository) }

func (o Options) dbPath() string { return cmp.Or(o.DB, store.DefaultPath()) }

// isDatabase reports whether a file is the database, or one that SQLite keeps beside it.
func (o Options) isDatabase(path string) bool { return store.IsPartOf(path, o.dbPath()) }

func (o Options) create(ctx context.Context) (*store.Store, error) {
	return store.Create(ctx, o.dbPath())
}

// writing calls use with the database open.
func (o Options) writing(ctx context.Context, use func(*store.Store) error) error {
	db, err := o.create(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

func (o Options) progress(done, total int, next string) {
	if o.Progress != nil {
		o.Progress(done, total, next)
	}
}

func (o Options) warn(warnings ...string) {
	for _, warning := range warnings {
		if o.Warn != nil {
			o.Warn(warning)
		}
	}
}

// head returns the state of the work tree, and warns if git will not tell.
func (o Options) head(ctx context.Context) schema.Git {
	head := o.repo().Head(ctx)
	if head.Commit != "" {
		return head
	}
	if refusal := o.repo().Refusal(ctx); refusal != "" {
		o.warn("the commit is not known, since " + refusal)
	}
	return head
}

// stamp puts on run what the user said of it.
func (o Options) stamp(ctx context.Context, run *schema.Run) {
	if o.Commit != "" {
		if described := o.repo().Describe(ctx, o.Commit); described.Commit != run.Commit {
			run.Git = described
		}
	}
	run.Machine = cmp.Or(o.Machine, run.Machine)
	run.Branch = cmp.Or(o.Branch, run.Branch)
	tags := schema.Labels{}
	maps.Copy(tags, run.Tags)
	maps.Copy(tags, o.Tags)
	run.Tags = tags
}

// newRun describes a run that starts now, on h and in the repository's work tree.
func (o Options) newRun(ctx context.Context, source string, h host.Host) schema.Run {
	run := schema.Run{
		StartedAt: time.Now(), Source: source, Status: schema.Interrupted,
		Machine: h.Machine, Git: o.head(ctx), Env: maps.Clone(h.Env),
	}
	o.stamp(ctx, &run)
	return run
}

// moveToCheckout makes job run in a temporary checkout of a revision.
func (o Options) moveToCheckout(ctx context.Context, job *proc.Job, rev string) (remove func(), err error) {
	dir, remove, err := o.repo().Worktree(ctx, rev)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	job.Dir, job.Env = dir, git.Environ()
	for _, path := range git.Repo(dir).EmptySubmodules(ctx) {
		const warning = "submodule %s is empty in a checkout; " +
			"`git submodule update --init --recursive` fetches it, or says why not"
		o.warn(fmt.Sprintf(warning, path))
	}
	return remove, nil
}

// storeRecords stores all the runs or none, even if ctx has ended.
func storeRecords(ctx context.Context, db *store.Store, records ...*schema.Record) error {
	ctx = context.WithoutCancel(ctx)
	return db.Write(ctx, func(tx *store.Tx) error {
		for _, record := range records {
			if _, _, err := tx.Merge(ctx, record); err != nil {
				return err
			}
		}
		return nil
	})
}
