package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/benchdb/benchdb/internal/seq"
)

// Accuracy is how outputs compare with the reference.
type Accuracy struct {
	MaxError  float64 // the largest relative error; NaN if there is no telling
	Tolerance float64 // the largest that was allowed
	Checked   float64 // the share of elements compared one by one
	Fault     string  // why an output is wrong; empty if all are right
}

// knowledge is what the reference has said of one draw. All but the answers are asked for only when an impl disagrees.
type knowledge struct {
	answers []answer
	sizes   []float64
	// wide are the answers to the inputs in F64, and nudged those to inputs that are a few roundings off.
	wide, nudged opinion
}

// opinion is a further set of answers; none if the reference could not give them.
type opinion struct {
	asked   bool
	answers []answer
}

// typicalSizes has the largest that each output has been seen to have on ordinary inputs.
type typicalSizes struct {
	ofOutput []float64
	surveyed bool
}

func (t *typicalSizes) add(sizes []float64) {
	if t.ofOutput == nil {
		t.ofOutput = make([]float64, len(sizes))
	}
	for i, size := range seq.First(sizes, len(t.ofOutput)) {
		t.ofOutput[i] = max(t.ofOutput[i], size)
	}
}

// of returns an output's typical size, or 0 if there have only been hard inputs.
func (t *typicalSizes) of(output int) float64 {
	if output >= len(t.ofOutput) {
		return 0
	}
	return t.ofOutput[output]
}

// IsChecked reports whether p has outputs, and so a reference.
func (p *Problem) IsChecked() bool { return p.Op.IsBuiltin() || p.Op.Reference != nil }

// ComputeReference does so for the inputs as they are, unless it has already. It keeps
// nothing unless it gets to its end, since a user's Reference may panic.
func (p *Problem) ComputeReference(ctx context.Context) error {
	if p.known.answers != nil || !p.IsChecked() {
		return nil
	}
	answers, err := p.answersTo(ctx, p.Inputs)
	switch {
	case err != nil:
	case !slices.ContainsFunc(answers, answer.hasFinite):
		err = errors.New("it gives no finite value, so any impl would pass")
	case p.Spec.Outputs != nil && len(answers) != len(p.Spec.Outputs):
		err = fmt.Errorf("it gives %d outputs, want %d", len(answers), len(p.Spec.Outputs))
	}
	if err != nil {
		return fmt.Errorf("the reference: %w", err)
	}
	p.known = knowledge{answers: answers, sizes: seq.Map(answers, answer.size)}
	if p.draw.Hard == "" {
		p.typical.add(p.known.sizes)
	}
	return nil
}

func (p *Problem) answersTo(ctx context.Context, inputs []Tensor) ([]answer, error) {
	if p.Op.IsBuiltin() {
		return []answer{p.Op.builtin.answer(p, inputs, p.draw.Seed)}, nil
	}
	outputs, err := p.Op.Reference(ctx, p.Case, inputs)
	return seq.Map(outputs, wholeAnswer), err
}

// Check compares outputs with the reference. Its error is the reference's own.
//
// Before it calls them wrong it rules out three ways in which rounding alone could have done it.
// Each costs more of the reference, and so is tried only then.
func (p *Problem) Check(ctx context.Context, outputs []Tensor) (Accuracy, error) {
	if err := p.ComputeReference(ctx); err != nil {
		return Accuracy{}, err
	}
	if len(outputs) != len(p.known.answers) {
		return Accuracy{MaxError: math.NaN(), Fault: fmt.Sprintf("it gives %d outputs, want %d", len(outputs), len(p.known.answers))}, nil
	}
	all := Accuracy{Checked: 1}
	for i, got := range outputs {
		a := p.checkOutput(ctx, i, got)
		if a.Fault != "" && len(outputs) > 1 {
			a.Fault = fmt.Sprintf("output %d: %s", i+1, a.Fault)
		}
		all = Accuracy{max(all.MaxError, a.MaxError), max(all.Tolerance, a.Tolerance), min(all.Checked, a.Checked), cmp.Or(all.Fault, a.Fault)}
	}
	return all, nil
}

func (p *Problem) checkOutput(ctx context.Context, i int, got Tensor) Accuracy {
	want := p.known.answers[i]
	a := want.compare(got, p.bounds(i))
	if a.Fault != "" && p.survey(ctx, want) {
		a = want.compare(got, p.bounds(i))
	}
	if a.Fault == "" {
		return a
	}
	// A reference in the inputs' own type rounds too, and the impl may be the nearer to the truth.
	if !p.Op.IsBuiltin() && want.DType != F64 {
		if wide := p.ask(ctx, &p.known.wide, widened); wide != nil {
			if second := wide[i].compare(got, p.bounds(i)); second.Fault == "" {
				return second
			}
		}
	}
	if p.draw.Hard != "" {
		return want.compare(got, p.conditionedBounds(ctx, i))
	}
	return a
}

// hardTolerance is the least on hard inputs. They magnify rounding, and are there to find gross faults.
const hardTolerance = 1e-2

// bounds returns those of an output. Its default tolerance is that of the coarsest floating type among it and the inputs.
func (p *Problem) bounds(i int) bounds {
	own := precisions[p.Spec.Outputs[i].DType]
	tolerance := own.tolerance
	for _, in := range p.Inputs {
		if tolerance > 0 {
			tolerance = max(tolerance, precisions[in.DType].tolerance)
		}
	}
	b := bounds{
		tolerance: cmp.Or(p.givenTolerance(i), tolerance),
		magnitude: cmp.Or(p.Spec.Magnitude, max(p.typical.of(i), own.smallest), 1),
		largest:   cmp.Or(own.largest, math.MaxFloat64),
	}
	if p.draw.Hard != "" {
		b.magnitude, b.lenient = max(b.magnitude, p.known.sizes[i]), true
		if b.tolerance > 0 {
			b.tolerance = max(b.tolerance, hardTolerance)
		}
	}
	return b
}

// givenTolerance returns the one that an output's case or op has set, or 0.
func (p *Problem) givenTolerance(i int) float64 {
	listed := 0.0
	if i < len(p.Spec.Tolerances) {
		listed = p.Spec.Tolerances[i]
	}
	isFloat := func(out Layout) bool { return out.DType.isFloat() }
	if !isFloat(p.Spec.Outputs[i]) && slices.ContainsFunc(p.Spec.Outputs, isFloat) {
		return listed
	}
	return cmp.Or(p.Tolerance, listed, p.Spec.Tolerance)
}

// survey learns the typical size of an output that is too short to show it, such as a sum that
// happens to be near zero. It reports whether it did so now.
func (p *Problem) survey(ctx context.Context, want answer) bool {
	const enoughElements, draws = 64, 8
	if p.typical.surveyed || p.Spec.Magnitude > 0 || want.elements() >= enoughElements {
		return false
	}
	p.typical.surveyed = true
	for range draws {
		if inputs, _, err := p.newInputs(ctx, rand.Uint64()); err == nil {
			answers, _ := p.answersTo(ctx, inputs) // one that fails tells nothing
			p.typical.add(seq.Map(answers, answer.size))
		}
	}
	return true
}

// conditionedBounds widens an output's bounds by how far a few roundings of the inputs move it, since no impl can do better.
func (p *Problem) conditionedBounds(ctx context.Context, i int) bounds {
	const (
		margin        = 8   // an honest impl rounds several times, and one nudge may move the output less than another
		widestTelling = 0.5 // past this, the values say nothing, and need only be finite
	)
	b := p.bounds(i)
	others := p.ask(ctx, &p.known.nudged, nudged)
	if others == nil {
		return b
	}
	allowed := margin * p.known.answers[i].distance(others[i], b)
	movesAnIndex := b.tolerance == 0 && allowed > 0 // one index is no nearer than another
	if movesAnIndex || !(allowed <= widestTelling) {
		allowed = math.MaxFloat64
	}
	b.tolerance = max(b.tolerance, allowed)
	return b
}

// ask returns the answers to the inputs with each floating one changed, or nil. It asks once for each draw.
func (p *Problem) ask(ctx context.Context, o *opinion, change func(Tensor) Tensor) []answer {
	if o.asked {
		return o.answers
	}
	o.asked = true
	inputs := slices.Clone(p.Inputs)
	for i, t := range inputs {
		if t.DType.isFloat() {
			inputs[i] = change(t)
		}
	}
	if answers, err := p.answersTo(ctx, inputs); err == nil && len(answers) == len(p.known.answers) {
		o.answers = answers
	}
	return o.answers
}

func widened(t Tensor) Tensor { return t.as(F64) }

// nudged moves each element up or down by the least that is sure to change it.
func nudged(t Tensor) Tensor {
	moved := Tensor{t.Layout, slices.Clone(t.Data)}
	step := 2 * precisions[t.DType].rounding
	moved.update(func(x float64) float64 { return x * (1 + math.Copysign(step, rand.Float64()-0.5)) })
	return moved
}
