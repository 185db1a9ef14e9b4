package herdr

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func unavailable(t *testing.T, err error, cause, remedy string) {
	t.Helper()
	if got := fault.From(err); !errors.Is(err, port.ErrUnavailable) || !strings.Contains(got.Message, cause) || !strings.Contains(got.Hint, remedy) {
		t.Errorf("got %#v, want %q and %q", got, cause, remedy)
	}
}

func TestAStoppedServer(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		w.Stop()
		_, listErr := w.b.List(t.Context())
		_, createErr := w.b.Create(t.Context(), w.ref)
		status, probeErr := w.b.Probe(t.Context())
		for _, err := range []error{listErr, createErr, probeErr} {
			unavailable(t, err, "No herdr server is running at "+w.Socket, "'herdr'")
		}
		if status.Version == "" || status.Socket != w.Socket {
			t.Errorf("Probe learnt %+v", status)
		}
	})
}

func TestAHungServer(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		ok(t, syscall.Kill(w.PID(), syscall.SIGSTOP))
		_, listErr := w.b.List(t.Context())
		_, probeErr := w.b.Probe(t.Context())
		unavailable(t, listErr, w.Socket+" does not answer", "Restart")
		unavailable(t, probeErr, w.Socket+" does not answer", "Restart")
	})
}

func TestASlowCallToALiveServerIsNotHung(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		script := w.Write("pingAfter", "#!/bin/sh\nsleep 2.5\nexec "+w.b.client.program()+` "$@"`+"\n")
		_, err := with(w.Env, "HERDR_BIN_PATH="+script).List(t.Context())
		ok(t, err)
	})
}

func TestAnotherVersion(t *testing.T) {
	home := testenv.NewHome(t)
	for _, test := range []struct{ script, cause string }{
		{`echo '{"result":{"snapshot":{"protocol":16}}}'`, "protocol 16"},
		{`echo 'unknown command: api' >&2; exit 2`, "does not understand 'api snapshot'"},
		{`echo '{"error":{"code":"protocol_mismatch","message":"client protocol 20 is older; upgrade"}}' >&2; exit 1`, "protocol 20 is older"},
	} {
		_, err := with(home.Env, "HERDR_BIN_PATH="+home.Write("herdr", "#!/bin/sh\n"+test.script+"\n")).List(t.Context())
		unavailable(t, err, test.cause, "herdr update")
	}
}

func TestAnAbsentHerdr(t *testing.T) {
	home := testenv.NewHome(t)
	t.Setenv("PATH", home.Dir)
	b := with(home.Env, "HERDR_BIN_PATH="+home.Dir+"/deleted")
	_, err := b.List(t.Context())
	unavailable(t, err, "not installed", "Install herdr")

	home.Write("herdr", "#!/bin/sh\necho '{\"result\":{\"snapshot\":{\"protocol\":22,\"new\":1}}}'\n")
	_, err = b.List(t.Context())
	ok(t, err)
}
