// Package agents tests iw against the real coding agents, with a
// scripted model. Its tests have the build tag agents: see 'make test-agents'.
package agents
