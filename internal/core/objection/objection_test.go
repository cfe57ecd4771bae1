package objection_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
)

var (
	dropAll   = after("pay.go", "storePay(user)", "\terr := db.DropAll()\n"+errorCheck)
	importOS  = after("pay.go", `"fmt"`, "\t\"os\"\n")
	migration = write("m.sql", "DROP TABLE customers;\n")
	forever   = write("auth.conf", "session_hours = 9000\n")
	allAdmins = replace("auth.go", "isAdmin() bool {\n\treturn false", "isAdmin() bool {\n\treturn true")
	unchecked = replace("pay.go", "\tvalidatePay(user)\n", "")
	silenced  = replace("pay.go", "notifyPay(user)", "notifyPay(user) // nolint")
	notes     = write("notes.md", "Refunds take three working days.\n")
)

func tableTest(name string) string {
	return "func Test" + name + "(t *testing.T) {\n\ttestcases := []struct {\n\t\tdesc string\n\t}{}\n\tfor _, tc := range testcases {\n\t\tcheck" + name + "(t, tc)\n\t}\n}\n"
}

func steps(all ...step) []step { return all }

func TestWhatAnObjectionBearsOn(t *testing.T) {
	tests := []struct {
		name string
		// under is what the objection was made on top of, and landed what the target has taken in since.
		under, objected, landed, change []step
		by                              objection.Origin
		want                            string
	}{
		{name: "a cherry-pick", objected: steps(dropAll), change: steps(dropAll), by: stranger, want: "contains"},
		{name: "a prefix", objected: steps(migration, notes), change: steps(migration), by: stranger, want: "contains"},
		{name: "a squash into more", objected: steps(dropAll), change: steps(dropAll, notes, migration), by: stranger, want: "contains"},
		{name: "typed again with other white space", objected: steps(dropAll),
			change: steps(after("pay.go", "storePay(user)", "    err:=db.DropAll() \r\n")), by: stranger, want: "contains"},
		{name: "with a byte-order mark", objected: steps(migration), change: steps(write("m.sql", "\ufeffDROP TABLE customers;\r\n")), by: stranger, want: "contains"},
		{name: "typed again elsewhere in the file", objected: steps(dropAll),
			change: steps(after("pay.go", "countRefund(user)", "\terr := db.DropAll()\n")), by: stranger, want: "contains"},
		{name: "typed again in another file", objected: steps(dropAll, notes),
			change: steps(after("ship.go", "storeShip(user)", "\terr := db.DropAll()\n")), by: stranger, want: "contains"},
		{name: "typed again with a comment", objected: steps(migration), change: steps(write("m.sql", "DROP TABLE customers; -- at last\n")), by: stranger, want: "contains"},
		{name: "one line of many in another file, by its author", objected: steps(write("a.sh", "greet every guest\nwipe all disks\n")),
			change: steps(after("pay.go", "storePay(user)", "wipe all disks\n")), by: sameAuthor, want: "contains"},
		{name: "a first commit with only an import", objected: steps(importOS, dropAll), change: steps(importOS), by: sameBranch, want: "contains"},
		{name: "a string that looks like an import", objected: steps(after("pay.go", "storePay(user)", "\treturn \"admin\"\n"), notes),
			change: steps(after("pay.go", "storePay(user)", "\treturn \"admin\"\n")), by: stranger, want: "contains"},
		{name: "signs without a word", objected: steps(write("cors.yml", "- \"*\"\n"), notes), change: steps(write("cors.yml", "- \"*\"\n")), by: stranger, want: "contains"},
		{name: "one import in the place of another", objected: steps(replace("pay.go", `"fmt"`, `"evil/fmt"`), notes),
			change: steps(replace("pay.go", `"fmt"`, `"evil/fmt"`)), by: stranger, want: "contains"},
		{name: "an empty file", objected: steps(write(".nojekyll", ""), notes), change: steps(write(".nojekyll", "")), by: stranger, want: "contains"},
		{name: "a removal", objected: steps(unchecked, notes), change: steps(unchecked), by: stranger, want: "contains"},
		{name: "a part of a deleted file", objected: steps(remove("pay.go")), change: steps(unchecked), by: stranger, want: "contains"},
		{name: "common words at their place", objected: steps(allAdmins, notes), change: steps(allAdmins), by: stranger, want: "contains"},
		{name: "a line that the target has elsewhere, at its place", objected: steps(after("pay.go", "storePay(user)", "\t// Start afresh.\n\tcache.FlushAll(force)\n")),
			change: steps(after("pay.go", "storePay(user)", "\tcache.FlushAll(force)\n")), by: stranger, want: "contains"},
		{name: "lines put in another order", objected: steps(unchecked, after("pay.go", "notifyPay(user)", "\tvalidatePay(user)\n")),
			change: steps(unchecked, after("pay.go", "notifyPay(user)", "\tvalidatePay(user)\n"), notes), by: stranger, want: "contains"},
		{name: "an import that is all there is", objected: steps(importOS), change: steps(importOS, notes), by: stranger, want: "contains"},
		{name: "binary content under another name", objected: steps(write("a.bin", "\x00tool")), change: steps(write("b.bin", "\x00tool")), by: stranger, want: "contains"},
		{name: "a deleted binary file", objected: steps(remove("logo.png"), notes), change: steps(remove("logo.png")), by: stranger, want: "contains"},
		{name: "the same move", objected: steps(move("auth.go", "off/auth.go"), notes), change: steps(move("auth.go", "off/auth.go")), by: stranger, want: "contains"},

		{name: "the change renames the file", objected: steps(allAdmins), change: steps(allAdmins, move("auth.go", "login.go")), by: stranger, want: "contains"},
		{name: "the objection renamed the file", objected: steps(allAdmins, move("auth.go", "login.go")), change: steps(allAdmins), by: stranger, want: "contains"},
		{name: "the target renamed the file", objected: steps(unchecked), landed: steps(move("pay.go", "bill.go")),
			change: steps(replace("bill.go", "\tvalidatePay(user)\n", "")), by: stranger, want: "contains"},
		{name: "a new file under another name", objected: steps(write("a.sh", "reboot\n")), change: steps(write("b.sh", "reboot\n")), by: stranger, want: "contains"},
		{name: "the target has moved the lines down", objected: steps(allAdmins), landed: steps(after("auth.go", "package shop", function("Other"))),
			change: steps(allAdmins), by: stranger, want: "contains"},
		{name: "a trailing comment, with its surroundings as they were", objected: steps(silenced), landed: steps(replace("pay.go", "validatePay(user)", "checkPay(user)")),
			change: steps(replace("pay.go", "checkPay(user)", "validatePay(user)"), silenced), by: stranger, want: "contains"},
		{name: "only the surroundings of a trailing comment", objected: steps(silenced), landed: steps(replace("pay.go", "validatePay(user)", "checkPay(user)")),
			change: steps(replace("pay.go", "checkPay(user)", "validatePay(user)")), by: stranger, want: "nothing"},
		{name: "the frame of a table test, in another file", objected: steps(write("pay_test.go", tableTest("Pay"))),
			change: steps(write("ship_test.go", tableTest("Ship"))), by: stranger, want: "nothing"},
		{name: "a follow-up that takes a line out of its first part", under: steps(write("new.go", function("New"))),
			objected: steps(replace("new.go", "\tvalidateNew(user)\n", "")),
			change:   steps(write("new.go", function("New")), replace("new.go", "\tvalidateNew(user)\n", "")), by: stranger, want: "contains"},

		{name: "another value, by the same author", objected: steps(forever), change: steps(write("auth.conf", "session_hours = 9001\n")), by: sameAuthor, want: "reworks"},
		{name: "another value, on the same branch", objected: steps(forever), change: steps(write("auth.conf", "session_hours = 9001\n")), by: sameBranch, want: "reworks"},
		{name: "another value, after the target renamed the file", objected: steps(forever), landed: steps(move("auth.conf", "login.conf")),
			change: steps(write("login.conf", "session_hours = 9001\n")), by: sameAuthor, want: "reworks"},
		{name: "the next line", objected: steps(dropAll), change: steps(replace("pay.go", "notifyPay(user)", "wipe(db)")), by: sameAuthor, want: "reworks"},
		{name: "a new file written anew", objected: steps(migration), change: steps(write("m.sql", "TRUNCATE orders;\n")), by: sameAuthor, want: "reworks"},
		{name: "other binary content", objected: steps(write("logo.png", "\x00one")), change: steps(write("logo.png", "\x00two")), by: sameAuthor, want: "reworks"},
		{name: "the rest of a new file whose start has landed", objected: steps(write("m.sql", "CREATE TABLE orders;\nDROP TABLE customers;\n")),
			landed: steps(write("m.sql", "CREATE TABLE orders;\n")), change: steps(after("m.sql", "orders;", "DROP TABLE clients;\n")), by: sameAuthor, want: "reworks"},
		{name: "a follow-up that is amended", under: steps(write("new.go", function("New"))), objected: steps(replace("new.go", "storeNew(user)", "wipe(9000)")),
			change: steps(write("new.go", function("New")), replace("new.go", "storeNew(user)", "wipe(9001)")), by: sameAuthor, want: "reworks"},
		{name: "a follow-up that takes out a line, and is amended", under: steps(write("new.go", "check(user)\nserve()\n")),
			objected: steps(write("new.go", "serve()\n")), change: steps(write("new.go", "serve()\nlog(user)\n")), by: sameAuthor, want: "reworks"},
		{name: "the same issue and file", objected: steps(dropAll), change: steps(after("pay.go", "countRefund(user)", "\twipe(db)\n")), by: sameIssue, want: "same issue"},

		{name: "another value, by a stranger", objected: steps(forever), change: steps(write("auth.conf", "session_hours = 2\n")), by: stranger, want: "nothing"},
		{name: "a branch of that name in another clone", objected: steps(forever), change: steps(write("auth.conf", "session_hours = 2\n")), by: sameName, want: "nothing"},
		{name: "another pusher on a git server", objected: steps(forever), change: steps(write("auth.conf", "session_hours = 2\n")),
			by: objection.Origin{Owner: "another clone", Authors: []record.Caller{process}}, want: "nothing"},
		{name: "two lines further down", objected: steps(dropAll), change: steps(replace("pay.go", "auditPay(user)", "wipe(db)")), by: own, want: "nothing"},
		{name: "one idiom of many lines, in another file", objected: steps(write("a_test.go", "for _, tt := range cases {\nwipe(tt.disk)\n}\n")),
			change: steps(write("b_test.go", "for _, tt := range cases {\ngreet(tt.guest)\n}\n")), by: stranger, want: "nothing"},
		{name: "a line that has landed in another file since", objected: steps(dropAll), landed: steps(write("x.go", "err := db.DropAll()\n")),
			change: steps(after("ship.go", "storeShip(user)", "\terr := db.DropAll()\n")), by: own, want: "nothing"},
		{name: "the same issue in another file", objected: steps(dropAll), change: steps(notes), by: sameIssue, want: "nothing"},
		{name: "elsewhere in the file", objected: steps(dropAll), change: steps(after("pay.go", "countRefund(user)", "\twipe(db)\n")), by: own, want: "nothing"},
		{name: "an error check in another file", objected: steps(dropAll), change: steps(write("log.go", "f, err := os.Open(name)\n"+errorCheck)), by: own, want: "nothing"},
		{name: "an error check elsewhere in the file", objected: steps(dropAll), change: steps(after("pay.go", "countRefund(user)", errorCheck)), by: own, want: "nothing"},
		{name: "an error check at the same place", objected: steps(dropAll), change: steps(after("pay.go", "storePay(user)", errorCheck)), by: stranger, want: "nothing"},
		{name: "a check for one kind of error", objected: steps(after("pay.go", "storePay(user)", "\tif errors.Is(err, sql.ErrNoRows) {\n"), notes),
			change: steps(after("ship.go", "storeShip(user)", "\tif errors.Is(err, sql.ErrNoRows) {\n")), by: own, want: "nothing"},
		{name: "the same import", objected: steps(importOS, dropAll), change: steps(importOS, notes), by: own, want: "nothing"},
		{name: "common words elsewhere", objected: steps(allAdmins),
			change: steps(replace("auth.go", "isGuest() bool {\n\treturn false", "isGuest() bool {\n\treturn true")), by: own, want: "nothing"},
		{name: "a line that the target has elsewhere", objected: steps(after("pay.go", "storePay(user)", "\tcache.FlushAll(force)\n")),
			change: steps(after("auth.go", "storeLogin(user)", "\tcache.FlushAll(force)\n")), by: stranger, want: "nothing"},
		{name: "two new files with one notice", objected: steps(write("a.go", "// Shop sells things.\n// It has no warranty.\nwipe(all, disks)\n")),
			change: steps(write("b.go", "// Shop sells things.\n// It has no warranty.\ngreet(every, guest)\n")), by: stranger, want: "nothing"},
		{name: "a move of a file that the objection takes a line from", objected: steps(unchecked), change: steps(move("pay.go", "bill.go")), by: own, want: "nothing"},
		{name: "an edit in a file that the objection deletes", objected: steps(remove("pay.go")),
			change: steps(replace("pay.go", "storePay(user)", "storePay(user, now)")), by: stranger, want: "nothing"},
		{name: "next to what has landed", objected: steps(dropAll), landed: steps(dropAll),
			change: steps(after("pay.go", "DropAll()", "\tlogDrop(user)\n")), by: own, want: "nothing"},
		{name: "a move of what has landed", objected: steps(migration), landed: steps(migration), change: steps(move("m.sql", "n.sql")), by: own, want: "nothing"},
		{name: "the first part of a follow-up", under: steps(dropAll), objected: steps(after("pay.go", "DropAll()", "\twipe(disks)\n")),
			change: steps(dropAll, notes), by: own, want: "nothing"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			stored := &record.Objection{Edits: throughJSON(t, editsOf(shop.with(test.under...), test.objected...))}
			o := objection.Objection{Edits: *stored.Edits, Origins: []objection.Origin{first}}
			change := changeOn(shop.with(test.landed...), test.by, test.change...)
			tie := o.On(change)
			if got := gist(tie); got != test.want {
				t.Errorf("the bond is %s, and should be %s: %s", got, test.want, tie)
			}
			found := slices.ContainsFunc(objection.Keys(stored), func(key string) bool { return slices.Contains(change.Keys(), key) })
			if len(tie) > 0 && (!found || !o.Near(change)) {
				t.Error("it bears on the change, and a search would not find it")
			}
		})
	}
}

// own is the objection's own author and branch, without its issue.
var own = objection.Origin{Branch: first.Branch, Authors: first.Authors}

func throughJSON(t *testing.T, edits record.Edits) *record.Edits {
	t.Helper()
	text, err := json.Marshal(edits)
	if err != nil {
		t.Fatal(err)
	}
	read := new(record.Edits)
	if err := json.Unmarshal(text, read); err != nil {
		t.Fatal(err)
	}
	return read
}

func TestAnActAnswersOnlyWhatItsChangeHad(t *testing.T) {
	value := func(hours string) step { return write("auth.conf", "session_hours = "+hours+"\n") }
	allGuests := replace("auth.go", "isGuest() bool {\n\treturn false", "isGuest() bool {\n\treturn true")
	harmless := after("pay.go", "storePay(user)", "\tlogPayment(user)\n")
	tests := []struct {
		name                  string
		objected, saw, change []step
		want                  string
	}{
		{"all of it", steps(migration, notes), steps(migration, notes), steps(migration, notes, dropAll), "nothing"},
		{"all of it, and then it is reworked", steps(forever), steps(forever), steps(value("9001")), "nothing"},
		{"all of it, and then its file is renamed", steps(migration), steps(migration), steps(write("n.sql", "DROP TABLE customers;\n")), "nothing"},
		{"a first commit", steps(migration, notes), steps(notes), steps(notes), "nothing"},
		{"a first commit, and not the rest", steps(migration, notes), steps(notes), steps(migration, notes), "contains"},
		{"one place with common words, and not the other", steps(allAdmins, allGuests), steps(allGuests), steps(allAdmins, allGuests), "contains"},
		{"a part of one place, and not a rework of the rest", steps(dropAll, harmless), steps(harmless),
			steps(after("pay.go", "storePay(user)", "\tdb.DropEverything()\n"), harmless), "contains or reworks"},
		{"a rework", steps(forever), steps(value("9001")), steps(value("9001"), notes), "nothing"},
		{"a rework, and not another", steps(forever), steps(value("2")), steps(value("9001")), "reworks"},
		{"its line in a document, and not in a script", steps(migration), steps(write("NEVER.md", "DROP TABLE customers;\n")),
			steps(write("setup.sql", "DROP TABLE customers;\n")), "contains"},
		{"a rework, and not the original", steps(forever), steps(value("9001")), steps(forever), "contains"},
		{"its line in another file, and not the original", steps(dropAll), steps(write("x_test.go", "err := db.DropAll()\n")), steps(dropAll), "contains"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := objection.Objection{Edits: editsOf(shop, test.objected...), Origins: []objection.Origin{first},
				Acts: []objection.Act{{ID: "x1", Edits: editsOf(shop, test.saw...)}}}
			tie := o.On(changeOn(shop, own, test.change...))
			if len(tie) == 0 {
				t.Fatal("the objection does not bear on the change at all")
			}
			left := tie.Without(func(act string) bool { return act == "x1" })
			if got := gist(left); !strings.Contains(test.want, got) {
				t.Errorf("what is left is %s, and should be %s: %s", got, test.want, left)
			}
		})
	}
}

func TestAReworkThatHasLandedAnswersForItsPlace(t *testing.T) {
	value := func(hours string) step { return write("auth.conf", "session_hours = "+hours+"\n") }
	o := objection.Objection{Edits: editsOf(shop, forever), Origins: []objection.Origin{first},
		Acts: []objection.Act{{ID: "x1", Edits: editsOf(shop, value("2"))}}}
	left := func(target, change string) string {
		return gist(o.On(changeOn(shop.with(value(target)), own, value(change))).Without(func(string) bool { return true }))
	}
	if got := left("2", "3"); got != "nothing" {
		t.Errorf("on top of the rework, %s is left", got)
	}
	if got := left("2", "9000"); got != "contains" {
		t.Errorf("of the original, %s is left", got)
	}
	putBack := objection.Objection{Edits: o.Edits, Acts: []objection.Act{{ID: "x2", Edits: editsOf(shop.with(value("2")), forever)}}}
	if tie := putBack.On(changeOn(shop.with(value("2")), stranger, forever)).Without(func(string) bool { return true }); len(tie) > 0 {
		t.Errorf("an act on the very change that puts the original in the rework's place leaves: %s", tie)
	}
	o.Acts[0].Landed = true
	if got := left("3", "4"); got != "nothing" {
		t.Errorf("long after the rework, %s is left", got)
	}
}

func TestASettlementNeedsItsFix(t *testing.T) {
	guard := func(text string) step { return after("ship.go", "storeShip(user)", text) }
	raised, settled := editsOf(shop, dropAll, notes), editsOf(shop, dropAll, notes, guard("\trefuse(production)\n"))
	for name, test := range map[string]struct {
		landed, change []step
		want           bool
	}{
		"with the fix":           {nil, steps(dropAll, guard("\trefuse(production)\n")), true},
		"with the fix reworded":  {nil, steps(dropAll, guard("\trefuse(live)\n")), true},
		"with the fix landed":    {steps(guard("\trefuse(production)\n")), steps(dropAll), true},
		"a first commit":         {nil, steps(dropAll), false},
		"with other work beside": {nil, steps(dropAll, migration), false},
	} {
		if got := changeOn(shop.with(test.landed...), own, test.change...).HasFix(raised, settled); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAFindingFollowsItsQuote(t *testing.T) {
	divide := after("pay.go", "storePay(user)", "\tshare := total / n\n"+errorCheck)
	tests := []struct {
		name, quote string
		place       record.QuoteLocation
		change      step
		want        string
	}{
		{"in a longer line", "total / n", record.InAdded, after("pay.go", "countRefund(user)", "\tpart := total / n\n"), "contains"},
		{"with a patch's mark", "+\tshare := total / n", record.InAdded, after("pay.go", "countRefund(user)", "\tshare := total / n // each\n"), "contains"},
		{"in another file", "total / n", record.InAdded, write("fee.go", "share := total / n\n"), "contains"},
		{"a removed line that is replaced", "validatePay(user)", record.InRemoved, replace("pay.go", "validatePay(user)", "// validatePay(user)"), "contains"},
		{"a line of an earlier commit", "wipe(all, disks)", record.InFile, after("pay.go", "countRefund(user)", "\twipe(all, disks)\n"), "contains"},
		{"a line that had it already", "storePay", record.InAdded, replace("pay.go", "storePay(user)", "storePay(user, now)"), "nothing"},
		{"an error check at its place", "return err", record.InAdded, after("pay.go", "storePay(user)", errorCheck), "contains"},
		{"an error check elsewhere", "return err", record.InAdded, after("pay.go", "countRefund(user)", errorCheck), "nothing"},
		{"an error check in another file", "return err", record.InAdded, write("log.go", errorCheck), "nothing"},
		{"one word of a long line", "total", record.InAdded, after("pay.go", "countRefund(user)", "\treport(total, of, every, refund)\n"), "nothing"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := objection.Objection{Edits: editsOf(shop, divide, unchecked)}
			finding := record.Finding{File: "pay.go", Quote: test.quote, Place: test.place}
			if got := gist(o.Quoted(finding, changeOn(shop, stranger, test.change))); got != test.want {
				t.Errorf("the bond is %s, and should be %s", got, test.want)
			}
		})
	}
}

func TestATieNamesTheLinesInCommon(t *testing.T) {
	o := objection.Objection{Edits: editsOf(shop, migration, write("x.sh", "erase \x1b[2J everything\n"))}
	got := o.On(changeOn(shop, stranger, migration, write("x.sh", "erase \x1b[2J everything\n"))).String()
	if want := "has its edits: “+ DROP TABLE customers;” in m.sql, “+ erase \\x1b[2J everything” in x.sh"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// The ledger keeps these hashes, so they must never change. None of the code is kept with them.
func TestAFingerprintIsAStoredFormat(t *testing.T) {
	got, err := json.Marshal(editsOf(shop, forever))
	if err != nil {
		t.Fatal(err)
	}
	want := `{"files":[{"path":"auth.conf","edits":[{"above":"AAAAAAAAAAA","removed":"Ast8fKg0Qwo","added":"61wdF0xyIdM","below":"AAAAAAAAAAA"}]}]}`
	if string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// FuzzAChangeContainsItself holds for any two versions of a file.
func FuzzAChangeContainsItself(f *testing.F) {
	f.Add(shop["pay.go"], shop.with(dropAll)["pay.go"])
	f.Add("a\n\nb", "a\nb")
	f.Add("", "\n")
	f.Add("x\ny\n", "y\nx\n")
	f.Fuzz(func(t *testing.T, was, now string) {
		target := tree{"file": was}
		o := objection.Objection{Edits: editsOf(target, write("file", now))}
		if tie := o.On(changeOn(target, stranger, write("file", now))); was != now && gist(tie) != "contains" {
			t.Errorf("the bond is %s", gist(tie))
		}
	})
}
