package formats

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Find turns the paths that a user gave into inputs, searching folders.
func Find(paths []string) ([]Input, error) {
	var inputs []Input
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			inputs = append(inputs, Input{Path: path})
			continue
		}
		found, err := search(path + string(filepath.Separator)) // the slash follows a link
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: %w: the folder holds no files", path, ErrNoResults)
		}
		inputs = append(inputs, found...)
	}
	return inputs, nil
}

func search(root string) ([]Input, error) {
	samples, err := criterionSamples(root)
	if err != nil {
		return nil, err
	}
	var inputs []Input
	if len(samples) > 0 {
		inputs = append(inputs, Input{Path: filepath.Clean(root), criterion: samples})
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		has := func(file string) bool {
			_, err := os.Stat(filepath.Join(path, file))
			return err == nil
		}
		hidden := path != root && strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".benchmarks"
		switch {
		case entry.IsDir() && (hidden || has("new/sample.json") || has("tukey.json") || strings.HasSuffix(path, "-bin") || samples != nil && entry.Name() == "report"):
			return fs.SkipDir
		case !entry.IsDir() && !hidden && parquetTable(path) != resultsTable: // those are read with their runs
			inputs = append(inputs, Input{Path: path, Found: true})
		}
		return nil
	})
	return inputs, err
}
