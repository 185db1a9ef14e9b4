package proc

import (
	"testing"

	"github.com/creack/pty"
)

func TestATerminalThatStaysAttachedIsSeenToHangUp(t *testing.T) {
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer slave.Close()
	if !connected(slave.Name(), false) || connected("", false) {
		t.Error("an open terminal counts as hung up, or none as connected")
	}
	master.Close()
	if connected(slave.Name(), false) {
		t.Error("it counts as connected without its other end")
	}
}
