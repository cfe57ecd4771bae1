package council

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"seconder/internal/council/outbound"
)

// maxID bounds the result, in which every lane may name the same peer.
const maxID = 1000

// lane is a valid packet.
type lane struct {
	Resolved
	branch    string
	scopes    []scope
	objective string
	criteria  []string
	evidence  []string
	outbound  []outbound.Category
}

// wording is all that a lane is asked to do.
func (l lane) wording() []string { return append([]string{l.objective}, l.criteria...) }

// ownField names the boolean of authority that declares a category. The others are listed in authority.outbound.
func ownField(c outbound.Category) string {
	switch c {
	case "merge", "push":
		return string(c)
	case "pr":
		return "openPr"
	}
	return ""
}

func (l lane) declares(c outbound.Category) bool {
	byOwnField := (c == "merge" && l.Merge) || (c == "push" && l.Push) || (c == "pr" && l.OpenPR)
	return byOwnField || slices.Contains(l.outbound, c)
}

// readPacket returns a packet's lane, and whether it is valid. It reports errors in the order that the format gives.
func readPacket(v value, option Mode, errs *problems) (lane, bool) {
	var l lane
	before := errs.count
	packet := fields{object: v.object(), errs: errs}
	if packet.object == nil {
		errs.add(`the packet is %s; it must be an object, and several go in {"lanes": [...]}`, v.kind())
		return l, false
	}
	l.Lane = packet.text("lane", "names the lane")
	if len(l.Lane) > maxID {
		errs.add("lane is longer than %d bytes; give it a short name", maxID)
	}
	l.Mode = readMode(packet, option)
	checkAddress(packet, l.Mode)
	work, ok := packet.child("work", "with writeScope, base and branch")
	if ok {
		l.readWork(work)
	}
	l.readAuthority(packet, work)
	if reporting, ok := packet.child("reporting", "with evidence and onBlocked"); ok {
		l.evidence = reporting.list("evidence", "what the lane must hand back")
		reporting.text("onBlocked", "says what to do when stuck")
	}
	return l, errs.count == before
}

func readMode(packet fields, option Mode) Mode {
	field := Mode(packet.get("mode").text())
	switch {
	case packet.has("mode") && !field.known():
		packet.wrong("mode", "dispatch, pending or bound")
	case option != "" && field != "" && option != field:
		packet.errs.add("mode is %s, but the check was asked for %s; drop one of the two", field, option)
	}
	if mode := cmp.Or(option, field); mode != "" {
		return mode
	}
	if packet.has("creation") {
		packet.errs.add("creation needs a mode; set mode to pending or bound")
	}
	if packet.get("address").object() != nil {
		return Bound
	}
	return Dispatch
}

// checkAddress checks what a mode asks of creation and address.
func checkAddress(packet fields, mode Mode) {
	address := fields{object: packet.get("address").object(), path: "address.", errs: packet.errs}
	thread := address.get("threadId").text()
	switch mode {
	case Dispatch:
		if packet.has("creation") {
			packet.errs.add("creation must be absent in mode dispatch, since the lane is not yet created")
		}
		if thread != "" || address.get("hostId").text() != "" || address.has("provisionalId") || address.has("clientThreadId") {
			packet.errs.add("address must hold no id in mode dispatch; remove it, or set mode to bound")
		}
	case Pending:
		if packet.has("address") {
			packet.errs.add("address must be absent in mode pending; remove it, or set mode to bound")
		}
		checkCreation(packet, thread)
	case Bound:
		if packet.has("creation") {
			checkCreation(packet, thread)
		}
		if _, ok := packet.child("address", "with threadId and hostId, in mode bound"); !ok {
			return
		}
		address.id("threadId", "_-")
		address.id("hostId", hostSigns)
		if address.has("clientThreadId") {
			packet.errs.add("address.clientThreadId must be absent; a provisional id goes in provisionalId")
		}
		checkProvisional(address, thread)
	}
}

const hostSigns = "._:-"

func checkCreation(packet fields, thread string) {
	creation, ok := packet.child("creation", "with provisionalId, hostId and requestedAt")
	if !ok {
		return
	}
	creation.text("provisionalId", "gives the id of the request")
	checkProvisional(creation, thread)
	creation.id("hostId", hostSigns)
	if !isUTCTime(creation.get("requestedAt").untrimmed()) {
		creation.wrong("requestedAt", "a real time in UTC, such as 2026-01-31T09:30:00Z or 2026-01-31T09:30:00.000Z")
	}
	if creation.has("worktree") {
		creation.text("worktree", "gives a path")
	}
}

// isUTCTime reports whether a time is written in UTC, to the second or to the millisecond.
func isUTCTime(written string) bool {
	at, err := time.Parse(time.RFC3339, written)
	if err != nil {
		return false
	}
	// Parsing alone would take an offset, or any number of fraction digits.
	return written == at.Format("2006-01-02T15:04:05Z") || written == at.Format("2006-01-02T15:04:05.000Z")
}

func checkProvisional(f fields, thread string) {
	if thread != "" && f.get("provisionalId").text() == thread {
		f.errs.add("%sprovisionalId must differ from address.threadId, which is the real id", f.path)
	}
}

func (l *lane) readWork(work fields) {
	for i, written := range work.list("writeScope", "the paths that the lane may write") {
		s, err := readScope(written)
		if err != nil {
			work.errs.add("work.writeScope[%d] is %s, which %v", i, quote(written), err)
		}
		l.scopes = append(l.scopes, s)
	}
	work.text("base", "names the ref to start from")
	l.branch = work.text("branch", "names the lane's own branch")
	l.objective = work.get("objective").text()
	// Without authority.loop the type of criteria is free. A lone text still reaches the agent, so it is read.
	if criterion := work.get("criteria").text(); criterion != "" {
		l.criteria = []string{criterion}
	}
	for _, element := range work.get("criteria").elements() {
		if criterion := element.text(); criterion != "" {
			l.criteria = append(l.criteria, criterion)
		}
	}
}

func (l *lane) readAuthority(packet, work fields) {
	if !packet.has("authority") {
		return
	}
	authority, _ := packet.child("authority", `such as {"push": true}, or absent`)
	l.Loop = authority.flag("loop")
	l.Merge = authority.flag("merge")
	if l.Loop && work.object != nil {
		work.text("objective", "says what to achieve, since authority.loop is true")
		work.list("criteria", "what defines done, since authority.loop is true")
	}
	target := authority.get("mergeTarget").text()
	switch {
	case l.Merge && (target == "" || (l.branch != "" && target != l.branch)):
		authority.wrong("mergeTarget",
			"the same as work.branch, since authority.merge is true: the branch that is landed, not its destination")
	case l.Merge:
		l.MergeTarget = &target
	case target != "":
		packet.errs.add("authority.mergeTarget needs authority.merge; set that to true, or remove the target")
	}
	l.Push = authority.flag("push")
	l.OpenPR = authority.flag("openPr")
	if l.OpenPR && !l.Push {
		packet.errs.add("authority.openPr needs authority.push; set both, or neither")
	}
	if l.Merge && !l.Push {
		packet.errs.add("authority.merge needs authority.push; set both, or neither")
	}
	if authority.has("outbound") {
		l.readOutbound(authority)
	}
}

func (l *lane) readOutbound(authority fields) {
	var names []string
	for _, c := range outbound.Categories() {
		if ownField(c) == "" {
			names = append(names, string(c))
		}
	}
	choices := strings.Join(names, ", ")
	if !authority.get("outbound").isArray() {
		authority.wrong("outbound", "an array of any of "+choices)
	}
	for i, element := range authority.get("outbound").elements() {
		switch c := outbound.Category(element.text()); {
		case ownField(c) != "":
			authority.errs.add("authority.outbound[%d] is %q, which has its own field; set authority.%s", i, c, ownField(c))
		case !slices.Contains(names, string(c)):
			authority.errs.add("authority.outbound[%d] is %s; it must be one of %s", i, element.kind(), choices)
		case slices.Contains(l.outbound, c):
			authority.errs.add("authority.outbound[%d] repeats %q; list it once", i, c)
		default:
			l.outbound = append(l.outbound, c)
		}
	}
}
