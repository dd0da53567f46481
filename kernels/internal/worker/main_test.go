package worker_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchdb/benchdb/internal/test/kernelstest"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/internal/worker"
)

// The test binary is a worker when its first argument is one of these roles.
// The second is a folder, where the worker logs to logFile.
const (
	roleServe      = "serve"       // Serve, on a backend that logs its calls
	roleServeStdio = "serve-stdio" // the same through ServeStdio
	roleRecite     = "recite"      // prints scriptFile whatever it is asked, and logs its input

	logFile    = "log"
	scriptFile = "script"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || !slices.Contains([]string{roleServe, roleServeStdio, roleRecite}, os.Args[1]) {
		os.Exit(m.Run())
	}
	if err := play(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func play(role, dir string) error {
	log, err := os.OpenFile(filepath.Join(dir, logFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	switch role {
	case roleServe:
		return worker.Serve(context.Background(), backend{log}, os.Stdin, os.Stdout)
	case roleServeStdio:
		return worker.ServeStdio(context.Background(), backend{log})
	}
	script, err := os.ReadFile(filepath.Join(dir, scriptFile))
	if err != nil {
		return err
	}
	_, printErr := os.Stdout.Write(script)
	_, logErr := io.Copy(log, os.Stdin)
	return errors.Join(printErr, logErr)
}

// child is the test binary as a worker.
type child struct{ role, dir string }

func newChild(t *testing.T, role string) child {
	// Under the race detector, each child would otherwise linger for a second.
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return child{role: role, dir: t.TempDir()}
}

func newReciter(t *testing.T, script string) child {
	t.Helper()
	c := newChild(t, roleRecite)
	if err := os.WriteFile(filepath.Join(c.dir, scriptFile), []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	return c
}

// start returns a client that is closed with the test.
func (c child) start(t *testing.T) (*worker.Client, error) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	client, err := worker.Start(patient(t), []string{self, c.role, c.dir}, nil)
	t.Cleanup(client.Close)
	return client, err
}

func (c child) mustOpen(t *testing.T, device int) (*worker.Client, []kernels.Impl) {
	t.Helper()
	client, err := c.start(t)
	if err != nil {
		t.Fatalf("Start(): %v", err)
	}
	impls, err := client.Open(patient(t), device)
	if err != nil {
		t.Fatalf("Open(%d): %v", device, err)
	}
	return client, impls
}

// takeLog returns what was logged since it was last called.
func (c child) takeLog(t *testing.T) string {
	t.Helper()
	path := filepath.Join(c.dir, logFile)
	log, err := os.ReadFile(path)
	if err = errors.Join(err, os.Truncate(path, 0)); err != nil {
		t.Fatal(err)
	}
	return string(log)
}

func (c child) checkCalls(t *testing.T, want ...string) {
	t.Helper()
	if got := strings.Split(strings.TrimSpace(c.takeLog(t)), "\n"); !slices.Equal(got, want) {
		t.Errorf("the backend's calls = %q, want %q", got, want)
	}
}

// patient returns a context that turns a hang into a failure.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// addition returns the problem of adding two arrays of n elements.
func addition(t *testing.T, n int) *kernels.Problem {
	t.Helper()
	op, err := kernels.FindOp("add")
	if err != nil {
		t.Fatal(err)
	}
	return kernelstest.Problem(t, kernels.Case{Op: op, Shape: kernels.Shape{n}})
}

func mustPrepare(t *testing.T, impl kernels.Impl, p *kernels.Problem) kernels.Instance {
	t.Helper()
	instance, err := impl.Prepare(patient(t), p)
	if err != nil {
		t.Fatalf("Prepare(%s, %s): %v", impl.Name, p.Case, err)
	}
	return instance
}

func checkError(t *testing.T, call string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s = %v, want an error with %q", call, err, want)
	}
}
