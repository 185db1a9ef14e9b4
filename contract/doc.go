// Package contract is the suite that says what each operation of package port
// must do. Its tests run on tmux, on herdr, and on a stand-in for herdr. To hold
// a new adapter to it, add that to subjects in suite_test.go.
package contract
