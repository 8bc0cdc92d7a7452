package targets

import (
	"testing"

	"github.com/gdriver/gdriver/internal/dev/agreement"
)

func TestWritten(t *testing.T) { agreement.WrittenTargets.Check(t) }

func TestMixes(t *testing.T) { agreement.TargetMixes.Check(t) }

func TestSweeps(t *testing.T) { agreement.TargetSweeps.Check(t) }

func TestOlderReleases(t *testing.T) { agreement.OlderTargets.Check(t) }
