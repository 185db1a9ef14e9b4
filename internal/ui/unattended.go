package ui

import "io"

// Unattended is a console that nobody reads or answers.
func Unattended() *Console { return &Console{Out: io.Discard, Err: io.Discard, JSON: true} }
