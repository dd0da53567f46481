package kernels

import (
	"slices"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/misuse"
)

// mostInRange is far more cases than a run has time for.
const mostInRange = 10_000

// ExpandRange returns the sizes that FROM..TO stands for, each twice the last; or with :STEP, each that much more.
// Both ends are among them. Any other text stands for itself.
func ExpandRange(text string) ([]string, error) {
	span, stepText, hasStep := strings.Cut(text, ":")
	fromText, toText, isRange := strings.Cut(span, "..")
	if !isRange {
		return []string{text}, nil
	}
	if !hasStep {
		stepText = "1"
	}
	from, to, step := parseSize(fromText), parseSize(toText), parseSize(stepText)
	if from == 0 || step == 0 || from > to {
		return nil, misuse.Errorf("bad range %q: want FROM..TO or FROM..TO:STEP in whole numbers, such as 256..4096", text)
	}
	var sizes []string
	for n := from; n < to; n += step {
		sizes = append(sizes, strconv.Itoa(n))
		if len(sizes) >= mostInRange {
			return nil, misuse.Errorf("the range %q has over %d sizes", text, mostInRange)
		}
		if !hasStep {
			step = n
		}
	}
	return append(sizes, strconv.Itoa(to)), nil
}

// parseSize reads one axis of a shape. It returns 0 for anything else.
func parseSize(text string) int {
	shape, err := ParseShape(text)
	if err != nil || len(shape) != 1 {
		return 0
	}
	return shape[0]
}

// expandShapes spells out the shapes that have a range for an axis. Axes with the same
// range move together, as in 64..256x64..256, and other ranges are crossed.
func expandShapes(texts []string) (shapes []string, err error) {
	for _, text := range texts {
		axes := splitAxes(text)
		expanded := [][]string{axes}
		for i, axis := range axes {
			if slices.Index(axes, axis) < i {
				continue
			}
			sizes, err := ExpandRange(axis)
			if err != nil {
				return nil, err
			}
			if len(expanded)*len(sizes) > mostInRange {
				return nil, misuse.Errorf("%q stands for over %d shapes", text, mostInRange)
			}
			expanded = replaceAxes(expanded, axis, sizes)
		}
		for _, shape := range expanded {
			shapes = append(shapes, strings.Join(shape, "x"))
		}
	}
	return shapes, nil
}

// replaceAxes returns each shape with each size in the place of every axis that is spelled so.
func replaceAxes(shapes [][]string, spelled string, sizes []string) (replaced [][]string) {
	for _, shape := range shapes {
		for _, size := range sizes {
			next := slices.Clone(shape)
			for i := range next {
				if next[i] == spelled {
					next[i] = size
				}
			}
			replaced = append(replaced, next)
		}
	}
	return replaced
}
