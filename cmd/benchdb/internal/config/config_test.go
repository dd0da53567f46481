package config

import "testing"

func TestHasKernels_CountsAUsersOwnBesideCommands(t *testing.T) {
	var commands Named
	commands.Lines = []string{"make"}
	if commands.HasKernels() {
		t.Error("commands alone have kernels")
	}
	for _, flags := range []Named{{Kernels: []string{"my.c"}}, {Workers: []string{"./worker"}}, {Ops: []string{"add"}}} {
		if !commands.With(flags).HasKernels() {
			t.Errorf("the kernels of %+v would not be timed", flags)
		}
	}
}
