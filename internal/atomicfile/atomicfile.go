// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/uuid"
)

// Write fills a hidden file beside path, and then renames it. What is not a
// plain file, such as /dev/stdout, is written directly.
func Write(path string, fill func(io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(path), "."+uuid.NewString()+".tmp")
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		temp = path
	}
	f, err := os.Create(temp)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failed.Err)
	}
	w := bufio.NewWriterSize(f, 1<<16)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if temp == path {
		return errors.Join(err, f.Close())
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}
