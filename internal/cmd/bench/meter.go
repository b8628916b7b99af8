package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Terraform runs this program as its provider. It finds in these variables the real provider to
// run, and the file in which to record what that used.
const (
	meteredBinary = "BENCH_METERED_BINARY"
	meterFile     = "BENCH_METER_FILE"
)

func meter(binary string) (exitCode int) {
	cmd := exec.CommandContext(context.Background(), binary)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	state := cmd.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	file, err := os.OpenFile(os.Getenv(meterFile), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = fmt.Fprintln(file, int64(state.UserTime()+state.SystemTime()), peak)
	}
	if err != nil {
		log.Fatal(err)
	}
	return state.ExitCode()
}

// readMeter returns the total CPU time and the highest peak memory, in bytes, of the provider
// processes that one Terraform command ran.
func readMeter(path string) (cpu time.Duration, memory int64, err error) {
	records, err := os.ReadFile(path)
	if err != nil {
		return 0, 0, err
	}
	for record := range strings.Lines(string(records)) {
		var used, peak int64
		if _, err := fmt.Sscan(record, &used, &peak); err != nil {
			return 0, 0, err
		}
		cpu, memory = cpu+time.Duration(used), max(memory, peak)
	}
	return cpu, memory, nil
}
