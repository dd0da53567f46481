package worker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/benchdb/benchdb/internal/checksum"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/schema"
)

// Backend is what a worker written in Go serves.
type Backend interface {
	// Offer is told the names of the ops that there are besides the built-in ones.
	Offer(ctx context.Context, otherOps []string) (Offer, error)
	Open(device int) (Opened, error)
	Prepare(impl string, settings schema.Labels, p *kernels.Problem) (kernels.Instance, error)
}

// Serve answers requests in version 2 until in ends. All calls of b come from the caller's goroutine.
func Serve(ctx context.Context, b Backend, in io.Reader, out io.Writer) error {
	s := server{backend: b, in: bufio.NewReader(in), instances: map[string]kernels.Instance{}}
	for {
		line, err := s.in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		var req request
		if err = errors.Join(err, json.Unmarshal(line, &req)); err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		rep, err := s.answer(ctx, req)
		if skip, ok := errors.AsType[kernels.SkipError](err); ok {
			rep = reply{Skipped: skip.Reason}
		} else if err != nil {
			rep = reply{Error: err.Error()}
		}
		rep.ID, rep.Tensors = req.ID, kernels.Layouts(rep.payload)
		if err := cmp.Or(json.NewEncoder(out).Encode(rep), writeTensors(out, rep.payload)); err != nil {
			return err
		}
	}
}

type server struct {
	backend   Backend
	in        *bufio.Reader
	problem   *kernels.Problem
	checksum  uint64 // of its inputs, as they came
	instances map[string]kernels.Instance
}

func (s *server) answer(ctx context.Context, req request) (rep reply, err error) {
	key := req.Impl + req.Settings.JSON()
	instance := s.instances[key]
	switch {
	case req.Call == callHello && req.Newest < version2:
		err = errors.New("this worker is of a later release than the benchdb that started it; install both from one")
	case req.Call == callHello:
		rep.Protocol = version2
		rep.Offer, err = s.backend.Offer(ctx, req.Ops)
	case req.Call == callOpen && req.Device != nil:
		rep.Opened, err = s.backend.Open(*req.Device)
	case req.Call == callLoad:
		err = s.load(req)
	case req.Call == callUpdate && s.problem != nil:
		err = s.readInputs()
		for _, instance := range s.instances {
			err = cmp.Or(err, instance.Refresh(ctx, !req.KeepOutputs))
		}
	case req.Call == callUnload:
		for _, instance := range s.instances {
			instance.Close()
		}
		clear(s.instances)
		s.problem = nil
	case req.Call == callPrepare && s.problem != nil:
		if instance, err = s.backend.Prepare(req.Impl, req.Settings, s.problem); err == nil {
			s.instances[key] = instance
		}
	case req.Call == callRun && instance != nil:
		var r kernels.Reading
		r, err = instance.Run(ctx, req.Metric, req.Iterations)
		rep = reply{ElapsedNS: float64(r.Elapsed), Joules: r.Joules, Throttled: r.Flags&schema.Throttled != 0, Details: r.Details}
	case req.Call == callOutput && instance != nil:
		rep.payload, err = instance.Outputs(ctx)
		if errors.Is(err, kernels.ErrWroteInputs) || err == nil && checksum.Of(s.problem.Inputs) != s.checksum {
			rep.WroteInputs, err = true, nil
		}
	default:
		err = fmt.Errorf("call %q is unknown or out of order", req.Call)
	}
	return rep, err
}

func (s *server) load(req request) error {
	inputs, err := newTensors(req.Tensors)
	if err != nil {
		return err
	}
	op, err := kernels.FindOp(req.Op)
	if err != nil || req.Shape == nil { // a user's own, whatever its name
		op = &kernels.Op{Name: req.Op}
	}
	s.problem = &kernels.Problem{
		Case:   kernels.Case{Op: op, Shape: req.Shape, Params: req.Params, DType: req.DType},
		Spec:   kernels.Spec{Outputs: req.Outputs, Sizes: req.Sizes},
		Inputs: inputs,
	}
	return s.readInputs()
}

func (s *server) readInputs() error {
	err := readTensors(s.in, s.problem.Inputs)
	s.checksum = checksum.Of(s.problem.Inputs)
	return err
}
