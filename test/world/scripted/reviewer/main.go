// Command reviewer is the scripted reviewer. Its argument is the folder that holds its script.
package main

import (
	"fmt"
	"os"

	"seconder/test/world/scripted"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: reviewer FOLDER")
		os.Exit(2)
	}
	code, err := scripted.Review(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "scripted reviewer:", err)
		code = 2
	}
	os.Exit(code)
}
