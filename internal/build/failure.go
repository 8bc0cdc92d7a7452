package build

import (
	"errors"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/msg"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// ClosedPipe is the exit status with which LLVM's tools quietly end when nobody reads them.
const ClosedPipe = 74

// crashed is clang's exit status after a signal has ended a job.
const crashed = 254

func exitStatus(err error) int {
	switch exit := (*jobs.ExitError)(nil); {
	case !errors.As(err, &exit):
	case exit.Signal == 0:
		return exit.Code
	case exit.Signal == syscall.SIGPIPE:
		return ClosedPipe
	default:
		return crashed
	}
	return 1
}

// describeFailure words a job's end as clang does. The frontend has said enough itself.
func describeFailure(c *driver.Compilation, job *jobs.Job, err error) []byte {
	var list []diag.Diagnostic
	exit := (*jobs.ExitError)(nil)
	switch {
	case exitStatus(err) == ClosedPipe:
	case !errors.As(err, &exit):
		list = append(list, msg.CannotExecute.With(describeStart(err)), msg.CommandFailed.With(job.Name, "1"))
	case exit.Signal != 0:
		list = append(list, msg.CannotExecute.With(capitalised(exit.Signal.String())), msg.CommandSignalled.With(job.Name))
	case exit.Code != 1 || job.Tool != jobs.Compiler && job.Tool != jobs.IntegratedAssembler:
		list = append(list, msg.CommandFailed.With(job.Name, strconv.Itoa(exit.Code)))
	}
	var text []byte
	for _, d := range list {
		text = append(text, c.Render(d)...)
	}
	return text
}

func describeStart(err error) string {
	var failed *fs.PathError
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "posix_spawn failed: " + machine.Describe(syscall.ENOENT)
	case errors.As(err, &failed) && failed.Op == "fork/exec":
		return "posix_spawn failed: " + machine.Describe(err)
	}
	return err.Error()
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
