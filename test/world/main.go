package world

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"testing"
)

const (
	stageVar   = "SECONDER_TEST_STAGE"
	scratchVar = "SECONDER_TEST_SCRATCH"

	// The orphan inherits two pipes. It writes its exit code to one; the other ends when go test's own child does.
	resultFD, lifelineFD = 3, 4
)

// Main runs a package's tests in a process that has no ancestors, so that a test's person is one
// even when an agent ran go test. Call it from TestMain in each package that makes a World.
func Main(m *testing.M) {
	var code int
	var err error
	switch os.Getenv(stageVar) {
	case "":
		// Each of these packages builds the program first, which a short run has no time for.
		flag.Parse()
		if testing.Short() {
			fmt.Println("skipped by -short, since these tests drive the built binary")
			return
		}
		code, err = superviseOrphan()
	case "parent":
		err = again("orphan", os.NewFile(resultFD, "result"), os.NewFile(lifelineFD, "lifeline")).Start()
	case "orphan":
		err = runAsOrphan(m)
	default: // a test started its own binary, as fuzzing does
		code = m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "run the tests as an orphan:", err)
		code = 2
	}
	os.Exit(code)
}

func again(stage string, pipes ...*os.File) *exec.Cmd {
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Env = append(os.Environ(), stageVar+"="+stage)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdout, os.Stderr, pipes
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func superviseOrphan() (int, error) {
	scratch, err := os.MkdirTemp("", "seconder-test-")
	if err != nil {
		return 0, err
	}
	defer removeAll(scratch)
	result, resultEnd, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	lifelineEnd, lifeline, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer lifeline.Close()

	parent := again("parent", resultEnd, lifelineEnd)
	parent.Env = append(parent.Env, scratchVar+"="+scratch)
	if err := parent.Run(); err != nil {
		return 0, err
	}
	resultEnd.Close()
	// Only now that its parent has gone may the orphan begin.
	if _, err := lifeline.WriteString("."); err != nil {
		return 0, err
	}
	code, err := io.ReadAll(result)
	if err != nil || len(code) != 1 {
		return 2, err // The orphan crashed, and has said why.
	}
	return int(code[0]), nil
}

func runAsOrphan(m *testing.M) error {
	syscall.CloseOnExec(resultFD)
	syscall.CloseOnExec(lifelineFD)
	result, lifeline := os.NewFile(resultFD, "result"), os.NewFile(lifelineFD, "lifeline")
	if _, err := lifeline.Read(make([]byte, 1)); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		removeAll(os.Getenv(scratchVar))
		os.Exit(2)
	}()
	if err := os.Setenv(stageVar, "running"); err != nil {
		return err
	}
	// Many tests wait on a lease or a process, so one for each core would leave the cores idle. -parallel overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0))); err != nil {
		return err
	}
	_, err := result.Write([]byte{byte(m.Run() & 0xff)})
	return err
}
