package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/benchdb/benchdb/cmd/benchdb/internal/config"
	"github.com/benchdb/benchdb/collect"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

func labelsFlag(flags *pflag.FlagSet, labels *schema.Labels, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok || key == "" {
			return errors.New("want KEY=VALUE")
		}
		if *labels == nil {
			*labels = schema.Labels{}
		}
		(*labels)[key] = value
		return nil
	})
}

// namesFlag takes repeats and lists. Since a stored name may hold a comma, a list also stands for itself.
func namesFlag(flags *pflag.FlagSet, names *[]string, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		*names = append(*names, text)
		if strings.Contains(text, ",") {
			*names = append(*names, seq.Map(strings.Split(text, ","), strings.TrimSpace)...)
		}
		return nil
	})
}

// timeFlag takes a time, or an age such as 36h or 7d. With endOfDay, a bare date takes in that whole day.
func timeFlag(flags *pflag.FlagSet, t *time.Time, name, usage string, endOfDay bool) {
	flags.Func(name, usage, func(text string) (err error) {
		days, inDays := strings.CutSuffix(text, "d")
		if n, err := strconv.Atoi(days); inDays && err == nil {
			text = strconv.Itoa(24*n) + "h"
		}
		if age, err := time.ParseDuration(text); err == nil {
			*t = time.Now().Add(-age)
			return nil
		}
		*t, err = textin.Time(text, "")
		if endOfDay && !strings.Contains(text, ":") && t.Equal(t.Truncate(24*time.Hour)) {
			*t = t.Add(24*time.Hour - time.Millisecond)
		}
		return err
	})
}

// parseFraction reads 0.05 or 5%.
func parseFraction(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	x, err := strconv.ParseFloat(number, 64)
	if percent {
		x /= 100
	}
	if err != nil || !(x >= 0) || !schema.Finite(x) {
		return 0, errors.New("want a fraction such as 0.05, or 5%")
	}
	return x, nil
}

// optionalFlag leaves its value nil unless it is given.
func optionalFlag[T any](flags *pflag.FlagSet, value **T, name, usage string, parse func(string) (T, error)) {
	flags.Func(name, usage, func(text string) error {
		v, err := parse(text)
		*value = &v
		return err
	})
}

func parseDuration(text string) (collect.Duration, error) {
	d, err := time.ParseDuration(text)
	return collect.Duration{Duration: d}, err
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// configFlag gives cmd --config, unless it has that.
func configFlag(cmd *cobra.Command) {
	if cmd.Flag("config") == nil {
		cmd.Flags().String("config", "", "take the configuration from this `file` (default "+config.DefaultPath+")")
	}
}

func loadConfig(cmd *cobra.Command) (*config.File, error) {
	if flag := cmd.Flag("config"); flag != nil {
		return config.Load(flag.Value.String())
	}
	return config.Load("")
}

func filterFlags(cmd *cobra.Command) *query.Filter {
	f, flags := &query.Filter{}, cmd.Flags()
	namesFlag(flags, &f.Benchmarks, "benchmark", "only benchmarks that match this `glob`")
	labelsFlag(flags, &f.Params, "param", "only problems with this param, as `K=V`")
	namesFlag(flags, &f.Impls, "impl", "only this impl `name`")
	flags.IntSliceVar(&f.Threads, "threads", nil, "only these thread `counts`")
	namesFlag(flags, &f.Backends, "backend", "only this backend `name`")
	namesFlag(flags, &f.Devices, "device", "only this device `name`")
	namesFlag(flags, &f.Metrics, "metric", "only this metric `name`")
	namesFlag(flags, &f.Machines, "machine", "only this machine `name`")
	namesFlag(flags, &f.Runs, "run", "only the run with this `id` or uid")
	namesFlag(flags, &f.Commits, "commit", "only runs of this `commit`")
	namesFlag(flags, &f.Branches, "branch", "only runs on this `branch`")
	labelsFlag(flags, &f.Tags, "tag", "only runs with this tag, as `K=V`")
	timeFlag(flags, &f.Since, "since", "only runs from this `time` on (UTC), or this age, such as 7d", false)
	timeFlag(flags, &f.Until, "until", "only runs up to this `time`, or through this date", true)
	return f
}

// machineFlags are those of a command that knows which commits it measures.
func machineFlags(cmd *cobra.Command) *collect.Options {
	s, flags := &collect.Options{}, cmd.Flags()
	flags.StringVar(&s.Machine, "machine", "", "the machine's `name` (default: made from its hardware)")
	labelsFlag(flags, &s.Tags, "tag", "tag the run, as `K=V`")
	return s
}

func stampFlags(cmd *cobra.Command) *collect.Options {
	s, flags := machineFlags(cmd), cmd.Flags()
	flags.StringVar(&s.Commit, "commit", "", "the `commit` that was measured")
	flags.StringVar(&s.Branch, "branch", "", "the `branch` that was measured")
	return s
}

func samplingFlags(cmd *cobra.Command, defaultBudget string) *collect.Sampling {
	o, flags := &collect.Sampling{}, cmd.Flags()
	optionalFlag(flags, &o.Warmup, "warmup", "warm up `N` times (default 5)", strconv.Atoi)
	optionalFlag(flags, &o.Samples, "samples", "take exactly `N` samples", strconv.Atoi)
	optionalFlag(flags, &o.MinSamples, "min-samples", "take at least `N` samples, if the budget allows (default 30)", strconv.Atoi)
	optionalFlag(flags, &o.MaxSamples, "max-samples", "take at most `N` samples (default 200)", strconv.Atoi)
	optionalFlag(flags, &o.CV, "cv", "stop at this coefficient of variation, a `fraction` (default 0.05)", parseFraction)
	optionalFlag(flags, &o.Precision, "precision", "stop instead when the median's interval is within this `fraction`", parseFraction)
	optionalFlag(flags, &o.Budget, "budget", "`time` for each impl on each problem (default "+defaultBudget+")", parseDuration)
	optionalFlag(flags, &o.Timeout, "timeout", "`time` for one sample (default 5m)", parseDuration)
	return o
}
