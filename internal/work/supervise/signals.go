package supervise

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/iterative-works/iw/internal/run"
)

// catchSignals keeps a process that wraps an agent alive to tidy up after it.
func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT)
	return signals
}

// waitForwardingSignals waits for child, and passes it the signals that ask for an end. SIGQUIT
// is not one, since the terminal has sent that to the child too.
func waitForwardingSignals(child *run.Process, signals <-chan os.Signal) (code int, signalled bool) {
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case sig := <-signals:
			if sig != syscall.SIGQUIT {
				signalled = true
				_ = child.Signal(sig) // it may have ended already
			}
		case err := <-ended:
			return run.ExitCode(err), signalled || len(signals) > 0
		}
	}
}
