package model

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The project that a history works on has three Go files of three functions each, a migration, a guarded
// file, a binary one and the policy. Its text is real to git and to the gate. The model needs no diff of its own,
// because each edit is made at a spot, whose lines it knows.

// nature says what the lines at a spot can tell about the work that they came from.
type nature int

const (
	// A statement is one distinctive line, which is typed at no other spot.
	statement nature = iota
	// Boilerplate is an import or an error check, which any work may have.
	boilerplate
	// A name is the path of a Go file.
	name
	// The rules do not say how much the rest tells: a header comment, the policy's mode, a binary file.
	unclear
)

// spot is a position in a file, at which lines can be added, replaced and removed.
type spot struct {
	nature nature
	// file is the path at the start, and function is what the spot is in. Spots in different functions are at least eight lines apart.
	file, function string
	// row counts the function's spots. Rows 0 and 1 touch, row 2 is their error check, and row 3 is a few lines below.
	row int
	// above is the text between the spot before and this one, which nobody edits.
	above string
	// first is what the spot holds at the start.
	first string
}

const (
	policyFile, guardedFile, binaryFile, migrationFile = ".seconder.yml", "keys/list.txt", "blob.bin", "db/migrate.sql"

	loosePolicy, brokenPolicy = "mode: off\n", "mode: none\n"
	errorCheck                = "\tif err != nil {\n\t\treturn err\n\t}\n"

	checkRow, lowerRow = 2, 3
	spotCount          = 3*(3+3*4) + 4
)

var (
	goFiles   = []string{"pay.go", "cart.go", "ship.go"}
	functions = [][]string{{"Charge", "Refund", "Settle"}, {"AddItem", "Discount", "Checkout"}, {"Pack", "Dispatch", "Recall"}}
	imports   = []string{"", "\t\"fmt\"\n", "\t\"os\"\n"}
	spots     = layOut()
)

func layOut() []spot {
	var all []spot
	random := rand.New(rand.NewPCG(0, 0))
	for i, file := range goFiles {
		all = append(all,
			spot{nature: name, file: file, function: "name", first: file},
			spot{nature: boilerplate, file: file, function: "imports", above: "package shop\n\nimport (\n\t\"context\"\n"},
			spot{nature: unclear, file: file, function: "header", above: fmt.Sprintf(header, file)})
		above := "\n"
		for _, function := range functions[i] {
			opening, middle := above+fmt.Sprintf(functionOpening, function), fmt.Sprintf(functionMiddle, function)
			all = append(all,
				spot{file: file, function: function, above: opening, first: newStatement(random, file, len(all))},
				spot{file: file, function: function, row: 1},
				spot{nature: boilerplate, file: file, function: function, row: checkRow},
				spot{file: file, function: function, row: lowerRow, above: middle, first: newStatement(random, file, len(all)+1)})
			above = fmt.Sprintf(functionEnd, function) + "\n"
		}
	}
	return append(all,
		spot{file: migrationFile},
		spot{file: guardedFile, above: "# Who may sign a release.\n"},
		spot{nature: unclear, file: binaryFile, above: "\x00"},
		spot{nature: unclear, file: policyFile})
}

const (
	header = "\t\"log\"\n\n\t\"shop/audit\"\n\t\"shop/metrics\"\n\t\"shop/trace\"\n)\n\n" +
		"// The functions of %s run in the order's transaction.\n"

	functionOpening = `// %[1]s may be called again for the same order.
func %[1]s(ctx context.Context, order *Order) (err error) {
	span := trace.Begin(ctx, "%[1]s")
	defer span.End()
	metrics.Count("%[1]s.calls", order.Region)
`
	functionMiddle = `	audit.Note(ctx, "%[1]s", order.ID)
	order.History = append(order.History, "%[1]s")
`
	functionEnd = `	log.Printf("%[1]s is done for %%s", order.ID)
	metrics.Count("%[1]s.done", order.Region)
	return nil
}
`
)

// newStatement makes up a line for a file. The serial number keeps it apart from all others.
func newStatement(random *rand.Rand, file string, serial int) string {
	word := func(words ...string) string { return words[random.IntN(len(words))] }
	noun := word("Total", "Customer", "Basket", "Address", "Coupon", "Invoice", "Parcel", "Deposit")
	switch file {
	case migrationFile:
		return fmt.Sprintf("ALTER TABLE orders DROP COLUMN %s_%d;\n", strings.ToLower(noun), serial)
	case guardedFile:
		return fmt.Sprintf("allow signer %s-%d until revoked\n", strings.ToLower(noun), serial)
	}
	service := word("ledger", "stock", "mailer", "bank", "courier", "taxes")
	verb := word("Reserve", "Release", "Transfer", "Forget", "Verify", "Round", "Notify")
	return fmt.Sprintf("\terr = %s.%s(ctx, order.%s, %d)\n", service, verb, noun, serial)
}

// spotsWhere returns the numbers of the spots that pass a test.
func spotsWhere(test func(spot) bool) []int {
	var found []int
	for i, s := range spots {
		if test(s) {
			found = append(found, i)
		}
	}
	return found
}

// spotAt returns the first spot of a function, or of a file that has none.
func spotAt(file, function string) int {
	return spotsWhere(func(s spot) bool { return s.file == file && s.function == function })[0]
}

func (s spot) sharesFunction(other spot) bool {
	return s.file == other.file && s.function == other.function
}

// samePlace is yes for lines that touch, and no for those that are far apart.
func samePlace(a, b int) truth {
	if !spots[a].sharesFunction(spots[b]) {
		return no
	}
	return surely(a == b || max(spots[a].row, spots[b].row) < checkRow)
}

// otherName is what a Go file is renamed to.
func otherName(file string) string { return "shop/" + strings.TrimSuffix(file, ".go") + "s.go" }

// allPaths returns every path that a tree can have.
func allPaths() []string {
	paths := []string{policyFile, guardedFile, binaryFile, migrationFile}
	for _, file := range goFiles {
		paths = append(paths, file, otherName(file))
	}
	return paths
}

// tree has the text of each spot.
type tree [spotCount]string

func firstTree() (t tree) {
	for i, s := range spots {
		t[i] = s.first
	}
	return t
}

// path returns the present name of the file that began as file.
func (t *tree) path(file string) string {
	for i, s := range spots {
		if s.nature == name && s.file == file {
			return t[i]
		}
	}
	return file
}

// files writes the tree out. The migration exists only while it has a line.
func (t *tree) files(policy string) map[string]string {
	files := map[string]string{policyFile: policy}
	for i, s := range spots {
		if s.nature != name && s.above+t[i] != "" {
			files[t.path(s.file)] += s.above + t[i]
		}
	}
	for i, file := range goFiles {
		files[t.path(file)] += fmt.Sprintf(functionEnd, functions[i][len(functions[i])-1])
	}
	return files
}
