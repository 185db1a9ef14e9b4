package hosting

import "testing"

func TestReachOfWorkflow(t *testing.T) {
	for text, want := range map[string]reach{
		"on: [push, pull_request]": allPulls,
		"\"on\":\r\n  pull_request:\r\n    branches: [main]\r\njobs:\r\n  paths: x": allPulls,
		"on:\n- pull_request\n# paths: none":                                        allPulls,
		"on:\n  pull_request:\n    types: [opened, synchronize]":                    allPulls,
		"on:\n  pull_request:\n    types: [closed]":                                 somePulls,
		"on:\n  pull_request:\n    paths-ignore: [docs]":                            somePulls,
		"on:\n  push:\njobs:\n  tags: x":                                            somePulls,
		"on:\n  push:\n    tags: [v*]\n  # pull_request:":                           noPulls,
		"on: pull_request_target\njobs:\n  a:\n    if: pull_request":                noPulls,
	} {
		if got := reachOfWorkflow(text); got != want {
			t.Errorf("%q gives %d, want %d", text, got, want)
		}
	}
}
