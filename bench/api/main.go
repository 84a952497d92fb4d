// Command api does the benchmark's job through the imageops package alone, with reprint's flags.
// It prints the CPU seconds that the job took, without the program's start.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/imageops"
)

type job struct {
	from, to  string
	names     []string
	versions  []imageops.Version
	processor *imageops.Processor
}

func main() {
	var j job
	flag.StringVar(&j.from, "from", "", "folder of originals")
	flag.StringVar(&j.to, "to", "", "folder for versions")
	flag.Func("size", "NAME=SPEC[,option=value...]", j.addSize)
	profile := flag.String("cpuprofile", "", "write a CPU profile to this file")
	flag.Parse()
	start := cpuTime()
	if err := profiled(*profile, j.run); err != nil {
		log.Fatal(err)
	}
	fmt.Println((cpuTime() - start).Seconds())
}

func (j *job) addSize(text string) error {
	name, spec, _ := strings.Cut(text, "=")
	var v imageops.Version
	for option := range strings.SplitSeq("resize="+spec, ",") {
		key, value, _ := strings.Cut(option, "=")
		if err := set(&v, key, value); err != nil {
			return err
		}
	}
	j.names, j.versions = append(j.names, name), append(j.versions, v)
	return nil
}

func set(v *imageops.Version, option, value string) error {
	if option != "watermark.image" {
		return v.Set(option, value)
	}
	picture, err := os.ReadFile(value)
	if err != nil {
		return err
	}
	return v.SetWatermark(picture)
}

func (j *job) run() error {
	files, err := os.ReadDir(j.from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(j.to, 0o750); err != nil {
		return err
	}
	j.processor = imageops.NewProcessor(imageops.Limits{})
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		group.Go(func() error { return j.makeVersions(ctx, file.Name()) })
	}
	return group.Wait()
}

func (j *job) makeVersions(ctx context.Context, name string) error {
	data, err := os.ReadFile(filepath.Join(j.from, name))
	if err != nil {
		return err
	}
	outputs, err := j.processor.Process(ctx, data, j.versions)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	for i, out := range outputs {
		if err := os.WriteFile(filepath.Join(j.to, j.names[i]+"_"+stem+out.Format.Ext()), out.Data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return work()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
