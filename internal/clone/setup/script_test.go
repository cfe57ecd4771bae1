package setup

import (
	"os"
	"testing"
)

func TestTheReleasedScriptIsSoundUnlessEdited(t *testing.T) {
	released, err := os.ReadFile("testdata/hook-0.1.0.sh")
	if err != nil {
		t.Fatal(err)
	}
	const program = "/bin/seconder"
	script := "#!/bin/sh\n# Written by seconder init, which undoes any edit. seconder uninstall removes it.\n" +
		"hook=pre-push role=gate stdin=true\nprogram='/bin/seconder'\n" + string(released)
	prePush, commitMsg := hooks()[0], hooks()[1]
	if !prePush.isSound(script, program) {
		t.Error("the released script is taken for an edited one")
	}
	if prePush.isSound(script+"exit 0\n", program) {
		t.Error("an edited script is taken for the released one")
	}
	if commitMsg.isSound(script, program) {
		t.Error("the script of another hook is taken for this one")
	}
}
